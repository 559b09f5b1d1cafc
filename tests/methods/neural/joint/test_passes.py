"""One pass over a dialogue must teach each turn just what a chat would show of it."""

from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_neural import tiny

from shelftalk.methods.neural.backbones import Backbone, BackboneConfig
from shelftalk.methods.neural.joint.reader import Reader
from shelftalk.methods.neural.joint.streams import MARKERS, REC, Streams
from shelftalk.methods.neural.pecrs.config import PecrsConfig
from shelftalk.methods.neural.scripts import Lesson, Line, examples
from shelftalk.methods.neural.speaking import END

ROWS, SIZE = 6, 8
lines = st.builds(
    lambda by_system, text, rows: Line(by_system, text, tuple(rows), (text, *rows)),
    st.booleans(),
    st.text("ab <s>", max_size=12),
    st.lists(st.integers(0, ROWS - 1), unique=True, max_size=3),
)
scripts = st.lists(lines, max_size=10).map(tuple)
quickly = settings(max_examples=40, deadline=None, derandomize=True)


@cache
def decoder(architecture="gpt2"):
    return Backbone(BackboneConfig(name=tiny(architecture)), ["decoder"], MARKERS)


@quickly
@given(scripts, st.integers(1, 60))
def test_every_target_and_reply_is_taught_once_however_long_the_dialogue(script, context):
    config = PecrsConfig(context=context, endings=True)
    taught = list(Streams(decoder(), config).taught(script))
    cases = examples([Lesson(script, {})], repeats=False, both_sides=True)
    assert [rows for one in taught for rows in one.targets.values()] == [c.targets for c in cases]
    written = [token for one in taught for token in one.next_tokens.values()]
    assert written.count(decoder().marker[END]) == sum(line.by_system for line in script)


@quickly
@given(scripts)
def test_a_query_follows_the_same_tokens_in_training_as_in_chat(script):
    streams = Streams(decoder(), PecrsConfig(context=1000, both_sides=False))
    taught = [one.tokens[: place + 1] for one in streams.taught(script) for place in one.targets]
    cases = examples([Lesson(script, {})], repeats=False)
    assert taught == [[*streams.context(c.context), decoder().marker[REC]] for c in cases]


@pytest.mark.parametrize("corrects", [True, False])
@pytest.mark.parametrize("architecture", ["gpt2", "gpt_neox", "llama"])
def test_candidates_see_neither_later_turns_nor_their_own_order(architecture, corrects):
    torch.manual_seed(0)
    config = PecrsConfig(item_size=SIZE, corrects=corrects)
    first = Streams(decoder(architecture), config).first_item
    reader = Reader(decoder(architecture), first, config).eval()
    torch.nn.init.normal_(reader.as_score.weight)
    items, tokens = torch.randn(ROWS, SIZE), [10, first + 2, 11, 12, first + 4, 13]

    def scores(tokens, places, rows):
        read = reader([tokens], torch.arange(ROWS), items)
        return reader.rerank(read, torch.tensor([places]), items[torch.tensor([rows])])[0]

    together = scores(tokens, [2, 5], [[0, 1, 2], [3, 4, 5]])
    alone = scores(tokens[:3], [2], [[2, 1, 0]])
    torch.testing.assert_close(together[0], alone[0].flip(0), atol=1e-4, rtol=0)
    assert not torch.allclose(together[1], scores(tokens[:3], [2], [[3, 4, 5]])[0], atol=1e-3)
