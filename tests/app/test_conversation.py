import pytest

import shelftalk
from shelftalk.preferences import Preferences, Topic


@pytest.fixture
def recommender(small_shop, outside_method):
    return shelftalk.load(small_shop, method=outside_method, encoder="none")


@pytest.fixture
def chat(recommender):
    return shelftalk.Conversation(recommender)


def test_turns_alternate_and_the_state_follows_them(chat):
    assert (chat.turns, chat.state) == ((), Preferences())
    chat.say("linen")
    reply = chat.say("silk")
    assert [turn.speaker for turn in chat.turns] == ["user", "system"] * 2
    assert [item.id for item in reply.items] == ["A3", "A4"]
    assert chat.state.wishes == (Topic("linen"), Topic("silk"))


def test_undo_restores_the_conversation(chat):
    assert not chat.undo()
    chat.say("linen")
    before = chat.turns, chat.state
    reply = chat.say("silk")
    assert chat.undo()
    assert (chat.turns, chat.state) == before
    assert chat.say("silk") == reply


def test_a_failed_reply_leaves_no_turn(chat):
    with pytest.raises(shelftalk.ShelftalkError):
        chat.say("refuse")
    assert chat.turns == ()


def test_a_suggestion_can_be_chosen_by_its_events(chat):
    (suggestion,) = chat.say("linen").suggestions
    assert Topic("wool") in chat.say(events=suggestion.events).state.wishes


def test_conversations_share_a_recommender_and_nothing_else(recommender, chat):
    assert chat.say("linen") == shelftalk.Conversation(recommender).say("linen")
