"""What shoppers ask of a small shop's stock list."""

import pytest

import shelftalk
from shelftalk.app import open_catalog

ROWS = """Name,Type,Height (cm),Width (cm),Price,Stock,Notes
Aspen,shelf,180,80,90,4,Five boards for heavy books
Birch,shelf,90,120,45,2,Low enough to sit under a window
Cedar,shelf,200,60,120,0,Fits an alcove
Dogwood,table,75,160,200,1,Seats six
Elm,table,45,90,60,7,For coffee and magazines
Fir,stool,65,35,20,9,Stacks
"""


@pytest.fixture(scope="module")
def stock_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("furniture") / "stock.csv"
    path.write_text(ROWS)
    return path


@pytest.fixture(scope="module")
def ask(stock_list, either_encoder):
    with pytest.warns(shelftalk.ShelftalkWarning):
        recommender = shelftalk.load(stock_list, encoder=either_encoder)

    def last_reply(*messages):
        chat = shelftalk.Conversation(recommender)
        return [chat.say(message) for message in messages][-1]

    return last_reply


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("how tall is it?", "65 cm"),
        ("how wide is that one?", "35 cm"),
        ("is it in stock?", "I leave out whatever is sold out"),
    ],
)
def test_a_question_gets_the_fact(ask, question, answer):
    assert answer in ask("a stool", question).text


def test_sizes_can_be_compared(ask):
    assert ask("a table under 100", "something wider, at any price").items[0].title == "Dogwood"
    assert ask("the tallest shelf").items[0].title == "Aspen"


@pytest.mark.parametrize(
    "answer",
    [
        "only ones that are in stock",
        "it must have a warranty",
        "it needs to be sturdy",
        "I do need it to be waterproof",
        "that is my whole budget",
        "I must insist",
    ],
)
def test_a_further_need_at_a_dead_end_lifts_no_limit(ask, answer):
    stuck = ask("a table under $30")
    assert stuck.action == "no_match"
    assert set(ask("a table under $30", answer).state.wishes) >= set(stuck.state.wishes)


@pytest.mark.parametrize("answer", ["go on", "it does not have to be", "raise my budget"])
def test_giving_way_at_a_dead_end_lifts_the_limit(ask, answer):
    assert ask("a table under $30", answer).items[0].fields["type"] == ["table"]


@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_stock_is_not_vouched_for_where_sold_out_items_are_shown(stock_list, tmp_path):
    settings = tmp_path / "settings.toml"
    settings.write_text("show_unavailable = true")
    chat = shelftalk.Conversation(shelftalk.load(stock_list, settings=settings, encoder=None))
    chat.say("a shelf")
    assert "nothing on stock" in chat.say("is the first one in stock?").text


@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_notes_that_may_be_the_description_are_not_left_out_silently(stock_list, tmp_path):
    def warned(settings=None):
        return any("'notes'" in one for one in open_catalog(stock_list, settings).warnings)

    assert warned()
    for role in ("text", "ignored"):
        (tmp_path / "settings.toml").write_text(f'[roles]\nnotes = "{role}"')
        assert not warned(tmp_path / "settings.toml")


def test_words_of_size_are_no_attribute_of_a_film(talk):
    (reply,) = talk("films", "a comedy with wider appeal")
    assert reply.items and "width" not in reply.text
