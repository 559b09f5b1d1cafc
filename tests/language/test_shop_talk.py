"""Finding products, and answering about them from their rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shelftalk
from shelftalk.app import open_catalog, reply_json
from shelftalk.language.evidence import Passage, sentences, weigh

ROWS = """sku,name,category,brand,price,description
TM-100,Trail Mug,mugs,Fell,$12,Enamelled steel in forest green. Holds 400 ml. Hand wash only.
DM-200,Diner Mug,mugs,Corso,$9,Thick white porcelain. Safe in the dishwasher and the microwave.
QK-310,Quiet Kettle,kettles,Corso,$40,Brushed steel. Boils a litre in three minutes.
QK-320,Quiet Kettle+,kettles,Corso,$55,Brushed steel. Keeps water warm for an hour.
VT-410,Vesper™ Teapot,teapots,Fell,$30,Navy stoneware. Serve it with our linen napkins.
OB-500,Oat Bar,snacks,Meadow,$2,Oats and honey. Contains no nuts.
CB-510,Cocoa Bar,snacks,Meadow,$2,Dark cocoa. May contain traces of almonds.
RB-520,Raisin Bar,snacks,Meadow,$2,Raisins and seeds.
CS-600,Chemistry Set,toys,Labby,$25,Twenty experiments. For 12 years and over.
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.csv"
    path.write_text(ROWS, "utf-8")
    return path


@pytest.fixture(scope="module")
def ask(shop, either_encoder):
    recommender = shelftalk.load(shop, encoder=either_encoder)

    def last_reply(*messages):
        chat = shelftalk.Conversation(recommender)
        return [chat.say(message) for message in messages][-1]

    return last_reply


def titles(reply):
    return [item.title for item in reply.items]


@pytest.mark.parametrize(
    ("question", "opening", "quote"),
    [
        ("is the Trail Mug dishwasher safe?", "No.", "Hand wash only."),
        ("is the Diner Mug safe in the dishwasher?", "Yes.", "dishwasher and the microwave."),
        ("what colour is the Trail Mug?", "The listing", "in forest green."),
        ("what is the Diner Mug made of?", "The listing", "Thick white porcelain."),
        ("is the Cocoa Bar nut free?", "No.", "May contain traces of almonds."),
        ("is the Oat Bar nut free?", "Yes.", "Contains no nuts."),
        ("can I give the Chemistry Set to my 6 year old?", "No.", "For 12 years and over."),
        ("does the Quiet Kettle have a limescale filter?", "The listing", "doesn't say"),
    ],
)
def test_an_answer_quotes_the_row(ask, question, opening, quote):
    reply = ask(question)
    assert reply.action == "answer" and reply.text.startswith(opening) and quote in reply.text


def test_a_terse_question_is_about_the_item_just_described(ask):
    reply = ask("tell me about the Diner Mug", "microwave safe?")
    assert (
        titles(reply) == ["Diner Mug"]
        and '"Safe in the dishwasher and the microwave."' in reply.text
    )


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("how much is the Quiet Kettle+?", "Quiet Kettle+"),
        ("how much is the Quiet Kettle?", "Quiet Kettle"),
        ("tell me about the vesper teapot", "Vesper™ Teapot"),
        ("do you have qk-320?", "Quiet Kettle+"),
        ("a green mug", "Trail Mug"),
    ],
)
def test_a_product_is_found_by_its_signs_its_code_or_its_description(ask, message, title):
    assert titles(ask(message)) == [title]


def test_a_kind_that_only_a_description_mentions_is_not_sold(ask, shop):
    reply = ask("do you sell napkins?")
    assert (reply.action, reply.items, reply.as_turn().missing) == ("no_match", (), "napkins")
    assert reply_json(reply, open_catalog(shop))["missing"] == "napkins"
    assert ask("do you sell napkins?", "yes").items


@pytest.mark.parametrize("message", ["a nut-free snack", "snacks, I have a nut allergy"])
def test_silent_rows_follow_those_that_declare_and_are_called_unconfirmed(ask, message):
    reply = ask(message)
    assert titles(reply) == ["Oat Bar", "Raisin Bar"]
    assert "Unconfirmed: the listing does not say whether Raisin Bar is" in reply.text


def test_lifting_an_age_limit_is_never_offered(ask):
    reply = ask("toys for my 4 year old")
    assert reply.action == "no_match" and "Chemistry" not in reply.text


def test_a_comparison_has_only_the_differences(ask, shop):
    reply = ask("how do the Trail Mug and the Diner Mug compare?")
    table = {row["label"]: row["cells"] for row in reply_json(reply, open_catalog(shop))["table"]}
    assert table["price"] == ["$12", "$9"] and "category" not in table


def test_a_pick_comes_first(ask):
    assert ask("mugs", "which would you pick?").text.startswith("I'd go for")


def test_why_not_names_the_limit(ask):
    text = ask("kettles under $50", "why not the Quiet Kettle+?").text
    assert "under $50" in text and "$55" in text


def test_a_row_that_says_both_settles_nothing():
    passages = [Passage("Waterproof."), Passage("Not waterproof.")]
    finding = weigh(np.array([[0, 0, 1, 0], [0, 0, 0, 1]], np.float32), passages)
    assert (finding.verdict, finding.quotes) == (None, tuple(passages))


@given(st.text(st.sampled_from("ab C.!\n•,-9"), max_size=600))
def test_passages_are_word_for_word_and_lose_no_letter(text):
    found = list(sentences(text))
    assert all(one in text for one in found)
    assert [c for c in "".join(found) if c.isalnum()] == [c for c in text if c.isalnum()]
