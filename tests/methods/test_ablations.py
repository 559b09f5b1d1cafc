import pytest

import shelftalk
from shelftalk.preferences import Topic


def last_reply(ablation, *messages):
    chat = shelftalk.Conversation(shelftalk.load(encoder=None, config={"ablation": ablation}))
    return [chat.say(message) for message in messages][-1]


@pytest.mark.parametrize(
    ("ablation", "refines", "searches"),
    [
        ("none", True, True),
        ("no-exnode", False, True),
        ("no-elnode", True, False),
        ("no-state", True, False),
        ("no-search", False, False),
    ],
)
def test_an_ablation_removes_its_nodes_and_no_other(ablation, refines, searches):
    trace = last_reply(ablation, "a film about a ship", "one with a storm in it too").trace
    assert (len(trace.queries) > 1) == refines
    assert any(action.visits for action in trace.actions) == searches


def test_without_a_state_only_the_words_as_typed_steer():
    messages = "a 90s comedy, nothing with Jim Carrey", "I loved Alien"
    state = last_reply("no-state", *messages).state
    assert state.wishes == tuple(map(Topic, messages))
    assert not state.liked
    assert len(set(state.shown)) == 6


def test_an_unknown_ablation_is_refused_with_the_choices():
    with pytest.raises(shelftalk.ShelftalkError, match="no-exnode"):
        last_reply("no-such-part")
