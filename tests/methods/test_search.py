"""What the search decides when the catalogue plays the user."""

import itertools
import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from shelftalk.app.config import configure
from shelftalk.catalog import Measure, Number, Settings, read_catalog
from shelftalk.dialogue import Action
from shelftalk.errors import ShelftalkError
from shelftalk.methods.dreams.search import SearchConfig, Situation, decide
from shelftalk.methods.dreams.search.bands import bands
from shelftalk.methods.dreams.search.world import CatalogWorld
from shelftalk.preferences import Range, Value, Want

DEFAULTS, PRIOR = SearchConfig(), SearchConfig(rollouts=0)
CATEGORIES = ["Boots", "Coats", "Dresses", "Hats", "Shirts", "Socks"]
COLOURS = ["Black", "Blue", "Brown", "Green", "Grey", "Pink", "Red", "White", "Yellow"]


def catalog_of(facets=None, numbers=None, popularity=None):
    """A catalogue from lists of cells by column. Its rows are meant to rank in order."""
    facets, numbers = facets or {}, numbers or {}
    columns = facets | numbers | ({"popularity": popularity} if popularity else {})
    rows = [
        {"title": f"Item {row}", **dict(zip(columns, cells, strict=True))}
        for row, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    roles = dict.fromkeys(facets, "facet") | dict.fromkeys(numbers, "number")
    return read_catalog(rows, Settings(roles=roles | {"title": "title"}))


def everything(catalog, **situation):
    return Situation(range(len(catalog)), **situation)


def fits(catalog, row, wish):
    if isinstance(wish, Want):
        (value,) = wish.options
        return value.name in catalog.facets[value.column].values_of(row)
    return within(catalog.numbers[wish.column].values[row], wish)


def within(value, band):
    high = np.inf if band.high is None else band.high
    below = value < high if band.strict_high else value <= high
    return below and (band.low is None or value >= band.low)


def chosen(decision):
    (name,) = (weighed.name for weighed in decision.weighed if weighed.chosen)
    return name


@pytest.fixture(scope="module")
def shop():
    pick, count = random.Random(0), 300
    return catalog_of(
        {"colour": pick.choices(COLOURS, k=count), "category": pick.choices(CATEGORIES, k=count)},
        {"price": [round(pick.lognormvariate(3.7, 0.7), 2) for _ in range(count)]},
        [3000 // (row + 1) for row in range(count)],
    )


def wanting(shop, category, **situation):
    facet = shop.facets["category"]
    wanted = frozenset({Value("category", category)})
    rows = facet.rows_with(facet.code(category))
    return Situation(rows, settled=frozenset({"category"}), wanted=wanted, **situation)


@pytest.mark.parametrize("seed", range(5))
def test_with_nothing_known_it_asks_what_sort_of_thing(shop, seed):
    decision = decide(shop, everything(shop), DEFAULTS, seed)
    assert (decision.action, decision.column, decision.rows) == (Action.ASK, "category", ())
    assert len(decision.options) == 4


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_request_gets_a_list_and_a_follow_up(shop, category):
    situation = wanting(shop, category, requested=True)
    decision = decide(shop, situation, DEFAULTS, 0)
    assert decision.rows == tuple(situation.rows[:3])
    assert decision.column in {"colour", "price"}


def test_few_candidates_are_shown_with_no_question(shop):
    decision = decide(shop, Situation(range(5)), DEFAULTS, 0)
    assert (decision.action, decision.rows, decision.column) == (Action.RECOMMEND, (0, 1, 2), None)


def test_without_rollouts_the_prior_decides(shop):
    weighed = decide(shop, wanting(shop, "Hats"), PRIOR, 0).weighed
    assert max(weighed, key=lambda action: action.prior).chosen
    assert {action.visits for action in weighed} == {0}


def test_no_imagined_conversation_has_three_questions_in_a_row(shop, monkeypatch):
    step, runs = CatalogWorld.step, set()

    def watched(world, state, move, user):
        after, outcome = step(world, state, move, user)
        if move.action is Action.ASK:
            assert after.questions_in_a_row == state.questions_in_a_row + 1
            runs.add(after.questions_in_a_row)
        return after, outcome

    monkeypatch.setattr(CatalogWorld, "step", watched)
    unsure = SearchConfig(knows={"category": 0.2, "colour": 0.2, "price": 0.2})
    decide(shop, everything(shop), unsure, 0)
    assert runs == {1, 2}


class TestHoldingAListBack:
    @pytest.fixture
    def crowd(self):
        return catalog_of({"colour": COLOURS * 50})

    def decision(self, crowd, **situation):
        return decide(crowd, everything(crowd, steered=True, **situation), DEFAULTS, 0)

    def test_a_question_comes_before_a_list_that_has_little_chance(self, crowd):
        assert chosen(self.decision(crowd)) == "ask about colour"

    @pytest.mark.parametrize("situation", [{"requested": True}, {"questions_in_a_row": 2}])
    def test_but_not_for_someone_who_expects_a_list(self, crowd, situation):
        assert self.decision(crowd, may_invite=True, **situation).rows == (0, 1, 2)

    def test_with_no_column_left_the_question_is_open(self, crowd):
        settled = frozenset({"colour"})
        decision = self.decision(crowd, settled=settled, may_invite=True)
        assert (decision.action, decision.column) == (Action.ASK, None)
        assert self.decision(crowd, settled=settled).rows == (0, 1, 2)


class TestBelief:
    def first(self, cells, **situation):
        catalog = catalog_of({"genres": cells})
        return decide(catalog, everything(catalog, list_size=1, **situation), PRIOR, 0).rows

    def test_an_item_that_is_just_what_was_said_comes_first(self):
        cells, wanted = ["Drama|War|Music", "Drama"], frozenset({Value("genres", "Drama")})
        assert self.first(cells, wanted=wanted) == (1,)
        assert self.first(cells, wanted=wanted, ordered=True) == (0,)
        assert self.first(cells, wanted=wanted, steered=True) == (0,)

    def test_having_no_answer_points_to_an_empty_cell(self):
        assert self.first(["Drama", ""], indifferent=frozenset({"genres"})) == (1,)


class TestOverruling:
    """Three bestsellers differ in colour, and the other 32 items mostly in shape.

    So colour has more entropy. But a follow-up matters only once the bestsellers are rejected.
    """

    COLUMNS = (
        ("colour", ["Red", "Green", "Blue"] + ["Black"] * 16 + ["White"] * 16),
        ("shape", ["Round"] * 3 + [f"Shape {letter}" for letter in "ABCDEFGHIJKLMNOP"] * 2),
    )
    POPULARITY = (32,) * 3 + (1,) * 32

    def exact_cost(self, first_question):
        """Expected turns plus half the rejected lists, with the best play after the first list."""
        columns = dict(self.COLUMNS)

        def mass(rows):
            return sum(self.POPULARITY[row] for row in rows)

        @cache
        def cost(rows, column):
            rest, cells = rows[3:], columns[column]
            groups = [tuple(r for r in rest if cells[r] == v) for v in {cells[r] for r in rest}]
            later = sum(mass(g) * (0.5 + min(cost(g, other) for other in columns)) for g in groups)
            return 1 + later / mass(rows)

        return cost(tuple(range(len(self.POPULARITY))), first_question)

    @pytest.mark.parametrize("seed", range(5))
    def test_the_search_overrules_the_prior_and_is_right_to(self, seed):
        catalog = catalog_of(dict(self.COLUMNS), popularity=self.POPULARITY)
        situation = everything(catalog, steered=True)
        users = {"knows": {"colour": 1, "shape": 1}, "popular_share": 0.99, "reason_chance": 0}
        by_prior = decide(catalog, situation, SearchConfig(rollouts=0, **users), seed)
        by_search = decide(catalog, situation, SearchConfig(**users), seed)
        assert chosen(by_prior) == "recommend, then ask about colour"
        assert chosen(by_search) == "recommend, then ask about shape"
        assert "overruled the prior" in by_search.notes[0]
        assert self.exact_cost("shape") < self.exact_cost("colour") - 0.25

    def test_an_equally_good_move_does_not_overrule(self):
        colours = COLOURS * 10
        catalog = catalog_of({"colour": colours, "tint": colours})
        decision = decide(catalog, everything(catalog, steered=True, may_ask=False), DEFAULTS, 0)
        assert decision.weighed[0].chosen


class TestExplaining:
    def test_a_hesitant_user_gets_an_explanation(self, shop):
        decision = decide(shop, wanting(shop, "Hats", hesitant=True), DEFAULTS, 0)
        assert (decision.action, decision.column, decision.rows) == (Action.EXPLAIN, None, ())

    def test_the_search_moves_on_if_explanations_persuade_nobody(self, shop):
        config = SearchConfig(persuaded_share=0)
        decision = decide(shop, wanting(shop, "Hats", hesitant=True), config, 0)
        assert decision.weighed[0].name == "explain"
        assert decision.action is Action.RECOMMEND


class TestReflecting:
    PINK = Value("colour", "Pink")

    @pytest.fixture
    def catalog(self):
        others = [colour for colour in COLOURS if colour != "Pink"]
        return catalog_of({"colour": ["Pink"] * 6 + others * 6, "category": CATEGORIES * 9})

    def decision(self, catalog, config=DEFAULTS, rejected=(0, 1, 2), **situation):
        rows = [row for row in range(len(catalog)) if row not in rejected]
        situation = Situation(rows, rejected=rejected, steered=True, **situation)
        return decide(catalog, situation, config, 0)

    def test_the_next_list_drops_what_the_rejected_items_shared(self, catalog):
        decision = self.decision(catalog, may_ask=False)
        assert (decision.doubted, decision.rows) == (self.PINK, (6, 7, 8))
        assert chosen(decision).startswith("reflect, then recommend")
        assert "Pink" in decision.notes[0]

    def test_it_can_lead_to_a_question_that_leaves_the_doubted_value_out(self, catalog):
        decision = self.decision(catalog, may_recommend=False, settled=frozenset({"category"}))
        assert (chosen(decision), decision.doubted) == ("reflect, then ask about colour", self.PINK)
        assert Want((self.PINK,)) not in decision.options

    @pytest.mark.parametrize(
        "change",
        [
            {"wanted": frozenset({PINK})},
            {"rejected": (0, 1, 8)},
            {"rejected": (0,)},
            {"config": SearchConfig(dislike_chance=0)},
        ],
    )
    def test_nothing_is_blamed_without_grounds(self, catalog, change):
        assert self.decision(catalog, **change).doubted is None

    def test_a_value_that_most_candidates_have_is_not_blamed(self):
        assert self.decision(catalog_of({"colour": ["Pink"] * 50 + COLOURS})).doubted is None


class TestQuestions:
    def ask(self, catalog, config=DEFAULTS):
        return decide(catalog, everything(catalog, may_recommend=False), config, 0)

    @pytest.mark.parametrize(
        "columns",
        [
            {"facets": {"colour": ["Black"] * 87 + ["Red", "Blue", "Green"]}},
            {"facets": {"colour": COLOURS + [""] * 81}},
            {"facets": {"language_code": ["eng", "fre", "spa"] * 30}},
            {"facets": {"batch": [f"AB-{1000 + row % 9}" for row in range(90)]}},
            {"numbers": {"review_count": list(range(90))}},
            {"numbers": {"rating": [1 + row % 5 for row in range(90)]}},
            {"popularity": list(range(90, 0, -1))},
        ],
    )
    def test_a_silly_question_is_not_asked(self, columns):
        decision = self.ask(catalog_of(**columns))
        assert (decision.action, decision.column) == (Action.RECOMMEND, None)

    def test_years_are_offered_by_decade(self):
        options = self.ask(catalog_of(numbers={"year": list(range(1980, 2010)) * 3})).options
        assert options == tuple(Range("year", start, start + 9) for start in (1980, 1990, 2000))

    def test_prices_are_offered_in_round_bands(self):
        options = self.ask(catalog_of(numbers={"price": [n + 0.99 for n in range(80)]})).options
        bounds = [(band.low, band.high) for band in options]
        assert bounds == list(itertools.pairwise([None, 20, 40, 60, None]))

    def test_the_best_known_values_are_offered_first(self):
        catalog = catalog_of({"colour": COLOURS * 5}, popularity=[1, 1, 50, 1, 1, 1, 90, 1, 1] * 5)
        names = [option.options[0].name for option in self.ask(catalog).options]
        assert names[:2] == ["Red", "Brown"]

    def test_people_are_harder_to_name_unless_the_config_says_otherwise(self):
        names = [
            f"{first} {last}" for first in ("Ann", "Tom", "Eva") for last in ("Ng", "Roy", "Fox")
        ]
        catalog = catalog_of({"authors": names * 10, "colour": COLOURS[:5] * 18})
        assert self.ask(catalog, PRIOR).column == "colour"
        assert self.ask(catalog, SearchConfig(rollouts=0, knows={"authors": 1})).column == "authors"

    def test_a_chance_of_zero_forbids_a_question(self, shop):
        assert self.ask(shop, SearchConfig(knows={"category": 0, "colour": 0})).column == "price"

    def test_a_chance_for_an_unknown_column_is_refused(self, shop):
        with pytest.raises(ShelftalkError, match=r"'color'.*colour"):
            self.ask(shop, SearchConfig(knows={"color": 0.5}))


@pytest.mark.parametrize("settings", [{"rolouts": 5}, {"rollouts": -1}, {"knows": {"colour": 2}}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        SearchConfig(**settings)


@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=40),
    st.sampled_from([Measure.PRICE, Measure.OTHER]),
)
def test_each_number_lies_in_its_own_band_and_no_other(numbers, measure):
    values = np.array(numbers)
    ranges, band_of = bands(Number("size", "size", measure, "", values), values)
    for value, position in zip(numbers, band_of, strict=True):
        assert [band for band in ranges if within(value, band)] == [ranges[position]]


@st.composite
def situations(draw):
    order = draw(st.randoms(use_true_random=True)).sample(range(300), 300)
    count = draw(st.integers(1, 200))
    return Situation(
        order[:count],
        scores=draw(st.sampled_from([(), [0.0] * count, range(count, 0, -1)])),
        total=draw(st.sampled_from([0, count + 1, 10**6])),
        list_size=draw(st.integers(1, 10)),
        settled=draw(st.frozensets(st.sampled_from(["category", "colour", "price"]))),
        may_ask=draw(st.booleans()),
        may_recommend=draw(st.booleans()),
        rejected=order[count : count + draw(st.integers(0, 3))],
        hesitant=draw(st.booleans()),
        may_invite=draw(st.booleans()),
        requested=draw(st.booleans()),
        indifferent=draw(st.frozensets(st.sampled_from(["colour", "price"]))),
        turn=draw(st.integers(0, 30)),
        questions_in_a_row=draw(st.integers(0, 3)),
    )


@given(situations(), st.sampled_from([0, 1, 150]), st.integers())
def test_every_decision_is_permitted_and_repeatable(shop, situation, rollouts, seed):
    config = SearchConfig(rollouts=rollouts)
    decision = decide(shop, situation, config, seed)
    assert decision == decide(shop, situation, config, seed)
    assert sum(action.visits for action in decision.weighed) <= rollouts
    assert sum(action.prior for action in decision.weighed) == pytest.approx(1)
    assert decision.column not in situation.settled
    if decision.action is Action.ASK:
        assert situation.may_ask and situation.questions_in_a_row < 2 and not situation.requested
        assert decision.column or situation.may_invite
    elif decision.action is Action.EXPLAIN:
        assert situation.hesitant
    else:
        assert len(set(decision.rows)) == min(situation.list_size, len(situation.rows))
        assert set(decision.rows) <= set(situation.rows)
    assert bool(decision.options) == bool(decision.column)
    unshown = set(situation.rows) - set(decision.rows)
    for option in decision.options:
        assert any(fits(shop, row, option) for row in unshown)


@pytest.mark.parametrize("option", ["exploration", "standard_errors", "rewards.cost"])
def test_an_infinite_option_is_refused(option):
    with pytest.raises(ShelftalkError, match="finite number"):
        configure(SearchConfig, {option: "inf"})
