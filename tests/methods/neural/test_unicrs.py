"""Each defining part of UniCRS learns a planted pattern that is lost when it is cut out."""

import random

import numpy as np
import pytest
import torch
from branded import branded_index, naming
from tiny_neural import quick, tiny

from shelftalk import ShelftalkError
from shelftalk.app.config import configure
from shelftalk.dialogue import Recording, Training, Turn
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.graphs import layers
from shelftalk.methods.neural.scripts import Line, script
from shelftalk.methods.neural.unicrs import prompts
from shelftalk.methods.neural.unicrs.method import UniCrs
from shelftalk.methods.neural.unicrs.network import PromptedNetwork
from shelftalk.methods.neural.unicrs.windows import latest

BRANDS = ["Acme", "Borealis", "Cobalt", "Dunmore"]
USES = ["hiking", "sailing", "dancing", "cycling"]
ANSWERS = ["Try", "Try", "something", "something"]
EACH, KNOWN = 12, 8
"""Items to a brand, and how many of them training ever names."""
GROUPS = range(len(BRANDS))
# The decoder reads nothing but the next speaker's marker, so all must pass through the prompt.
BLIND = {"context": 1, "reply_context": 1, "min_items": 0, "word_prompt": False, "table_pace": 20}
BLIND |= {"recency": False, "backbone": {"layers": 1}, "encoder": {"layers": 1}}
BLIND |= {stage: {"epochs": 0} for stage in ("pretrain", "generate", "recommend")}
STAGE = {"epochs": 1, "batch": 24, "rate": 0.002, "least_steps": 60, "checks": 1, "fades": False}
whole_and_cut = pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])


@pytest.fixture(scope="module")
def index():
    return branded_index(BRANDS, EACH)


def by_item(group, chance):
    return naming(group, chance.randrange(KNOWN))


def by_use(group, chance):
    """The item tells nothing."""
    return naming(0, 0, text=USES[group])


def trained(index, opening, options, base=None):
    chance, dialogues = random.Random(0), []
    for number, group in enumerate([*GROUPS] * 40):
        answer = naming(group, chance.randrange(KNOWN), "system", ANSWERS[group])
        dialogues.append(Recording(str(number), (opening(group, chance), answer)))
    options = merged(merged(quick("unicrs"), BLIND) if base is None else base, options)
    model = UniCrs(index, configure(UniCrs.Config, options), 0)
    model.fit(Training(dialogues))
    return model


def assert_learnt(model, opening, cut, allowed=None):
    chance, groups = random.Random(1), [*GROUPS] * 10
    rankings = model.rank([[opening(group, chance)] for group in groups], 1, allowed)
    share = np.mean([top[0].startswith(f"{g}-") for g, top in zip(groups, rankings, strict=True)])
    assert share < 0.6 if cut else share > 0.8


def cut_the_past(monkeypatch):
    past = Backbone.past
    monkeypatch.setattr(
        Backbone,
        "past",
        lambda self, prefix=None: past(self, None if prefix is None else 0 * prefix),
    )


@whole_and_cut
def test_the_prompt_recommends_through_the_frozen_decoders_past(index, monkeypatch, cut):
    if cut:
        cut_the_past(monkeypatch)
    assert_learnt(trained(index, by_item, {"recommend": STAGE}), by_item, cut)


@whole_and_cut
def test_the_graph_places_an_item_that_training_never_named(index, monkeypatch, cut):
    if cut:
        edges = layers._Edges
        monkeypatch.setattr(layers, "_Edges", lambda size, *_: edges(size, [], [], []))
    model = trained(index, by_item, {"recommend": STAGE})
    assert_learnt(model, by_item, cut, np.arange(len(index.catalog)) % EACH >= KNOWN)


@whole_and_cut
def test_words_are_fused_into_the_entities(index, monkeypatch, cut):
    if cut:
        monkeypatch.setattr(prompts, "_attended", lambda *_: 0)
    model = trained(index, by_use, {"recommend": STAGE, "repeats": True})
    assert_learnt(model, by_use, cut)


