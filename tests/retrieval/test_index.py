import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import read_catalog
from shelftalk.preferences import (
    Avoid,
    AvoidText,
    ItemRef,
    Order,
    Preferences,
    Range,
    Topic,
    Value,
    Want,
)
from shelftalk.retrieval import Index

COLOURS, WORDS = ["Red", "Blue", "Green", "Black"], ["wool", "silk", "denim", "linen", "cotton"]
ROWS = [
    {
        "title": f"Item {row}",
        "colours": sorted({COLOURS[row % 4], COLOURS[row % 3]}),
        "price": None if row % 7 == 0 else 5 + row % 9,
        "description": f"This is made of {WORDS[row % 5]} {WORDS[row % 3]} in batch {row}",
    }
    for row in range(60)
]

values = st.builds(Value, st.sampled_from(["colours", "gone"]), st.sampled_from([*COLOURS, "Pink"]))
bounds = st.none() | st.integers(4, 14)
flags = st.booleans()
phrases = st.lists(st.sampled_from([*WORDS, "fur"]), min_size=1, max_size=2).map(" ".join)
wishes = st.one_of(
    st.builds(Want, st.lists(values, min_size=1, max_size=3).map(tuple)),
    st.builds(Avoid, values),
    st.builds(Range, st.sampled_from(["price", "gone"]), bounds, bounds, flags, flags, flags),
    st.builds(AvoidText, phrases),
    st.builds(Topic, phrases),
    st.builds(Order, st.just("price"), flags),
)


def meets(row, wish):
    match wish:
        case Want(options):
            return any(option.name in row.get(option.column, ()) for option in options)
        case Avoid(value):
            return value.name not in row.get(value.column, ())
        case AvoidText(text):
            return text not in row["description"]
        case Range(column, low, high):
            if (number := row.get(column)) is None:
                return False
            above = operator.gt if wish.strict_low else operator.ge
            below = operator.lt if wish.strict_high else operator.le
            inside = (low is None or above(number, low)) and (high is None or below(number, high))
            return inside != wish.outside
    return True


@pytest.fixture(scope="module")
def index():
    return Index(read_catalog(ROWS), None)


def mentions(text, phrase):
    rows = [{"title": "First", "description": text}, {"title": "Second", "description": "Blank"}]
    return 0 in Index(read_catalog(rows), None).mentioning(phrase)


@given(st.lists(wishes, max_size=4))
def test_matching_agrees_with_a_row_by_row_check(index, wished):
    expected = [all(meets(row, wish) for wish in wished) for row in ROWS]
    assert index.matching(Preferences(tuple(wished))).tolist() == expected


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("A zombie attacks", "zombies"),
        ("ZOMBIES attack", "zombie"),
        ("A zombie-infested town", "zombies"),
        ("The boss's daughter", "boss"),
        ("The tofu’s flavour", "tofu"),
        ("Two viruses escape", "virus"),
        ("Falling leaves", "leaf"),
        ("Seasonal menus", "menu"),
        ("Rival spies", "spy"),
        ("He was murdered", "murder"),
        ("They are kidnapping him", "kidnap"),
        ("A café in Paris", "cafe"),
        ("A water-proof shell", "waterproof"),
        ("A waterproof shell", "water proof"),
        ("A time-travelling cat", "time travel"),
        ("During World War II", "world war 2"),
        ("Gluten-free bread", "gluten free bread"),
        ("This is not gluten-free", "gluten"),
        ("Nut-free, but may contain nuts", "nuts"),
        ("一部关于僵尸的电影", "僵尸"),
    ],
)
def test_a_mention_is_found_in_any_spelling(text, phrase):
    assert mentions(text, phrase)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Classic animation", "animals"),
        ("At the university", "universe"),
        ("She cares for him", "car"),
        ("Travel takes time", "time travel"),
        ("A leather-free boot", "leather"),
        ("Anything at all", "?!"),
    ],
)
def test_a_lookalike_is_not_a_mention(text, phrase):
    assert not mentions(text, phrase)


@given(st.lists(st.text("abesuy", min_size=1, max_size=6), min_size=1, max_size=6), st.data())
def test_no_literal_run_of_words_is_missed(said, data):
    start = data.draw(st.integers(0, len(said) - 1))
    end = data.draw(st.integers(start + 1, len(said)))
    text = "It has " + data.draw(st.sampled_from([" ", "-", ", "])).join(said)
    assert mentions(text, " ".join(said[start:end]))


def test_titles_and_facets_are_searched_too(index):
    assert index.mentioning("item 7").tolist() == [7]
    assert index.word_count("green") == sum("Green" in row["colours"] for row in ROWS)


def test_marking_an_item_hides_its_second_listing():
    twice = {"title": "Dune", "author": "Frank Herbert", "year": 1965}
    catalog = read_catalog([twice, {"title": "Emma", "author": "Jane Austen", "year": 1815}, twice])
    prefs = Preferences(shown=(catalog.ref(2),), seen=(ItemRef("gone"),))
    assert Index(catalog, None).unmarked(prefs).tolist() == [False, True, False]


def test_closeness_follows_meaning(index, encoder):
    meaningful = Index(index.catalog, encoder)
    assert meaningful.closeness("fabric") > meaningful.closeness("volcano") + 0.1
    assert index.closeness("fabric") == 0


@pytest.mark.parametrize("step", [1, 7])
def test_a_scan_of_some_rows_equals_the_full_product(index, encoder, step):
    meaningful = Index(index.catalog, encoder)
    rows, queries = np.arange(3, 50, step), encoder.encode(["wool", "red"])
    expected = queries @ meaningful.scanner.vectors[rows].T
    np.testing.assert_allclose(meaningful.scanner.cosines(queries, rows), expected, atol=1e-5)
