"""Each defining part of BARCOR learns a planted pattern that is lost when it is cut out."""

import random

import numpy as np
import pytest
import torch
from branded import branded_index, naming
from tiny_neural import quick, tiny

from shelftalk import ShelftalkError
from shelftalk.app.config import configure
from shelftalk.dialogue import Action, Recording, Training, Turn
from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.backbones.encoder_decoder import (
    Encoded,
    EncoderDecoder,
    _main_components,
)
from shelftalk.methods.neural.barcor.method import Barcor
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.graphs import layers
from shelftalk.methods.neural.scripts import script

BRANDS = ["Acme", "Borealis", "Cobalt", "Dunmore"]
USES = ["hiking", "sailing", "dancing", "cycling"]
ANSWERS = ["Take", "Wear", "Consider", "Perhaps"]
EACH, KNOWN, SOLD = 40, 30, 8
"""Items to a brand, those that users name in training (too many to memorise), and those offered."""
GROUPS = range(len(BRANDS))
BRIEF = {
    "min_items": 0,
    "context": 12,
    "most_replies": None,
    "decoding": {"top_k": 1, "longest": 12},
    "joint": {"batch": 24, "rate": 0.01},
}
whole_and_cut = pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])
each_architecture = pytest.mark.parametrize("architecture", ["bart", "t5"])


@pytest.fixture(scope="module")
def index():
    return branded_index(BRANDS, EACH)


def answered(opening):
    chance = random.Random(0)
    return [
        (opening(group, chance), naming(group, chance.randrange(SOLD), "system", ANSWERS[group]))
        for group in [*GROUPS] * 30
    ]


def by_use(group, chance=None):
    return Turn("user", USES[group])


def trained(index, dialogues, options=(), base=None, seed=0):
    options = merged(base or merged(quick("barcor"), BRIEF), dict(options))
    model = Barcor(index, configure(Barcor.Config, options), seed)
    model.fit(Training([Recording(str(n), turns) for n, turns in enumerate(dialogues)]))
    return model


def share_right(model, opening):
    chance, groups = random.Random(1), [*GROUPS] * 10
    rankings = model.rank([[opening(group, chance)] for group in groups], 1)
    return np.mean([top[0].startswith(f"{g}-") for g, top in zip(groups, rankings, strict=True)])


def draft(model, index, turn, must_recommend=False):
    lines = script([turn], index.catalog)
    return model.network.drafts(lines, [0], must_recommend, torch.Generator())[:1]


@each_architecture
@whole_and_cut
def test_one_encoder_serves_both_classifying_and_writing(index, monkeypatch, architecture, cut):
    if cut:
        read = EncoderDecoder.read
        monkeypatch.setattr(EncoderDecoder, "read", lambda self, x, real: read(self, 0 * x, real))
    model = trained(index, answered(by_use), {"backbone": {"name": tiny(architecture)}})
    drafts = [draft(model, index, by_use(group)) for group in GROUPS]
    assert (share_right(model, by_use) == 1) != cut
    assert (drafts == [[(f" {answer}", "")] for answer in ANSWERS]) != cut


@whole_and_cut
def test_the_graph_places_an_item_that_training_never_named(index, monkeypatch, cut):
    if cut:
        edges = layers._Edges
        monkeypatch.setattr(layers, "_Edges", lambda size, *_: edges(size, [], [], []))
    dialogues = answered(lambda group, chance: naming(group, chance.randrange(KNOWN)))
    # So small a model sometimes stalls, and for which seed depends on the processor's rounding.
    shares = [
        share_right(model, lambda group, chance: naming(group, chance.randrange(KNOWN, EACH)))
        for model in (trained(index, dialogues, seed=seed) for seed in range(3))
    ]
    assert max(shares) < 0.7 if cut else np.median(shares) > 0.9


def test_it_learns_when_to_ask_and_can_be_made_to_offer(index):
    hello = Turn("user", "hello")
    model = trained(index, [*answered(by_use), *[(hello, Turn("system", "What for?"))] * 40])
    asked, offered = model.reply([hello]), model.reply([by_use(1)])
    assert (asked.action, asked.text) == (Action.ASK, "What for?")
    assert offered.text.startswith(f"Wear {offered.items[0].title}")
    (forced,) = draft(model, index, hello, must_recommend=True)
    assert len(forced) == 2


@each_architecture
@pytest.mark.parametrize("recipe", ["cpu", "paper"])
def test_a_recipe_ranks_alike_in_batches_and_after_loading(index, tmp_path, architecture, recipe):
    options = {"backbone": {"name": tiny(architecture)}, "graph": "columns"}
    options |= {"joint": {"most_steps": 2}, "decoding": {"longest": 4}}
    options |= {"width": 32} if recipe == "cpu" else {}
    model = trained(index, answered(by_use), options, {"recipe": recipe})
    dialogues = [[], [naming(1, 1, text="hiking " * 400)], [by_use(0), naming(2, 2, "system")]]
    rankings = model.rank(dialogues, 20)
    assert rankings == [model.rank([one], 20)[0] for one in dialogues]
    assert model.reply([Turn("user", "something by Acme")]).items[0].id.startswith("0-")
    model.save(tmp_path)
    loaded = Barcor(index, model._config, 1)
    loaded.load(tmp_path)
    assert loaded.rank(dialogues, 20) == rankings


def test_adapters_can_stand_in_for_full_tuning(index):
    options = {"width": None, "backbone": {"tuning": "lora"}, "joint": {"most_steps": 3}}
    weights = trained(index, answered(by_use), options).network.state_dict()
    assert any(weight.any() for name, weight in weights.items() if "lora_B" in name)


@each_architecture
def test_the_decoder_sees_neither_padding_nor_what_follows(architecture):
    backbone = EncoderDecoder(BackboneConfig(name=tiny(architecture)), [], None).eval()
    tokens, real = torch.tensor([[5, 6, 7, 8]]), torch.tensor([[True, True, False, False]])
    with torch.no_grad():
        padded = backbone.read(backbone.embed(tokens), real)
        bare = backbone.read(backbone.embed(tokens[:, :2]), real[:, :2])
        states = backbone.follow(padded, tokens)[:, :2]
        assert torch.allclose(states, backbone.follow(bare, tokens[:, :2]), atol=1e-5)
        other = backbone.follow(Encoded(-bare.states, bare.real), tokens[:, :2])
        assert not torch.allclose(states, other, atol=1e-5)


def test_narrow_word_vectors_keep_their_neighbours():
    chance = torch.Generator().manual_seed(0)
    centres = torch.randn(6, 64, generator=chance).repeat_interleave(10, 0)
    narrow = _main_components(centres + 0.5 * torch.randn(60, 64, generator=chance), 8)
    nearest = (narrow @ narrow.T).topk(10).indices
    assert (nearest // 10 == torch.arange(60)[:, None] // 10).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 64}, "only 32 wide"),
        ({"width": 40}, "multiple of 32"),
        ({"backbone": {"tuning": "frozen"}}, "width=null"),
    ],
)
def test_a_width_that_cannot_be_built_is_refused(index, options, message):
    with pytest.raises(ShelftalkError, match=message):
        trained(index, answered(by_use), options)
