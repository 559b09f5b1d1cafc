"""What messages do to the wishes in the state.

A script is messages joined by " > ". An expected wish is written as in `written`.
"""

import pytest

from shelftalk import Conversation, load
from shelftalk.preferences import Avoid, AvoidText, Order, Range, Topic, Want


def table(*rows):
    return pytest.mark.parametrize(
        ("catalog", "script", "expected"), rows, ids=[script for _, script, _ in rows]
    )


def written(wish):
    match wish:
        case Want(options):
            return " or ".join(sorted(option.name for option in options))
        case Avoid(value):
            return f"not {value.name}"
        case Topic():
            return "a topic"
        case AvoidText(text):
            return f"no text {text}"
        case Order(column, descending):
            return f"{'highest' if descending else 'lowest'} {column}"
        case Range(column, low, high):
            start = "" if low is None else f"{low:g} {'<' if wish.strict_low else '<='} "
            end = "" if high is None else f" {'<' if wish.strict_high else '<='} {high:g}"
            return f"{'not ' * wish.outside}{start}{column}{end}"


@pytest.fixture
def check(talk, catalog, script, expected):
    """Plays the row's script, and compares the wishes that it leaves."""

    def play(actions=("ask", "recommend")):
        reply = talk(catalog, *script.split(" > "))[-1]
        assert sorted(map(written, reply.state.wishes)) == sorted(expected)
        assert reply.action in actions
        assert bool(reply.items) == (reply.action == "recommend")
        return reply

    return play


@table(
    ("films", "I want a comedy", ["comedy"]),
    ("films", "something with tom hanks", ["Tom Hanks"]),
    ("films", "anything by Spielberg", ["Steven Spielberg"]),
    ("films", "a film with De Niro", ["Robert De Niro"]),
    ("films", "I like thrillers", ["thriller"]),
    ("films", "a comdey please", ["comedy"]),
    ("films", "something with Leonardo DiCapiro", ["Leonardo DiCaprio"]),
    ("films", "something to make me laugh", ["comedy"]),
    ("films", "I want to be scared", ["horror"]),
    ("shop", "I need a tent", ["tents"]),
    ("shop", "a sleeping bag", ["sleeping bags"]),
    ("shop", "anything from Dunnock & Rye", ["Dunnock & Rye"]),
    ("shop", "a gray sweater", ["grey", "jumpers"]),
)
def test_values_are_found_however_they_are_named(check):
    check()


@table(
    ("films", "action and comedy", ["action", "comedy"]),
    ("films", "a western or a musical", ["musical or western"]),
    ("films", "a comedy or a thriller, not horror", ["comedy or thriller", "not horror"]),
    ("shop", "a black or blue jacket", ["black or blue", "jackets"]),
    ("shop", "boots and trainers", ["boots or trainers"]),
)
def test_and_or_not(check):
    check()


@table(
    ("films", "a comedy, nothing with Jim Carrey", ["comedy", "not Jim Carrey"]),
    ("films", "no horror or war", ["not horror", "not war"]),
    ("films", "I don't like horror but I love comedies", ["not horror", "comedy"]),
    ("films", "anything but romance", ["not romance"]),
    ("films", "I can't stand Tom Cruise. An action film please", ["not Tom Cruise", "action"]),
    ("films", "I wouldn't mind a western", ["western"]),
    ("films", "a drama, not from the 90s", ["drama", "not 1990 <= year <= 1999"]),
    ("shop", "boots, not leather", ["boots", "no text leather"]),
    ("shop", "a shirt that isn't white", ["shirts", "not white"]),
)
def test_negation_keeps_to_its_scope(check):
    check()


@table(
    ("films", "a comedy > actually, horror instead", ["horror"]),
    ("films", "a drama with Tom Hanks > sorry, I meant Tom Cruise", ["drama", "Tom Cruise"]),
    ("films", "no horror > actually I do want horror", ["horror"]),
    ("shop", "a red jacket > make it green", ["green", "jackets"]),
    ("shop", "boots under $80 > make that under $150", ["boots", "price < 150"]),
)
def test_a_correction_replaces_only_what_it_corrects(check):
    assert check().state.corrected


