"""DREAMS as a ranker of recorded dialogues, and as the host of another ranker."""

import numpy as np
import pytest

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.dialogue import Action, Turn
from shelftalk.language.reader import LocalReader
from shelftalk.methods.dreams.recommender import Dreams
from shelftalk.preferences import ItemRef, Topic, Value, Want
from shelftalk.retrieval import Index

WESTERN = Want((Value("genres", "Western"),))


class LastRowFirst:
    """It notes what it was given. A `careless` one ignores `allowed` and invents an id."""

    def __init__(self, catalog, careless=False):
        self.catalog, self.careless, self.given = catalog, careless, []

    def rank(self, dialogues, k, allowed=None):
        self.given += dialogues
        rows = np.flatnonzero(allowed | self.careless)[::-1][:k]
        return [["invented"] * self.careless + [self.catalog.ids[row] for row in rows]]


@pytest.fixture(scope="module")
def index():
    return Index(open_catalog(), None)


@pytest.fixture(scope="module")
def dreams(index):
    return Dreams(index)


def ref(index, title):
    return ItemRef(index.catalog.ids[list(index.catalog.titles).index(title)])


def rows(index, items):
    return [index.catalog.row(getattr(item, "id", item)) for item in items]


def test_items_inside_the_constraints_lead_and_others_fill_the_list(index, dreams):
    fitting = index.meeting(WESTERN)
    (ids,) = dreams.rank([[Turn("user", "a western")]], 100)
    count = fitting.sum()
    assert fitting[rows(index, ids)].tolist() == [True] * count + [False] * (100 - count)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("", "liked"), ("xenomorphs!", "liked"), ("I hated Alien", "rejected")],
)
def test_a_mention_is_a_like_unless_the_text_says_otherwise(index, dreams, text, verdict):
    alien = ref(index, "Alien")
    state = dreams.reply([Turn("user", text, items=(alien,))]).state
    judged = {v: [item.id for item in getattr(state, v)] for v in ("liked", "rejected")}
    assert judged == {"liked": [], "rejected": [], verdict: [alien.id]}


def test_mentions_steer_the_ranking_and_are_left_out_of_it(index, dreams):
    story, jaws = ref(index, "Toy Story"), ref(index, "Jaws")
    dialogue = [Turn("system", "Jaws?", items=(jaws,)), Turn("user", items=(story,))]
    (ids,) = dreams.rank([dialogue], len(index.catalog))
    assert "animation" in index.catalog.facets["genres"].values_of(index.catalog.row(ids[0]))
    assert set(index.catalog.ids) - set(ids) == {story.id, jaws.id}


def test_each_turn_is_read_once_for_all_the_prefixes_of_a_batch(dreams, monkeypatch):
    parse, texts = LocalReader.parse, []

    def counting(self, text, context):
        texts.append(text)
        return parse(self, text, context)

    monkeypatch.setattr(LocalReader, "parse", counting)
    said = ["a comedy", "from the 90s", "nothing long"]
    turns = [turn for text in said for turn in (Turn("user", text), Turn("system", "And?"))]
    dreams.rank([turns[:end] for end in (5, 1, 3, 6)], 3)
    assert texts == said


@pytest.mark.parametrize("careless", [False, True])
def test_a_scorer_orders_the_lists_inside_the_constraints(index, careless):
    chat = shelftalk.Conversation(Dreams(index, scorer=LastRowFirst(index.catalog, careless)))
    replies = [chat.say("show me 3 westerns"), chat.say("more")]
    expected = np.flatnonzero(index.meeting(WESTERN))[::-1][:6].tolist()
    assert [row for reply in replies for row in rows(index, reply.items)] == expected


def test_a_scorer_orders_only_the_items_on_the_topic(index):
    hosting = Dreams(index, scorer=LastRowFirst(index.catalog))
    about = np.flatnonzero(index.keywords("prison").worded)[::-1].tolist()
    (ids,) = hosting.rank([[Turn("user", events=(Topic("prison"),))]], len(about))
    assert rows(index, ids) == about


def test_an_order_that_the_user_asks_for_beats_the_scorer(index, dreams):
    dialogue = [Turn("user", "the oldest western")]
    hosting = Dreams(index, scorer=LastRowFirst(index.catalog))
    assert hosting.reply(dialogue).items == dreams.reply(dialogue).items


def test_the_scorer_sees_the_items_that_the_user_named_and_still_stands_by(index):
    scorer = LastRowFirst(index.catalog)
    chat = shelftalk.Conversation(Dreams(index, scorer=scorer))
    first = chat.say("I loved Alien but I hated Titanic")
    chat.say("I also liked Jaws")
    assert [(turn.speaker, rows(index, turn.items)) for turn in scorer.given[-1]] == [
        ("user", rows(index, [ref(index, "Alien")])),
        ("system", rows(index, first.items)),
        ("user", rows(index, [ref(index, "Jaws")])),
    ]
    chat.say("start over")
    chat.say("show me 3 comedies")
    assert not any(turn.items for turn in scorer.given[-1] if turn.speaker == "user")


def test_what_a_ranker_learnt_reaches_the_chat(planted):
    first = planted.test[0].turns[0]
    circle = {
        item.id
        for recording in planted.train
        if any(turn.items == first.items for turn in recording.turns)
        for turn in recording.turns
        for item in turn.items
    }
    ease = shelftalk.load(planted.folder, method="ease", encoder=None, config={"list_size": 4})
    reply = shelftalk.Conversation(ease).say(first.text)
    assert reply.action is Action.RECOMMEND
    assert {item.id for item in reply.items} == circle - {first.items[0].id}
