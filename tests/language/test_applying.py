"""What follows from a reading, whatever the model made of the words: the readings are given."""

import pytest

import shelftalk
from shelftalk.dialogue import Turn
from shelftalk.language.reader import LocalReader
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from shelftalk.language.reading.message import Mention, Message
from shelftalk.language.reading.quantities import quantity
from shelftalk.preferences import Avoid, Prefer, Range, Value, Want

FILMS = [
    {"title": f"Film {n}", "genres": genres, "year": 1980 + n}
    for n, genres in enumerate(
        ["comedy", "romance", "horror", "drama"] * 8 + ["comedy|romance"] * 2
    )
]
GAMES = [
    {"name": name, "min players": low, "max players": high, "min age": age}
    for name, low, high, age in [("Duel", 2, 2, 12), ("Party", 4, 8, 10), ("Dice", 2, 6, 6)]
]
DISHES = [
    {"name": name, "prep_time": prep, "cook_time": cook}
    for name, prep, cook in [("Stew", 15, 120), ("Pie", 20, 25), ("Noodles", 5, 10)]
]


def wanting(name):
    return Want((Value("genres", name),))


@pytest.fixture
def read_as(monkeypatch):
    """Gives the reply to the last of some readings, each a list of acts and mentions."""

    def play(items, *readings):
        def parse(reader, text, context):
            attributes = {one.column: one for one in reader.lexicon.attributes}
            parts = readings[int(text)]
            mentions = [part(attributes) for part in parts if callable(part)]
            return Message([], {act: float(act in parts) for act in Act}, mentions)

        monkeypatch.setattr(LocalReader, "parse", parse)
        recommender, turns = shelftalk.load(items, encoder=None), []
        for at in range(len(readings)):
            reply = recommender.reply([*turns, Turn("user", str(at))])
            turns += [Turn("user", str(at)), reply.as_turn()]
        return reply

    return play


def genre(name, role=Role.WANT, certainty=1.0):
    choices = (wanting(name).options,)
    return lambda known: Mention(0, 1, name, Kind.TERM, role, certainty, known["genres"], choices)


def figure(text, column, relation, kind=Kind.NUMBER):
    return lambda known: Mention(
        0,
        1,
        text,
        kind,
        Role.WANT,
        1,
        column and known[column],
        relation=relation,
        quantity=quantity(text),
    )


def titles(reply):
    return sorted(item.title for item in reply.items)


def test_a_doubtful_wish_comes_first_and_excludes_nothing(read_as):
    reply = read_as(FILMS[-6:], [Act.WISH, genre("horror", certainty=0.4)])
    assert reply.state.wishes == (Prefer(wanting("horror")),)
    assert [item.fields["genres"] == ["horror"] for item in reply.items] == [True, False, False]
    assert "ideally horror" in reply.text


def test_a_doubtful_exclusion_is_kept_and_said(read_as):
    reply = read_as(FILMS, [Act.WISH, genre("horror", Role.AVOID, 0.4)])
    assert reply.state.wishes == (Avoid(Value("genres", "horror")),)
    assert "without horror" in reply.text


@pytest.mark.parametrize(("certainty", "action"), [(0.6, "recommend"), (0.95, "no_match")])
def test_only_a_sure_reading_ends_in_a_dead_end(read_as, certainty, action):
    reading = [Act.WISH, genre("drama"), genre("horror", certainty=certainty)]
    assert read_as(FILMS, reading).action == action


def test_where_it_is_unclear_the_earlier_value_stays_as_a_preference(read_as):
    reply = read_as(FILMS, [Act.WISH, genre("comedy")], [Act.WISH, genre("romance")])
    assert set(reply.state.wishes) == {Prefer(wanting("comedy")), wanting("romance")}
    assert reply.items[0].fields["genres"] == ["comedy", "romance"]
    assert reply.items[-1].fields["genres"] == ["romance"]


def test_a_wish_that_gives_way_is_announced(read_as):
    reply = read_as(FILMS, [Act.WISH, genre("comedy")], [Act.WISH, Act.INSTEAD, genre("drama")])
    assert reply.state.wishes == (wanting("drama"),)
    assert '"comedy"' in reply.text


def test_going_back_twice_goes_back_two_steps(read_as):
    steps = [[Act.WISH, Act.INSTEAD, genre(name)] for name in ("comedy", "drama", "horror")]
    assert read_as(FILMS, *steps, [Act.UNDO]).state.wishes == (wanting("drama"),)
    reply = read_as(FILMS, *steps, [Act.UNDO], [Act.UNDO])
    assert reply.state.wishes == (wanting("comedy"),)
    assert all("comedy" in item.fields["genres"] for item in reply.items)


def test_naming_what_to_drop_at_a_dead_end_keeps_the_rest(read_as):
    stuck = [Act.WISH, genre("drama"), figure("1950", "year", Relation.BELOW)]
    reply = read_as(FILMS, stuck, [Act.WITHDRAW, genre("drama", Role.DROP)])
    assert reply.state.wishes == (Range("year", high=1950, strict_high=True),)


def test_a_number_of_players_fits_a_min_and_max_pair(read_as):
    reading = [Act.WISH, Act.SURPRISE, figure("6 players", "min players", Relation.EQUAL)]
    assert titles(read_as(GAMES, reading)) == ["Dice", "Party"]


def test_a_childs_age_limits_an_age_column(read_as):
    reading = [Act.WISH, Act.SURPRISE, figure("7 year old", None, None, Kind.AGE)]
    assert titles(read_as(GAMES, reading)) == ["Dice"]


def test_a_time_is_the_total_of_its_parts(read_as):
    reading = [Act.WISH, Act.SURPRISE, figure("half an hour", "total time", Relation.AT_MOST)]
    assert titles(read_as(DISHES, reading)) == ["Noodles"]


@pytest.mark.parametrize(("scores", "found"), [([3, 4, 5], [4]), ([3.5, 4.0, 4.5], [4, 4.5])])
def test_stars_are_a_class_and_a_score_is_a_floor(read_as, scores, found):
    items = [{"name": f"Place {score}", "stars": score} for score in scores]
    reply = read_as(items, [Act.WISH, Act.SURPRISE, figure("4 stars", "stars", Relation.EQUAL)])
    assert sorted(item.fields["stars"] for item in reply.items) == found
