import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import NameIndex, read_catalog
from shelftalk.language.title_lists import parse_titles
from shelftalk.language.title_matching import TitleMatcher

FILMS = [
    ("Matrix, The", 1999), ("Alien", 1979), ("Aliens", 1986), ("Dune", 1984), ("Dune", 2021),
    ("2001: A Space Odyssey", 1968), ("The Godfather: Part II", 1974), ("The Godfather", 1972),
    ("Amélie (Le Fabuleux Destin)", 2001), ("Stand by Me", 1986), ("1917", 2019), ("Heat", 1995),
    ("Dr. Strangelove: How I Learned to Stop Worrying", 1964), ("(500) Days of Summer", 2009),
    ("Star Trek: Nemesis", 2002), ("Star Trek: Generations", 1994), ("Casablanca", 1942),
]  # fmt: skip


@pytest.fixture(scope="module")
def match(isolated_cache):
    catalog = read_catalog([{"title": title, "year": year} for title, year in FILMS], None)
    matcher = TitleMatcher(catalog, NameIndex(catalog))
    return lambda text: matcher.match_all(parse_titles(text))


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("1. The Matrix (1999)", 0),
        ("1) matrix", 0),
        ("- **The Matrix** (1999) - a hacker wakes up (really)", 0),
        ("**1. The Matrix (1999)**: a classic", 0),
        ('### 1. "The Matrix", 1999', 0),
        ("* [The Matrix](https://example.org/m) by the Wachowskis", 0),
        ("1. Alien", 1),
        ("1. Aliens — the sequel", 2),
        ("1. *Dune* (Villeneuve, 2021)", 4),
        ("1. Dune [1985]", 3),
        ("2001: A Space Odyssey", 5),
        ("3. 2001: A Space Odyssey: slow, but grand", 5),
        ("1. The Godfather 2 (1974)", 6),
        ("1. The Godfather: a family saga", 7),
        ("1. Amelie", 8),
        ("1. Stand by Me, directed by Rob Reiner", 9),
        ("1. 1917 (2019)", 10),
        ("1. Heat by Michael Mann (1995)", 11),
        ("1. Dr. Strangelove (1964)", 12),
        ("1. (500) Days of Summer (2009)", 13),
        ("1. Star Trek Nemesis", 14),
        ("1. Casablanka", 16),
    ],
)
def test_a_title_is_found_however_it_is_written(match, text, row):
    assert match(text).rows == (row,)


@pytest.mark.parametrize(
    "line",
    [
        "The Glass Otter (2004)",
        "Heat (1972)",
        "Heart",
        "The Godfather 3",
        "Star Trek",
        "Alien: Covenant (2017)",
        "Alien: Covenant",
        "**Alien: Covenant**",
        "Star Trek: Beyond",
    ],
)
def test_another_work_is_not_mistaken_for_one_in_the_catalogue(match, line):
    matches = match(f"1. {line}")
    assert (matches.rows, [title.line for title in matches.unmatched]) == ((), [line])


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Try these:\n\n1. Heat\n   - Why: tense\n2. Alien\n3. Heat\n\nEnjoy!",
        "Picks\n- Heat\n    - tense\n- Alien",
        "Here you go:\n```\nHeat\nAlien\n```",
    ],
)
def test_prose_remarks_and_repeats_are_not_titles(match, text):
    assert (match(text).rows, match(text).unmatched) == ((11, 1), ())


@given(text=st.text() | st.text('12.-*_"()[]: \nAlien'))
def test_any_text_gives_distinct_rows_and_at_most_a_title_a_line(match, text):
    matches = match(text)
    assert len(set(matches.rows)) == len(matches.rows)
    assert len(matches.rows) + len(matches.unmatched) <= len(text.splitlines())
