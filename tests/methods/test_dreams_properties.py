"""Promises that hold in any conversation, checked from the items' fields alone."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk import Conversation
from shelftalk.app import open_catalog
from shelftalk.preferences import Avoid, AvoidText, Mark, Range, Topic, Value, Want, Withdraw

FILES = {"films": None, "shop": Path(__file__).parents[1] / "conversations" / "shop.csv"}
NUMBERS = {"films": ("year", 1920, 2025), "shop": ("price", 5, 400)}
ABOUT_VALUES = ["{}", "no {}", "{} or {}", "{} but not {}", "{} instead", "{} too", "forget {}"]
ABOUT_NUMBERS = {"films": ["before {}", "after {}"], "shop": ["under ${}", "at least ${}"]}
REACTIONS = [
    "more",
    "yes",
    "no",
    "no preference",
    "you pick",
    "newer",
    "cheaper",
    "why?",
    "seen them all",
    "not the first one",
    "hello",
    "more like the second one",
    "that's not what I asked",
    "ask me a question",
    "I'll take the last one",
]
WORDS = ["love", "family", "winter", "waterproof"]
CONNECTIVES = {"and", "by", "directed", "with", "from", "rated", "mentions", "shares"}


@cache
def items_of(name):
    catalog = open_catalog(FILES[name])
    return [catalog.item(row) for row in range(len(catalog))]


@cache
def turns(name):
    """A strategy for a user's turn, as text and events."""
    cells = [cell for item in items_of(name) for cell in item.fields.items()]
    values = st.sampled_from([Value(c, v) for c, held in cells if type(held) is list for v in held])
    items, (column, *span) = st.sampled_from(items_of(name)), NUMBERS[name]
    names, numbers = values.map(lambda value: value.name), st.integers(*span)
    texts = st.one_of(
        st.sampled_from(REACTIONS),
        st.builds(str.format, st.sampled_from(ABOUT_VALUES), names, names),
        st.builds(str.format, st.sampled_from(ABOUT_NUMBERS[name]), numbers),
        items.map(lambda item: f"something like {item.title}"),
    )
    wishes = st.one_of(
        st.builds(Want, st.lists(values, min_size=1, max_size=2, unique=True).map(tuple)),
        st.builds(Avoid, values),
        st.builds(Range, st.just(column), low=numbers, outside=st.booleans()),
        st.builds(Range, st.just(column), high=numbers, strict_high=st.booleans()),
        st.builds(Topic, st.sampled_from(WORDS)),
        st.builds(AvoidText, st.sampled_from(WORDS)),
    )
    verdicts = st.sampled_from(["seen", "liked", "rejected"])
    marks = st.builds(Mark, items.map(lambda item: item.ref), verdicts)
    events = st.one_of(wishes, marks, st.builds(Withdraw, wishes)).map(lambda event: (event,))
    nothing = st.just(())
    return st.tuples(texts, nothing) | st.tuples(texts | st.just(""), nothing | events)


def words(text):
    return set(re.findall(r"\d+\.\d+|\w+", text.lower()))


def words_of(item):
    numbers = [f"{n:g} {n:.1f} {n:.2f}" for n in item.fields.values() if type(n) in (int, float)]
    texts = [" ".join(c) if type(c) is list else str(c) for c in item.fields.values()]
    return words(" ".join([item.title, *texts, *numbers]))


def meets(item, wish):
    match wish:
        case Want(options):
            return any(option.name in item.fields.get(option.column, ()) for option in options)
        case Avoid(value):
            return value.name not in item.fields.get(value.column, ())
        case AvoidText(text, including):
            return not any(words(phrase) <= words_of(item) for phrase in (text, *including))
        case Range(column, low, high):
            number = item.fields[column]
            above = low is None or number > low or (number == low and not wish.strict_low)
            below = high is None or number < high or (number == high and not wish.strict_high)
            return (above and below) != wish.outside
    return True


def assert_true_of(item, reason, liked):
    if reason.startswith("shares "):
        other = next(one for one in liked if reason.endswith(f" with {one.title}"))
        claim = reason.removesuffix(f" with {other.title}")
        assert words(claim) - CONNECTIVES <= words_of(item) & words_of(other)
    elif reason.startswith("mentions "):
        # The text may hold another inflection.
        assert {w[:3] for w in words(reason) - CONNECTIVES} <= {w[:3] for w in words_of(item)}
    else:
        assert words(reason) - CONNECTIVES - item.fields.keys() <= words_of(item)


def assert_returns_only_when_asked(reply, before):
    """A narrower wish that only items already shown meet is a request for those."""
    state, listed = reply.state, {item.ref for item in reply.items}
    assert listed.isdisjoint((*state.seen, *state.liked, *state.rejected, *state.accepted))
    if not listed.isdisjoint(before.shown):
        assert set(state.wishes) - set(before.wishes) or "seen these already" in reply.text
        assert listed <= set(before.shown)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=60)
@given(data=st.data())
def test_any_conversation_keeps_the_promises(recommender_for, either_encoder, name, data):
    chat, questions = Conversation(recommender_for(name, either_encoder)), 0
    for text, events in data.draw(st.lists(turns(name), min_size=4, max_size=10)):
        before, reply = chat.state, chat.say(text, events=events)
        questions = questions + 1 if reply.action == "ask" else 0
        assert questions <= 2
        if reply.action != "recommend":
            continue
        assert_returns_only_when_asked(reply, before)
        liked = [item for item in items_of(name) if item.ref in reply.state.liked]
        for item in reply.items:
            assert [wish for wish in reply.state.wishes if not meets(item, wish)] == []
            for reason in item.reasons:
                assert_true_of(item, reason, liked)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=40)
@given(data=st.data())
def test_any_state_can_be_rebuilt_from_the_turns(recommender_for, name, data):
    recommender = recommender_for(name, None)
    chat = Conversation(recommender)
    for text, events in data.draw(st.lists(turns(name), min_size=2, max_size=6)):
        chat.say(text, events=events)
    dialogue = chat.turns[:-1]
    assert recommender.reply(dialogue) == chat.last_reply
    assert recommender.reply([replace(turn, state=None) for turn in dialogue]).state == chat.state
