"""Cards, buttons and chips: what a reply offers, and what sending it back does."""

import random

import pytest

from shelftalk.catalog import read_catalog
from shelftalk.dialogue import Action, Reply
from shelftalk.server import schemas
from shelftalk.server.replies import shown_reply


@pytest.fixture
def films(app_client):
    return app_client(catalog=None)


def press(verdict, item):
    ref = {"id": item["id"], "key": item["key"]}
    if verdict == "more_like":
        return [{"kind": verdict, "item": ref}]
    return [{"kind": "mark", "item": ref, "verdict": verdict}]


def labels(reply):
    return [chip["label"] for chip in reply["chips"]]


def test_each_button_brings_a_reply_about_its_item(films):
    for verdict in ("liked", "rejected", "seen", "accepted"):
        chat = films.start()
        item = films.reply(chat, "a comedy")["items"][1]
        reply = films.reply(chat, events=press(verdict, item))
        assert reply["state"]["items"][verdict] == [item["id"]]
        assert item["title"] in reply["intro"] and item["title"] in reply["said"]
        assert reply["action"] == ("close" if verdict == "accepted" else "recommend")


def test_a_like_adds_to_what_steers_and_more_like_this_replaces_it(films):
    chat = films.start()
    one, other, _ = films.reply(chat, "a comedy about dogs")["items"]
    liked = films.reply(chat, events=press("liked", one))
    assert [chip["kind"] for chip in liked["chips"]] == ["want", "topic", "liked"]
    alone = films.reply(chat, events=press("more_like", other))
    assert [chip["kind"] for chip in alone["chips"]] == ["want", "liked"]
    assert alone["state"]["items"]["liked"] == [other["id"]]


def test_removing_a_chip_removes_it_alone_and_says_so(films):
    chat = films.start()
    films.reply(chat, "I liked Toy Story. A comedy about dogs, no horror, nothing with violence")
    films.reply(chat, "after 1985 and before 2015")
    reply = films.reply(chat, "the newest")
    kinds = {chip["kind"] for chip in reply["chips"]}
    assert kinds >= {"want", "range", "topic", "avoid_text", "order", "liked"}
    while reply["chips"]:
        chip, kept = reply["chips"][0], labels(reply)[1:]
        reply = films.reply(chat, events=chip["events"])
        assert labels(reply) == kept
        assert (chip["label"] if chip["kind"] != "liked" else "Toy Story") in reply["intro"]


def test_whatever_was_offered_can_be_sent_back_at_any_time(films):
    rng = random.Random(0)
    for opening in ("from the 90s", "a horror western from the 1950s", "no romance, about space"):
        chat, offered = films.start(), []
        reply = films.reply(chat, opening)
        for _ in range(15):
            schemas.Reply.model_validate(reply, extra="forbid")
            offered += [one["events"] for one in reply["chips"] + reply["choices"]]
            verdicts = ("liked", "rejected", "seen", "accepted", "more_like")
            offered += [press(rng.choice(verdicts), item) for item in reply["items"]]
            reply = films.reply(chat, events=rng.choice(offered))
            assert reply["said"] and reply["action"] != "other"


def test_a_card_has_facts_for_people_and_only_web_addresses(tmp_path):
    file = tmp_path / "shop.csv"
    file.write_text(
        "name,price,colour,image,url\n"
        "Hat,$1200.50,red,https://example.com/1.jpg,https://example.com/1\n"
        "Cap,$8,red,https://example.com/2.jpg,https://example.com/2\n"
        "Fez,$9,blue,data:image/png;base64;AAAA,javascript:alert(1)\n"
    )
    (tmp_path / "shop.shelftalk.toml").write_text(
        '[roles]\ncolour = "facet"\nimage = "image"\nurl = "link"\n'
    )
    catalog = read_catalog(file)
    reply = Reply("Look.", Action.RECOMMEND, (catalog.item(0), catalog.item(2)))
    hat, fez = shown_reply(reply, catalog)["items"]
    assert (hat["image"], hat["link"]) == ("https://example.com/1.jpg", "https://example.com/1")
    assert hat["facts"] == [
        {"label": "Price", "value": "$1,200.50"},
        {"label": "Colour", "value": "red"},
    ]
    assert (fez["image"], fez["link"]) == (None, None)


@pytest.mark.parametrize(
    ("text", "around"),
    [
        ("Try:\n1. A - x\n   About A.\n2. B\nMore?", ("Try:", "More?")),
        ("Try A, or B.", ("Try A, or B.", "")),
        ("1. A\nOr, dearer:\n2. B", ("1. A\nOr, dearer:\n2. B", "")),
    ],
)
def test_only_the_list_is_left_out_of_intro_and_outro(small_shop, text, around):
    catalog = read_catalog(small_shop)
    shown = shown_reply(Reply(text, Action.RECOMMEND, (catalog.item(0), catalog.item(1))), catalog)
    assert (shown["intro"], shown["outro"]) == around


@pytest.mark.parametrize(
    "event",
    [
        {"kind": "topic", "text": "warm " * 800},
        {"kind": "avoid_text", "text": "wool", "including": [f"w{n}" for n in range(200)]},
        {"kind": "want", "options": [{"column": "category", "name": "dresses"}]},
    ],
    ids=["long", "wide", "many"],
)
def test_events_are_limited_over_the_whole_conversation(app_client, event):
    server = app_client()
    conversation = server.start()
    undone = [event, {"kind": "withdraw", "wish": event}] * (25 if event["kind"] == "want" else 2)
    answers = (server.say(conversation, events=undone) for _ in range(45))
    refused = next(answer for answer in answers if not answer.is_success)
    assert (refused.status_code, "2,000" in refused.text) == (422, True)
    assert server.turns(conversation)
    server.reply(conversation, "a coat")
