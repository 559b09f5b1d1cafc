import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk import Conversation
from shelftalk.preferences import Preferences

FRAGMENTS = "no not or and but like the first one under than $ 90s 1e999 0 ½ ² - , . ? ' \" ( It Up"

any_text = st.text(st.characters(exclude_categories=()), max_size=60)
word_salad = st.lists(st.sampled_from(FRAGMENTS.split()) | any_text, max_size=8).map(" ".join)


@pytest.mark.parametrize(
    "message",
    ["", " \t ", "?!", "🙂🎬", "我想看一部电影", "quiero ver algo esta noche", "\x00\ud800"],
    ids=ascii,
)
def test_a_message_with_nothing_to_read_gets_a_prompt_and_changes_nothing(talk, message):
    (reply,) = talk("films", message)
    assert reply.text
    assert reply.action in ("other", "ask")
    assert reply.state == Preferences()


@pytest.mark.parametrize("piece", ["a comedy please ", "x", "9"])
def test_a_megabyte_is_cut_short_and_the_reply_says_so(talk, piece):
    (reply,) = talk("films", piece * (1_000_000 // len(piece)))
    assert "4,000" in reply.text
    assert len(reply.text) < 2_000


@settings(max_examples=50)
@given(catalog=st.sampled_from(["films", "shop"]), message=any_text | word_salad)
def test_any_text_gets_a_reply(talk, catalog, message):
    assert all(reply.text for reply in talk(catalog, message, "show me some", message))


def test_every_turn_that_people_typed_in_crs_arena_gets_a_reply(recommender_for, encoder, data_dir):
    dialogues = json.loads((data_dir / "crsarena" / "crs_arena_dial_open.json").read_bytes())
    assert dialogues
    for dialogue in dialogues:
        chat = Conversation(recommender_for("films", encoder))
        for turn in dialogue["conversation"]:
            if turn["participant"] == "USER":
                assert chat.say(turn["utterance"]).text
