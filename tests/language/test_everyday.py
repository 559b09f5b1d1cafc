"""Everyday wording that a reader of rules took for its opposite."""

import pytest

import shelftalk
from shelftalk.preferences import Avoid, AvoidText, Range, Topic, Want

PLACES = [
    {"name": f"Place {n}", "food": food, "area": area, "pricerange": band, "internet": online}
    for n, (food, area, band, online) in enumerate(
        (food, area, band, online)
        for food in ("italian", "indian", "chinese", "thai")
        for area in ("centre", "north", "south")
        for band in ("cheap", "moderate", "expensive")
        for online in ("yes", "no")
    )
]
DESKS = [
    {"name": f"Model {n}", "category": ("desks", "chairs")[n % 2], "price": 40 * n, "width": 20 * n}
    for n in range(1, 12)
]
WINES = [
    {"nombre": f"Vino {n}", "tipo": ("tintos", "blancos")[n % 2], "país": country}
    for n, country in enumerate(["España", "Italia", "Chile"] * 6)
]
SONGS = [
    {"title": f"Song {n}", "artist": f"Ann Lee{n % 5}", "album": album}
    for n, album in enumerate(["The Kings of Country (Live)", "Blue Hours", "Low Tide"] * 5)
]


def last_reply(items, *messages):
    chat = shelftalk.Conversation(shelftalk.load(items, encoder=None))
    return [chat.say(message) for message in messages][-1]


def wanted(reply):
    return {option.name for want in reply.state.of(Want) for option in want.options}


def avoided(reply):
    return {avoid.value.name for avoid in reply.state.of(Avoid)}


@pytest.mark.parametrize(
    "worry", ["my youngest gets scared easily", "the kids are too young for horror"]
)
def test_a_worry_rules_out_and_drops_nothing(talk, worry):
    reply = talk("films", "a family film", worry)[-1]
    assert wanted(reply) == {"family"}
    assert "horror" in avoided(reply)


def test_a_word_is_not_taken_for_its_namesake(talk):
    assert talk("films", "she hates gore")[-1].state.wishes == (AvoidText("gore"),)


def test_what_is_to_be_matched_is_not_wanted(talk):
    assert wanted(talk("shop", "a backpack to go with my navy sweater")[-1]) == {"backpacks"}


def test_one_wish_is_kept_and_another_dropped(talk):
    script = "a western with Tom Cruise", "keep the genre and forget about Cruise"
    stuck, reply = talk("films", *script)
    assert stuck.action == "no_match"
    assert (reply.action, wanted(reply), avoided(reply)) == ("recommend", {"western"}, set())


@pytest.mark.parametrize("message", ["go back", "that's the opposite of what I asked"])
def test_going_back_restores_the_earlier_wishes(talk, message):
    assert wanted(talk("films", "a comedy", "horror instead", message)[-1]) == {"comedy"}


def test_a_word_in_an_albums_name_is_a_topic_and_no_dead_end():
    reply = last_reply(SONGS, "Some Country music")
    assert reply.action == "recommend"
    assert all(isinstance(wish, Topic) for wish in reply.state.wishes)


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("somewhere moderately priced", {"moderate"}),
        ("a thai place with wifi", {"thai", "yes"}),
        ("cheap and cheerful, in the centre of town", {"cheap", "centre"}),
    ],
)
def test_a_paraphrase_finds_its_value(message, values):
    assert wanted(last_reply(PLACES, message)) == values


def test_a_value_that_the_column_lacks_is_a_dead_end_until_another_is_named():
    assert last_reply(PLACES, "Peruvian food in the north").action == "no_match"
    reply = last_reply(PLACES, "Peruvian food in the north", "how about Thai?")
    assert (reply.action, wanted(reply)) == ("recommend", {"thai", "north"})


@pytest.mark.parametrize(
    ("message", "limit"),
    [
        ("a desk. I have about 200 to spend", Range("price", high=200)),
        ("a desk that fits a 120 cm wide alcove", Range("width", high=120)),
    ],
)
def test_what_one_has_is_a_ceiling(message, limit):
    assert last_reply(DESKS, message).state.of(Range) == (limit,)


def test_or_newer_includes_the_year(talk):
    assert talk("films", "2015 or newer")[-1].state.wishes == (Range("year", low=2015),)


def test_a_few_foreign_words_that_are_values_are_read():
    assert wanted(last_reply(WINES, "tintos", "de Italia")) == {"tintos", "Italia"}


def test_a_foreign_sentence_is_refused_whole():
    reply = last_reply(WINES, "¿Me puedes recomendar algo que no sea de Italia para la cena?")
    assert "English" in reply.text
    assert not reply.state.wishes