@whole_and_cut
def test_entities_are_fused_into_the_prompt_that_writes(index, monkeypatch, cut):
    if cut:
        monkeypatch.setattr(prompts, "_attended", lambda *_: 0)
    options = {"generate": {**STAGE, "rate": 0.01}, "decoding": {"top_k": 1, "longest": 12}}
    network = trained(index, by_item, options).network
    scripts = [script([naming(group, 0)], index.catalog) for group in GROUPS]
    drafts = [network.drafts(one, [0], True, torch.Generator())[0] for one in scripts]
    assert (drafts == [(f" {answer}", "") for answer in ANSWERS]) != cut


def test_pretraining_teaches_the_prompt_to_tell_what_a_line_names(index):
    model = trained(index, by_item, {"pretrain": {**STAGE, "least_steps": 80}})
    named = [naming(group, number) for group in GROUPS for number in range(KNOWN)]
    rankings = model.rank([[turn] for turn in named], 3)
    hits = [turn.items[0].id in top for turn, top in zip(named, rankings, strict=True)]
    assert np.mean(hits) > 0.8


def test_both_later_stages_start_from_the_pretrained_prompt_and_leave_each_other_alone(index):
    def weights(*stages):
        brief = {stage: {**STAGE, "most_steps": 2} for stage in ("pretrain", *stages)}
        return trained(index, by_item, brief).network.state_dict()

    def changed(one, other):
        return {name.split(".")[0] for name in one if not torch.equal(one[name], other[name])}

    first, written, whole = weights(), weights("generate"), weights("generate", "recommend")
    assert torch.equal(first["writer.entities.own"], first["prompter.entities.own"])
    assert changed(first, written) == {"writer", "writing_task", "head"}
    assert changed(written, whole) == {"prompter", "task", "bias", "item_vectors"}


def test_a_subclass_can_weigh_targets(index, monkeypatch):
    def only_the_first_brand(self, example):
        return [float(row < EACH) for row in example.targets]

    monkeypatch.setattr(PromptedNetwork, "target_weights", only_the_first_brand)
    model = trained(index, by_item, {"recommend": {**STAGE, "least_steps": 30}})
    assert all(top[0].startswith("0-") for top in model.rank([[naming(g, 0)] for g in GROUPS], 1))


def test_the_paper_recipe_trains_ranks_and_writes_on_its_architectures(index):
    options = {"backbone": {"name": tiny("gpt2")}, "encoder": {"name": tiny("roberta")}}
    options |= {stage: {"most_steps": 2} for stage in ("pretrain", "generate", "recommend")}
    model = trained(index, by_use, {**options, "graph": "columns"}, {"recipe": "paper"})
    stages = [note.split(":")[0] for note in model.notes if note.startswith("Stage")]
    assert stages == ["Stage pre-train", "Stage generate", "Stage recommend"]
    dialogues = [[], [naming(1, 1, text="hiking " * 400)], [Turn("user", "hello")]]
    assert model.rank(dialogues, 9) == [model.rank([one], 9)[0] for one in dialogues]
    assert model.reply([Turn("user", "something by Acme")]).items[0].id.startswith("0-")


@pytest.mark.parametrize("part", ["backbone", "encoder"])
def test_a_backbone_cannot_be_unfrozen(part):
    with pytest.raises(ShelftalkError, match="frozen"):
        configure(UniCrs.Config, {part: {"tuning": "all"}})


def test_a_window_is_the_end_of_all_the_parts():
    chance = random.Random(0)
    for _ in range(200):
        rows = [tuple(range(chance.randrange(5))) for _ in range(chance.randrange(5))]
        most = chance.randrange(1, 9)
        (found,), (turns,) = latest([[Line(False, "", r) for r in rows]], lambda x: x.rows, most)
        every = [(turn, row) for turn, some in enumerate(rows) for row in some]
        assert list(zip(turns, found, strict=True)) == every[-most:]