@table(
    ("films", "a 90s comedy > any year is fine", ["comedy"]),
    ("films", "a drama with Tom Hanks > it doesn't have to be Tom Hanks", ["drama"]),
    ("shop", "boots under $100 > forget the budget", ["boots"]),
    ("shop", "a black jacket > any colour", ["jackets"]),
)
def test_a_limit_can_be_withdrawn(check):
    assert check().state.corrected


@table(
    ("films", "comedies > animated ones", ["comedy", "animation"]),
    ("films", "a comedy > romance too", ["comedy", "romance"]),
    ("films", "a comedy > with Tom Hanks", ["comedy", "Tom Hanks"]),
    ("films", "the 90s > after 1995", ["year <= 1999", "1995 < year"]),
    ("shop", "a red jacket > blue too", ["blue or red", "jackets"]),
)
def test_a_follow_up_adds_to_the_request(check):
    check()


@table(
    ("films", "comedies > recommend a horror film", ["horror"]),
    ("films", "a comedy, no Jim Carrey > a thriller instead", ["thriller", "not Jim Carrey"]),
    ("shop", "a silk dress > now I need a tent", ["tents"]),
    ("shop", "boots, not black > show me gloves", ["gloves", "not black"]),
)
def test_a_change_of_subject_keeps_dislikes(check):
    check()


@table(
    ("films", "something from the 80s", ["1980 <= year <= 1989"]),
    ("films", "a film from the nineties", ["1990 <= year <= 1999"]),
    ("films", "made before 1970", ["year < 1970"]),
    ("films", "between 2000 and 2005", ["2000 <= year <= 2005"]),
    ("films", "a drama from 1994", ["drama", "1994 <= year <= 1994"]),
    ("shop", "under $50", ["price < 50"]),
    ("shop", "no more than fifty dollars", ["price <= 50"]),
    ("shop", "between $40 and $90", ["40 <= price <= 90"]),
    ("shop", "rated at least 4.5", ["4.5 <= rating"]),
    ("shop", "show me the cheapest tent", ["tents", "lowest price"]),
)
def test_numbers_become_limits(check):
    check()


@table(
    ("films", "It has to be a comedy", ["comedy"]),
    ("films", "I'm up for a thriller", ["thriller"]),
    ("films", "my wife is here and I want a comedy for her", ["comedy"]),
    ("films", "give us a western", ["western"]),
)
def test_titles_that_are_ordinary_words_do_not_fire(check):
    state = check().state
    assert state.marked == state.shown


@table(
    ("films", "something about dinosaurs", ["a topic"]),
    ("films", "horror, no zombies", ["horror", "no text zombies"]),
    ("shop", "a waterproof jacket", ["jackets", "a topic"]),
    ("shop", "a jacket without a hood", ["jackets", "no text hood"]),
)
def test_a_wish_with_no_column_is_a_topic_or_excludes_text(check):
    check()


@table(
    ("films", "something with Zebulon Quackenbush", []),
    ("shop", "any umbrellas?", []),
    ("shop", "any hats?", []),
    ("shop", "do you have hats?", []),
    ("shop", "boots > do you sell umbrellas?", ["boots"]),
)
def test_an_unknown_name_or_kind_is_no_match(check):
    check(actions=["no_match"])


def test_a_kind_that_is_close_to_the_stock_is_still_no_match(recommender_for, encoder):
    assert Conversation(recommender_for("shop", encoder)).say("any hats?").action == "no_match"


