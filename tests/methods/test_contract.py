"""What every method promises, whatever it recommends."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.dialogue import Action, Recommender, Turn
from shelftalk.methods.registry import method_names
from shelftalk.preferences import ItemRef, Mark

SCRIPTS = [
    ["hello", "a 90s comedy, nothing with Jim Carrey", "more", "why?", "I'll take the first one"],
    ["I want a film", "no preference", "horror", "seen the second one", "newer"],
    ["something like Alien", "none of those", "a western instead"],
    ["who directed Jaws?", "show me films about a shark", "who is in the first one?", "more"],
    ["", "a musical from before 1900", "yes", "🙂", "bye"],
]
each_script = pytest.mark.parametrize("script", SCRIPTS, ids=" > ".join)


@pytest.fixture(scope="module", params=method_names())
def method(request):
    return request.param


@pytest.fixture(scope="module")
def recommender(recommender_for, either_encoder, method):
    return recommender_for("films", either_encoder, method)


def play(recommender, script):
    chat = shelftalk.Conversation(recommender)
    return [chat.say(message) for message in script]


def test_it_is_a_recommender(recommender):
    assert isinstance(recommender, Recommender)


@each_script
def test_replies_are_well_formed_and_name_real_items(recommender, script):
    catalog = open_catalog()
    for reply in play(recommender, script):
        assert reply.text
        assert reply.asks in (None, *catalog.facets, *catalog.numbers)
        assert len({item.id for item in reply.items}) == len(reply.items)
        if reply.action in (Action.ASK, Action.NO_MATCH, Action.OTHER):
            assert not reply.items
        if reply.action is Action.RECOMMEND:
            assert reply.items
        for item in reply.items:
            assert item.title in reply.text
            assert item.fields == catalog.item(catalog.row(item.id)).fields


def test_the_same_dialogue_and_seed_give_the_same_reply(method, either_encoder):
    one, other = (shelftalk.load(method=method, encoder=either_encoder, seed=7) for _ in range(2))
    forwards = [play(one, script) for script in SCRIPTS]
    backwards = [play(other, script) for script in reversed(SCRIPTS)]
    assert forwards == backwards[::-1]


def test_threads_can_share_it(recommender, method, either_encoder):
    cold = shelftalk.load(method=method, encoder=either_encoder)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda script: play(cold, script), SCRIPTS * 3))
    assert together == [play(recommender, script) for script in SCRIPTS] * 3


@each_script
def test_cached_states_can_be_left_out(recommender, script):
    dialogue = []
    for message, reply in zip(script, play(recommender, script), strict=True):
        dialogue.append(Turn("user", message))
        assert recommender.reply(dialogue).state == reply.state
        dialogue.append(replace(reply.as_turn(), state=None))


def test_an_item_that_has_left_the_catalogue_is_tolerated(recommender):
    gone = ItemRef("no-such-id")
    dialogue = [
        Turn("user", events=(Mark(gone, "liked"),)),
        Turn("system", "Try this.", items=(gone,), action=Action.RECOMMEND),
        Turn("user", "more like the first one"),
    ]
    assert recommender.reply(dialogue).text


@pytest.mark.parametrize("dialogue", [[], [Turn("system", "Hello.")]])
def test_a_dialogue_must_end_with_the_user(recommender, dialogue):
    with pytest.raises(shelftalk.ShelftalkError):
        recommender.reply(dialogue)


def test_an_unknown_option_is_refused(method):
    with pytest.raises(shelftalk.ShelftalkError, match="no_such_option"):
        shelftalk.load(method=method, encoder=None, config={"no_such_option": 1})
