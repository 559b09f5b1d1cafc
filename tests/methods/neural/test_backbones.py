import shutil

import pytest
import torch
from tiny_neural import tiny

from shelftalk import ShelftalkError
from shelftalk.methods.neural.backbones import Backbone, BackboneConfig
from shelftalk.methods.neural.batching import padded

DECODERS = ["gpt2", "gpt_neox", "llama", "mistral"]
ENCODERS = ["bert", "roberta", "distilbert"]
CPU = torch.device("cpu")


def backbone(architecture, **options):
    config = BackboneConfig(name=tiny(architecture), **options)
    return Backbone(config, ["encoder", "decoder", "encoder-decoder"], ["slot"]).double().eval()


def states(model, lists, left=False, **given):
    tokens, real = padded(lists, CPU, left=left)
    return model(model.embed(tokens), real, **given)


@pytest.mark.parametrize("architecture", DECODERS + ENCODERS)
def test_states_are_the_librarys_own_whatever_the_padding(architecture):
    model, short = backbone(architecture), [5, 6, 7]
    expected = model.model.base_model(torch.tensor([short])).last_hidden_state[0]
    assert torch.allclose(states(model, [short, [9] * 6])[0, :3], expected)
    assert torch.allclose(states(model, [short, [9] * 6, []], left=True)[0, 3:], expected)


@pytest.mark.parametrize("architecture", DECODERS)
def test_a_decoder_sees_later_tokens_only_when_told_to(architecture):
    model, pair = backbone(architecture), [[5, 6, 7], [5, 6, 8]]
    assert torch.equal(*states(model, pair)[:, 0])
    everything = torch.ones(1, 3, 3, dtype=torch.bool)
    assert not torch.allclose(*states(model, pair, visible=everything)[:, 0])


@pytest.mark.parametrize("architecture", DECODERS)
def test_going_on_from_a_past_equals_reading_it_all(architecture):
    model = backbone(architecture)
    past = model.past()
    states(model, [[5, 6]], past=past)
    prefix = torch.stack([torch.stack([layer.keys, layer.values]) for layer in past.layers])
    assert (prefix.shape[0], prefix.shape[3], prefix.shape[5]) == (model.depth, *model.memory_shape)
    real, vector = torch.ones(1, 3, dtype=torch.bool), model.embed(torch.tensor([[7]]))
    last = model(vector, real, past=model.past(prefix))
    assert torch.allclose(last[0, 0], states(model, [[5, 6, 7]])[0, 2])


@pytest.mark.parametrize("architecture", ["gpt2", "mistral", "distilbert", "bart", "t5"])
def test_what_learns_follows_the_tuning(architecture):
    def learning(tuning):
        model = backbone(architecture, tuning=tuning, layers=1)
        assert model.depth == 1
        return {name for name, one in model.named_parameters() if one.requires_grad}

    assert learning("frozen") == {"marker_vectors"}
    adapters = learning("lora") - {"marker_vectors"}
    assert adapters and all("lora_" in name for name in adapters)
    assert len(learning("all")) > 10


def test_text_never_becomes_a_special_token():
    model = backbone("gpt2")
    tokens = model.encode("a </s> slot")
    assert not {2, model.marker["slot"]} & set(tokens)
    assert model.decode([*tokens, model.marker["slot"]]) == "a </s> slot"


def test_a_backbone_of_the_wrong_kind_is_refused():
    with pytest.raises(ShelftalkError, match="like GPT-2"):
        Backbone(BackboneConfig(name=tiny("bert")), ["decoder"])


@pytest.mark.parametrize("lost", ["model.safetensors", "config.json", "tokenizer.json"])
def test_an_incomplete_backbone_is_named(lost, tmp_path):
    folder = shutil.copytree(tiny("gpt2"), tmp_path / "backbone")
    (folder / lost).unlink()
    with pytest.raises(ShelftalkError, match=f"Cannot load the backbone {folder}"):
        Backbone(BackboneConfig(name=str(folder)), ["decoder"])
