import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import read_catalog
from shelftalk.methods.dreams.retrieve import RetrievalConfig, retrieve
from shelftalk.preferences import Order, Preferences, Topic, Value, Want
from shelftalk.retrieval import Index

COLUMNS = ("title", "tags", "price", "popularity", "description")
SHOP = [
    ("Ridge Boot", "Shoes|Outdoor", 120, 40, "A waterproof leather boot for mountain trails."),
    ("Dash Trainer", "Shoes|Sport", 80, 300, "A cushioned mesh shoe for road runners."),
    ("Oxford Classic", "Shoes", 150, 90, "A polished leather shoe for formal wear."),
    ("Fell Racer", "Sport|Shoes", None, 20, "A grippy and leather-free shoe for trails."),
    ("Storm Shell", "Jackets|Outdoor", 200, 5, "A waterproof jacket with taped seams."),
    ("Down Puffer", "Jackets", 180, 200, "An insulated coat for freezing winter days."),
    ("Silk Gown", "Dresses", 250, 900, "An elegant long dress for ceremonies."),
    ("Linen Shift", "Dresses", 60, 30, "A light and airy dress for hot days."),
    ("Brick Town", "Toys", 20, 70, "Building blocks that make a town."),
    ("Brick Town 2", "Toys", 21, 60, "Building blocks that make a larger town."),
    ("Brick Town: Harbour", "Toys", 22, 50, "Building blocks that make a harbour town."),
    ("Brick Town III", "Toys", 23, 45, "Building blocks that make a hill town."),
    ("Plush Fox", "Toys", 15, 10, "A soft animal for toddlers to cuddle."),
    ("Dash Trainer", "Shoes|Sport", 80, 3, "A cushioned mesh shoe for road runners."),
]


@pytest.fixture(scope="module")
def catalog():
    return read_catalog([dict(zip(COLUMNS, row, strict=True)) for row in SHOP])


@pytest.fixture(scope="module", params=["words", "meaning"])
def index(request, catalog):
    encoder = request.getfixturevalue("encoder") if request.param == "meaning" else None
    return Index(catalog, encoder)


def run(index, *wishes, liked=(), disliked=(), k=20, **config):
    refs = {SHOP[row][0]: index.catalog.ref(row) for row in range(len(SHOP))}
    prefs = Preferences(
        wishes, liked=tuple(map(refs.get, liked)), rejected=tuple(map(refs.get, disliked))
    )
    allowed = index.matching(prefs) & index.unmarked(prefs)
    return retrieve(index, prefs, allowed, k, RetrievalConfig(**config))


def titles(index, *wishes, **options):
    return [SHOP[row][0] for row in run(index, *wishes, **options).rows]


def test_with_no_wishes_the_best_known_lead(index):
    assert titles(index, k=3) == ["Silk Gown", "Dash Trainer", "Down Puffer"]


def test_the_rating_stands_in_for_unknown_popularity():
    rows = [{"title": f"Thing {rating}", "rating": rating} for rating in (3.1, 4.9, 4.2)]
    index = Index(read_catalog(rows), None)
    found = retrieve(index, Preferences(), np.ones(3, bool), 3, RetrievalConfig())
    assert found.rows.tolist() == [1, 2, 0]


def test_items_on_the_topic_beat_popular_ones_and_are_flagged(index):
    assert titles(index, Topic("waterproof"), k=2, popularity=2) == ["Ridge Boot", "Storm Shell"]
    assert run(index, Topic("waterproof"), k=3).on_topic.tolist() == [True, True, False]


def test_every_topic_counts(index):
    assert titles(index, Topic("leather"), Topic("waterproof"), k=1) == ["Ridge Boot"]


def test_an_item_free_of_a_thing_is_not_about_it(index):
    assert set(titles(index, Topic("leather"), k=2)) == {"Ridge Boot", "Oxford Classic"}
    assert titles(index, Topic("leather free"), k=1) == ["Fell Racer"]


def test_meaning_finds_what_words_miss(catalog, encoder):
    assert titles(Index(catalog, encoder), Topic("stuffed teddy"), k=1) == ["Plush Fox"]


def test_a_liked_series_does_not_fill_the_list(index):
    first, second, third = titles(index, liked=["Brick Town"], k=3)
    assert first.startswith("Brick Town")
    assert second.startswith("Brick Town")
    assert not third.startswith("Brick Town")


def test_two_liked_items_both_count(index):
    found = titles(index, liked=["Brick Town", "Linen Shift"], k=3)
    assert "Silk Gown" in found
    assert any(title.startswith("Brick Town") for title in found)


def test_a_rejection_pushes_its_kin_down(index):
    assert titles(index, disliked=["Linen Shift"], rejected=2, k=1) != ["Silk Gown"]


def test_more_wanted_values_and_earlier_ones_rank_higher(index):
    sport, outdoor, shoes = (Value("tags", name) for name in ("Sport", "Outdoor", "Shoes"))
    assert titles(index, Want((outdoor, shoes)), popularity=0, k=1) == ["Ridge Boot"]
    assert titles(index, Want((sport,)), popularity=0) == ["Fell Racer", "Dash Trainer"]


@pytest.mark.parametrize("descending", [False, True])
def test_an_order_is_exact_with_missing_numbers_last(index, descending):
    *prices, last = (SHOP[row][2] for row in run(index, Order("price", descending)).rows)
    assert prices == sorted(prices, reverse=descending)
    assert last is None


def test_an_order_keeps_to_the_topic(index):
    found = titles(index, Topic("waterproof"), Order("price", True), k=2)
    assert found == ["Storm Shell", "Ridge Boot"]


def test_the_best_refinement_wins_unless_refining_is_off(index):
    state = (Topic("trails"), Topic("waterproof"))
    queries = run(index, *state, liked=["Down Puffer"]).queries
    assert len(queries) > 2
    assert [query.value for query in queries if query.chosen] == [max(q.value for q in queries)]
    assert [query.name for query in run(index, *state, refinements=1).queries] == ["balanced"]


@given(
    allowed=st.lists(st.booleans(), min_size=len(SHOP), max_size=len(SHOP)).map(np.array),
    topics=st.lists(
        st.sampled_from(["leather", "a town", "the"]) | st.text(max_size=9), max_size=2
    ),
    order=st.lists(st.builds(Order, st.sampled_from(["price", "gone"]), st.booleans()), max_size=1),
    liked=st.lists(st.integers(0, len(SHOP) - 1), max_size=2),
    k=st.integers(0, 20),
)
def test_results_are_allowed_distinct_sorted_and_stable(index, allowed, topics, order, liked, k):
    catalog = index.catalog
    prefs = Preferences((*map(Topic, topics), *order), liked=tuple(map(catalog.ref, liked)))
    found = retrieve(index, prefs, allowed, k, RetrievalConfig())
    assert allowed[found.rows].all()
    expected = min(k, len(set(catalog.works[allowed])))
    assert len(set(catalog.works[found.rows])) == len(found.rows) == expected
    assert (np.diff(found.scores) <= 0).all()
    assert found.on_topic.tolist() == sorted(found.on_topic, reverse=True)
    longer = retrieve(index, prefs, allowed, 500, RetrievalConfig())
    assert longer.rows[:k].tolist() == found.rows.tolist()
