import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from shelftalk.catalog import NameIndex, read_catalog
from shelftalk.catalog.spelling import Speller
from shelftalk.catalog.words import name_key

COLUMNS = ("title", "cast", "category", "original_title", "subtitled", "votes")
ROWS = [
    ("Matrix, The (1999)", "Samuel L. Jackson", "Sci-Fi", "", "yes", 90),
    ("The Godfather: Part II", "Robert De Niro|Janet Jackson", "Men > Running Shoes", "", "no", 80),
    ("Harry Potter and the Stone", "Robert Downey Jr.", "Coats & Jackets", "", "no", 20),
    ("Harry Potter and the Goblet", "", "", "", "no", 30),
    ("Catching Fire (The Hunger Games, #2)", "", "", "Fatta Eld", "no", 10),
    ("Alien", "", "", "", "no", 5),
    ("Aliens", "", "", "", "no", 6),
    ("I Want to Live", "", "", "", "no", 2),
    ("I Want You", "", "", "", "no", 2),
]


@pytest.fixture(scope="module")
def catalog():
    return read_catalog([dict(zip(COLUMNS, row, strict=True)) for row in ROWS])


@pytest.fixture(scope="module")
def names(catalog):
    return NameIndex(catalog)


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("samuel jackson", [("Samuel L. Jackson", True)]),
        ("jackson", [("Samuel L. Jackson", False), ("Janet Jackson", False)]),
        ("de niro", [("Robert De Niro", False)]),
        ("robert downey", [("Robert Downey Jr.", True)]),
        ("scifi", [("Sci-Fi", True)]),
        ("running shoe", [("Men > Running Shoes", True)]),
        ("shoes", [("Men > Running Shoes", False)]),
        ("coats", [("Coats & Jackets", False)]),
        ("subtitled", [("yes", True)]),
        ("yes", []),
        ("no", []),
        ("jr", []),
        ("", []),
    ],
)
def test_values_by_name(catalog, names, phrase, expected):
    found = names.values(name_key(phrase))
    assert [(catalog.facets[v.column].values[v.code], v.whole) for v in found] == expected


def test_first_names_come_heaviest_first(names):
    assert [value.weight for value in names.first_names("robert")] == [80, 20]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the matrix", [(0, True)]),
        ("matrix 1999", [(0, True)]),
        ("godfather 2", [(1, True)]),
        ("the godfather", [(1, False)]),
        ("harry potter", [(3, False), (2, False)]),
        ("catching fire", [(4, True)]),
        ("hunger games", [(4, False)]),
        ("fatta eld", [(4, True)]),
        ("harry potter and the", []),
        ("i want", []),
    ],
)
def test_titles_by_name(names, phrase, expected):
    assert names.titles(name_key(phrase)) == expected


def test_spelling_tells_apart_titles_with_one_key(names):
    assert [names.spelled_as(t.row, "alien") for t in names.titles("alien")] == [False, True]


def test_typos(names):
    assert (names.has_word("niro"), names.has_word("nero")) == (True, False)
    assert names.near_words("jakcson") == ["jackson"]
    assert names.near_words("tha") == []
    assert names.near_title("catchng fire") == (4, True)
    assert names.near_title("the godfather 3") is None


def test_a_catalogue_without_facets():
    names = NameIndex(read_catalog([{"title": "?!"}]))
    assert (names.values("a"), names.near_words("hello"), names.near_title("")) == ([], [], None)


strings = st.text("abcdé字", min_size=1, max_size=7)


@given(st.sets(strings), strings, st.integers(0, 3))
def test_the_speller_finds_what_comparing_every_string_would(known, text, typos):
    found = Speller(Speller.pack(dict.fromkeys(known, 1.0))).near(text, typos)
    assert set(found) == {other for other in known if OSA.distance(text, other) <= typos}
