import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.preferences import (
    Avoid,
    AvoidText,
    ItemRef,
    Mark,
    NoPreference,
    Order,
    Preferences,
    Range,
    Topic,
    Unlike,
    Value,
    Want,
    Withdraw,
)

RED, BLUE = Value("colour", "red"), Value("colour", "blue")
NINETIES = Range("year", 1990, 1999)
NOT_NINETIES = Range("year", 1990, 1999, outside=True)
CHEAPER = Range("price", high=30, relative=True)
ITEM = ItemRef("7")

values = st.sampled_from([RED, BLUE, Value("size", "small")])
bounds = st.integers(0, 5)
wishes = st.one_of(
    st.builds(Want, st.lists(values, min_size=1, unique=True).map(tuple)),
    st.builds(Avoid, values),
    st.builds(Range, st.just("price"), low=bounds, strict_low=st.booleans()),
    st.builds(Range, st.just("price"), high=bounds, strict_high=st.booleans()),
    st.builds(Topic, st.just("wool")),
    st.builds(AvoidText, st.just("wool")),
    st.builds(Order, st.just("price"), st.booleans()),
)
histories = st.lists(wishes | st.builds(Withdraw, wishes), max_size=12)


def after(*events):
    return Preferences().after(events)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Want((RED,)), Avoid(RED)),
        (Avoid(RED), Want((RED, BLUE))),
        (Topic("Zombies"), AvoidText("zombies")),
        (AvoidText("zombies"), Topic("zombies")),
        (Order("price", False), Order("year", True)),
        (NINETIES, Range("year", 1980, 1989)),
        (NINETIES, Range("year", low=1980)),
        (NINETIES, NOT_NINETIES),
        (NOT_NINETIES, Range("year", 1994, 1994)),
        (Range("price", high=50), Range("price", high=80)),
        (Range("price", high=50), Range("price", low=50, strict_low=True)),
        (CHEAPER, Range("price", low=10)),
    ],
)
def test_the_newer_of_two_clashing_wishes_wins(old, new):
    assert after(old, new) == Preferences(wishes=(new,), corrected=(old,))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Want((RED,)), Avoid(BLUE)),
        (Topic("space"), Topic("robots")),
        (NINETIES, Range("price", high=50)),
        (NOT_NINETIES, Range("year", low=1980)),
        (Range("price", low=20), Range("price", high=50)),
        (Range("price", high=50), CHEAPER),
    ],
)
def test_wishes_that_can_both_hold_are_both_kept(old, new):
    assert after(old, new) == Preferences(wishes=(old, new))


@pytest.mark.parametrize(
    ("old", "new", "rest"),
    [
        (Want((RED, BLUE)), Avoid(RED), Want((BLUE,))),
        (NINETIES, Range("year", low=1995), Range("year", high=1999)),
        (NINETIES, Range("year", high=1995), Range("year", low=1990)),
    ],
)
def test_the_uncontradicted_part_of_a_wish_stays(old, new, rest):
    assert after(old, new).wishes == (rest, new)


def test_a_withdrawn_wish_counts_as_corrected_until_it_is_made_again():
    assert after(NINETIES, Withdraw(NINETIES)) == Preferences(corrected=(NINETIES,))
    assert after(NINETIES, Withdraw(NINETIES), NINETIES) == after(NINETIES)
    assert after(Withdraw(NINETIES)) == Preferences()


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([Mark(ITEM, "seen"), Mark(ITEM, "seen")], Preferences(seen=(ITEM,))),
        ([Mark(ITEM, "liked"), Mark(ITEM, "rejected")], Preferences(rejected=(ITEM,))),
        ([Mark(ITEM, "accepted"), Mark(ITEM, "rejected")], Preferences(rejected=(ITEM,))),
        ([Mark(ITEM, "rejected"), Mark(ITEM, "liked")], Preferences(liked=(ITEM,))),
        ([Mark(ITEM, "liked"), Unlike(ITEM)], Preferences(seen=(ITEM,))),
    ],
)
def test_an_item_has_its_latest_verdict_and_stays_marked(events, expected):
    assert after(*events) == expected
    assert expected.marked == (ITEM,)


def test_a_dislike_does_not_settle_its_column():
    assert not after(Avoid(RED), NOT_NINETIES).settled
    assert after(Want((RED,)), NINETIES, NoPreference("size")).settled == {"colour", "year", "size"}


@given(histories, wishes)
def test_the_newest_wish_holds_and_repeating_it_changes_nothing(history, wish):
    state = after(*history, wish)
    assert state.wishes[-1] == wish
    assert state.after([wish]) == state


@given(histories)
def test_a_state_never_contradicts_itself(history):
    state = after(*history)
    wanted = {option for want in state.of(Want) for option in want.options}
    assert wanted.isdisjoint(avoid.value for avoid in state.of(Avoid))
    assert not (state.of(Topic) and state.of(AvoidText))
    assert len(set(state.wishes)) == len(state.wishes)
    assert set(state.wishes).isdisjoint(state.corrected)
