import json
from dataclasses import fields, replace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk.dialogue import Action, Suggestion, Turn
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Event,
    ItemRef,
    Mark,
    NoPreference,
    Order,
    Prefer,
    Preferences,
    Range,
    Topic,
    Unlike,
    Value,
    Want,
    Withdraw,
)
from shelftalk.server.store import Unavailable
from shelftalk.server.store.codec import decode_exchanges, encode_exchange

COAT, RED = ItemRef("A1", "k1"), Value("colour", "Red")
EVENTS = (
    Want((RED,)),
    Avoid(RED),
    Range("price", 5, 9.5, strict_high=True),
    Topic("warm"),
    AvoidText("fur", ("mink",)),
    Order("price", True),
    Withdraw(Topic("cool")),
    NoPreference("size"),
    Mark(COAT, "liked"),
    Unlike(COAT),
)
ADDED = (Prefer(Range("price", high=20)), Audience("children", 6), AvoidText("egg", (), ("vegan",)))
SAID = Turn("user", "héllo", EVENTS)
ANSWER = Turn(
    "system",
    "This one?",
    items=(COAT,),
    action=Action.RECOMMEND,
    asks="colour",
    suggestions=(Suggestion("red", (Want((RED,)),)),),
    state=Preferences((Topic("warm"),), (Topic("cool"),), ("size",), *[(COAT,)] * 5),
)
# Databases hold records like this one. Never edit it: add a format.
FORMAT_1 = """{"format": 1,
"said": {"speaker": "user", "text": "h\\u00e9llo", "events": [
  {"kind": "want", "options": [["colour", "Red"]]},
  {"kind": "avoid", "value": ["colour", "Red"]},
  {"kind": "range", "column": "price", "low": 5, "high": 9.5,
   "strict_low": false, "strict_high": true, "outside": false, "relative": false},
  {"kind": "topic", "text": "warm"},
  {"kind": "avoid_text", "text": "fur", "including": ["mink"]},
  {"kind": "order", "column": "price", "descending": true},
  {"kind": "withdraw", "wish": {"kind": "topic", "text": "cool"}},
  {"kind": "no_preference", "column": "size"},
  {"kind": "mark", "item": ["A1", "k1"], "verdict": "liked"},
  {"kind": "unlike", "item": ["A1", "k1"]}]},
"answer": {"speaker": "system", "text": "This one?", "items": [["A1", "k1"]],
  "action": "recommend", "asks": "colour",
  "suggestions": [{"label": "red", "events": [{"kind": "want", "options": [["colour", "Red"]]}]}],
  "state": {"wishes": [{"kind": "topic", "text": "warm"}],
    "corrected": [{"kind": "topic", "text": "cool"}], "indifferent": ["size"],
    "shown": [["A1", "k1"]], "seen": [["A1", "k1"]], "liked": [["A1", "k1"]],
    "rejected": [["A1", "k1"]], "accepted": [["A1", "k1"]]}}}"""


def test_the_first_format_is_still_read_and_written():
    assert list(decode_exchanges([FORMAT_1])) == [(SAID, ANSWER)]
    assert json.loads(encode_exchange(SAID, ANSWER)) == json.loads(FORMAT_1)


def test_no_field_or_kind_of_event_is_left_out_of_the_format():
    events = (*(event for event in EVENTS if not isinstance(event, AvoidText)), *ADDED)
    turns = replace(SAID, events=events), replace(ANSWER, missing="hats")
    assert list(decode_exchanges([encode_exchange(*turns)])) == [turns]
    record = json.loads(encode_exchange(*turns))
    assert {type(event) for event in events} == set(get_args(Event))
    written = [
        (Turn, record["said"] | record["answer"]),
        (Preferences, record["answer"]["state"]),
        *zip(events, record["said"]["events"], strict=True),
    ]
    for kind, stored in written:
        assert {field.name for field in fields(kind)} == stored.keys()


def test_a_newer_format_is_refused():
    with pytest.raises(Unavailable, match=r"format 2.*Upgrade"):
        list(decode_exchanges(['{"format": 2}']))


items = st.builds(ItemRef, st.sampled_from("abcd"), st.just("key"))
verdicts = st.sampled_from(["shown", "seen", "liked", "rejected", "accepted"])
topics = st.builds(Topic, st.sampled_from("xyz"))
events = st.one_of(
    st.sampled_from(EVENTS), topics, st.builds(Withdraw, topics), st.builds(Mark, items, verdicts)
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text(), st.lists(events, max_size=4)), max_size=8))
def test_states_come_back_however_they_grow_and_shrink(messages):
    exchanges, state = [], Preferences()
    for text, said in messages:
        state = state.after(said)
        exchanges.append((Turn("user", text, tuple(said)), Turn("system", state=state)))
    assert list(decode_exchanges(encode_exchange(*pair) for pair in exchanges)) == exchanges