@table(
    (
        "films",
        "a crime drama > make it a thriller instead of a drama",
        ["crime", "thriller"],
    ),
    ("films", "a crime drama > forget drama, I want a thriller", ["crime", "thriller"]),
    ("films", "a crime drama > drama was a mistake. I want a comedy", ["crime", "comedy"]),
    ("films", "a crime drama > swap drama for comedy", ["crime", "comedy"]),
    ("films", "a crime drama > replace drama with comedy", ["crime", "comedy"]),
    ("films", "a comedy > make it a romantic comedy", ["romance", "comedy"]),
    ("films", "a crime drama > I said drama but I meant comedy", ["crime", "comedy"]),
    ("films", "a crime film > not those, sorry. a comedy as well", ["crime", "comedy"]),
)
def test_only_the_wish_that_is_given_up_goes(check):
    check()


@table(
    ("films", "with Tom Hanks > one with Brad Pitt would do too", ["Brad Pitt or Tom Hanks"]),
    (
        "films",
        "with Tom Hanks > Brad Pitt or Al Pacino also works",
        ["Al Pacino or Brad Pitt or Tom Hanks"],
    ),
    ("films", "with Tom Hanks > or Brad Pitt", ["Brad Pitt or Tom Hanks"]),
    ("shop", "a black jacket > failing that, blue", ["black or blue", "jackets"]),
)
def test_an_alternative_widens_a_wish(check):
    check()


@table(
    (
        "films",
        "with Tom Hanks > none of those. I want one directed by Christopher Nolan",
        ["Tom Hanks", "Christopher Nolan"],
    ),
    (
        "films",
        "with Tom Hanks > no. it must be directed by Christopher Nolan",
        ["Tom Hanks", "Christopher Nolan"],
    ),
)
def test_the_reason_for_a_rejection_drops_no_other_wish(check):
    check(actions=["no_match"])


@table(
    ("films", "a comedy > not those. I can't recall the director", ["comedy"]),
    ("films", "a comedy > no clue about the actor", ["comedy"]),
    ("films", "a comedy > I don't know the genre", ["comedy"]),
    ("shop", "a jacket > not sure about the brand", ["jackets"]),
)
def test_not_knowing_a_column_is_no_question_and_no_topic(check):
    assert check().state.indifferent


@table(
    ("films", "id take a comedy, ive had no luck", ["comedy"]),
    ("films", "something starring michael j. fox", ["Michael J. Fox"]),
)
def test_asides_and_initials_leave_nothing_behind(check):
    check()


def test_a_role_carries_along_a_list_of_names(talk):
    reply = talk("films", "directed by Steven Spielberg or Clint Eastwood")[-1]
    (want,) = reply.state.of(Want)
    assert len(want.options) == 2
    assert len(want.columns) == 1


def test_the_word_for_an_item_is_no_part_of_a_value():
    genres = ["Action", "Action Film", "Spy film", "Drama"]
    items = [
        {"title": f"Number {n}", "genre": genres[n % 4], "director": f"Ann Lee{n % 3}"}
        for n in range(40)
    ]
    chat = Conversation(load(items, encoder=None))
    assert list(map(written, chat.say("an action film").state.wishes)) == ["Action or Action Film"]


def test_a_verb_or_an_opposite_is_not_taken_for_a_value():
    genres = ["Love", "Fiction", "Non-fiction", "Science fiction"]
    items = [{"title": f"Number {n}", "genre": genres[n % 4]} for n in range(40)]
    chat = Conversation(load(items, encoder=None))
    wishes = chat.say("I'd love some fiction").state.wishes
    assert list(map(written, wishes)) == ["Fiction or Science fiction"]


@table(("shop", "a jacket under 40 > over 100 instead of under 40", ["jackets", "100 < price"]))
def test_a_limit_wins_over_the_one_that_it_replaces(check):
    check()


def test_being_unsure_of_a_yes_or_no_column_does_not_ask_for_it():
    items = [{"title": f"Plant {n}", "pet safe": ("yes", "no")[n % 2]} for n in range(40)]
    recommender = load(items, encoder=None)
    assert Conversation(recommender).say("something pet safe").state.wishes
    state = Conversation(recommender).say("no idea about pet safe").state
    assert (state.wishes, state.indifferent) == ((), ("pet safe",))
