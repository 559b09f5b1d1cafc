import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_neural import tiny
from toy_network import ToyNetwork

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.dialogue import Action, Turn
from shelftalk.methods.neural.backbones import Backbone, BackboneConfig
from shelftalk.methods.neural.scripts import Lesson, Line, examples, script
from shelftalk.methods.neural.speaking import (
    MARKERS,
    Decoding,
    ReplyHead,
    as_template,
    continuing,
    plain_words,
    write,
)
from shelftalk.methods.neural.speaking.filling import filled, is_sound

BROKEN = [
    [],
    [("",)],
    [("", "")],
    [("try try", "")],
    [("Try", "", "")],
    [("Try Casablanca or", "")],
    [("Try", "(1999)")],
    [("Try \x1b[2J", "")],
    [("Try \ufffd", "")],
    [("Try", ",", ",", ",", ".")],
]


@pytest.fixture(scope="module")
def titles():
    names = ["It", "Alien", "Alien 3", "The Thing (1982)", "C++ [2nd]"]
    return open_catalog([{"id": f"x{row}", "title": name} for row, name in enumerate(names)])


@pytest.fixture
def talk(planted, monkeypatch):
    def talk(drafts, *messages, **config):
        monkeypatch.setattr(ToyNetwork, "said", drafts)
        toy = shelftalk.load(planted.folder, method="toy_network:Toy", encoder=None, config=config)
        chat = shelftalk.Conversation(toy)
        return [chat.say(message) for message in messages]

    return talk


@pytest.mark.parametrize(
    ("text", "rows", "parts"),
    [
        ("Is it It (2017)?", [0], ("Is it ", 0, "?")),
        ("Alien, then alien 3", [1, 2], (1, ", then ", 2)),
        ("See  the thing and C++ [2nd].", [3, 4], ("See ", 3, " and ", 4, ".")),
        ("that space one", [1], ("that space one", 1)),
    ],
)
def test_titles_are_cut_out_of_a_line(titles, text, rows, parts):
    (line,) = script([Turn("user", text, items=tuple(map(titles.ref, rows)))], titles)
    assert line.parts == parts


@given(st.text(), st.lists(st.integers(0, 4)))
def test_a_line_holds_each_of_its_items_whatever_the_text(titles, text, rows):
    (line,) = script([Turn("user", text, items=tuple(map(titles.ref, rows)))], titles)
    assert {part for part in line.parts if isinstance(part, int)} == set(line.rows) == set(rows)


def test_examples_follow_the_protocol():
    lines = (Line(True, "", (1,)), Line(False, "", (2,)), Line(True, "", (2, 3)))

    def targets(**rules):
        return [one.targets for one in examples([Lesson(lines, {})], **rules)]

    assert targets() == [(2, 3)]
    assert targets(repeats=False) == [(3,)]
    assert targets(both_sides=True) == [(2,), (2, 3)]


def test_names_and_numbers_are_no_plain_words():
    line = Line(True, "", parts=("Hi! I'm sure I saw ", 4, " with Tom Hanks in 1999. Good"))
    assert plain_words([Lesson((line,), {})]) == sorted(
        ["hi", "i'm", "sure", "i", "saw", "with", "in", "good"]
    )


@pytest.mark.parametrize("restricted", [True, False])
def test_a_head_learns_to_write_a_line_again(restricted):
    torch.manual_seed(0)
    backbone = Backbone(BackboneConfig(name=tiny("gpt_neox")), ["decoder"], MARKERS)
    said = as_template(Line(True, "", parts=("Try ", 3, " or ", 4, "!")), backbone)
    head = ReplyHead(
        backbone, sorted({t for t in said if t < backbone.words} if restricted else ())
    )
    tokens = torch.tensor([[backbone.marker["system"], *said]])
    real = torch.ones_like(tokens, dtype=torch.bool)
    optimizer = torch.optim.Adam([*backbone.parameters(), *head.parameters()], 0.01)
    for _ in range(60):
        head.loss(backbone(backbone.embed(tokens), real)[0, :-1], tokens[0, 1:]).backward()
        optimizer.step()
        optimizer.zero_grad()

    def drafts(longest):
        start = continuing(backbone, backbone.embed(tokens[:, :1]), real[:, :1], 2)
        return write(backbone, head, *start, Decoding(top_k=1, longest=longest), torch.Generator())

    assert drafts(30) == [(" Try", " or", "!")] * 2
    assert drafts(2) == []


def test_titles_fill_the_slots_and_the_rest_follow():
    assert filled((" try", " or", "!"), ["A", "B"]) == "Try A or B!"
    assert filled(("", " is good"), ["eXistenZ", "B", "C"]) == "eXistenZ is good. Also: B; C."
    assert is_sound(("", " is good"), {"is", "good"}, 1)


@pytest.mark.parametrize("drafts", BROKEN, ids=repr)
def test_a_broken_draft_never_reaches_the_user(talk, drafts):
    (reply,) = talk(drafts, "a comedy")
    assert reply.text.startswith(f"How about {reply.items[0].title}")
    assert "No draft was sound" in reply.trace.notes[0]


def test_the_first_sound_draft_is_used(talk):
    (reply,) = talk([("try try", ""), ("Try", "!")], "a comedy")
    assert reply.text.startswith(f"Try {reply.items[0].title}")
    assert [item.id for item in reply.items] == list(reply.trace.ranking[:3])


def test_the_model_may_make_small_talk_but_not_twice_running(talk):
    replies = talk([("What else?",), ("Try", "!")], "hello", "hello")
    assert [reply.action for reply in replies] == [Action.ASK, Action.RECOMMEND]
    assert replies[0].text == "What else?"


def test_only_a_guarded_model_keeps_constraints_and_states_facts(talk):
    messages = ("a western", "who directed Jaws?", "more", "I'll take the first one")
    wish, fact, more, close = talk([("Try", "!")], *messages)
    assert all("western" in str(item.fields["genres"]).lower() for item in wish.items + more.items)
    assert not {item.id for item in wish.items} & {item.id for item in more.items}
    assert "Spielberg" in fact.text
    assert close.items[0].id == more.items[0].id

    wish, fact, _, close = talk([("Try", "!")], *messages, guarded=False)
    assert not all("western" in str(item.fields["genres"]).lower() for item in wish.items)
    assert (fact.action, close.action) == (Action.RECOMMEND, Action.CLOSE)
