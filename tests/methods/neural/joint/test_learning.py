"""MESE and PECRS in a shop whose dialogues each keep to one kind of ware."""

import random
from functools import cache

import numpy as np
import pytest
import torch
from tiny_neural import quick, tiny

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Recording, Training, Turn
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.joint.objective import Step
from shelftalk.methods.neural.joint.reader import Reader
from shelftalk.methods.neural.scripts import script
from shelftalk.methods.registry import find_method
from shelftalk.retrieval import Index

KINDS = ("comedy", "drama", "horror", "action")
ROWS = np.arange(48)
IS_NEW = ROWS >= 36
"""No dialogue names these."""
CHANCE = 1 / len(KINDS)
GREETING = (Turn("user", "hello"), Turn("system", "What else?"))
OPTIONS = {"item_tokens": 12, "endings": True, "guarded": False, "decoding": {"top_k": 1}}
OPTIONS |= {"language_share": 1, "language_weight": 0.5, "table_pace": 1}
OPTIONS |= {"joint": {"least_steps": 90}}
RERANKING = {"shortlist": len(ROWS), "candidates": 12, "own_vectors": False, "language_weight": 0}
both = pytest.mark.parametrize("method", ["mese", "pecrs"])


@cache
def shop():
    wares = ({"id": f"w{n}", "title": f"Ware {n}", "genre": KINDS[n % len(KINDS)]} for n in ROWS)
    return open_catalog(list(wares))


def naming(speaker, text, row):
    return Turn(speaker, text.format(shop().titles[row]), items=(shop().ref(row),))


def opening(row):
    return [naming("user", "{}", row)]


def train(method, options=None, *, offered_kind=None, **changes):
    chance = random.Random(0)
    recordings = [Recording(f"greeting {n}", GREETING) for n in range(16)]
    for number in range(120):
        kind = number % len(KINDS)
        loved, offered = chance.sample(ROWS[~IS_NEW][kind :: len(KINDS)].tolist(), 2)
        if offered_kind is not None:
            offered += offered_kind - kind
        offer = naming("system", "Try {}." if kind % 2 else "You like {}!", offered)
        recordings.append(Recording(str(number), (*opening(loved), offer)))
    usual = merged(quick(method), OPTIONS)
    config = find_method(method).Config(**merged(options or usual, changes))
    model = find_method(method)(Index(shop(), None), config, 0)
    model.fit(Training(dialogues=recordings))
    return model


trained = cache(train)


def share_of_the_right_kind(model, allowed=None, loved=ROWS[~IS_NEW]):
    rankings = model.rank([opening(int(row)) for row in loved], 3, allowed)
    found = np.array([[shop().row(item) for item in ranking] for ranking in rankings])
    return np.mean(found % len(KINDS) == loved[:, None] % len(KINDS))


def silence(monkeypatch, owner, name):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: 0 * original(*arguments))


@both
def test_an_item_that_no_dialogue_named_is_known_by_its_metadata(method, monkeypatch):
    assert share_of_the_right_kind(trained(method), allowed=IS_NEW) > 0.8
    assert share_of_the_right_kind(trained(method), loved=ROWS[IS_NEW]) > 0.8
    monkeypatch.setattr(Catalog, "prose", lambda catalog, row: "a ware")
    assert share_of_the_right_kind(train(method), allowed=IS_NEW) < 2 * CHANCE


@both
def test_a_new_item_of_the_right_kind_beats_known_ones_of_other_kinds(method):
    allowed = IS_NEW | (ROWS % len(KINDS) != 0)
    # Three of these thirty-nine are right.
    assert share_of_the_right_kind(trained(method), allowed, loved=ROWS[:36:4]) > 0.5


def test_retrieval_finds_the_pattern_by_itself(monkeypatch):
    model = trained("pecrs")
    silence(monkeypatch, Reader, "rerank")
    assert share_of_the_right_kind(model) > 0.9
    silence(monkeypatch, Reader, "queries")
    assert share_of_the_right_kind(model) < 2 * CHANCE


def test_the_reranker_finds_what_retrieval_cannot(monkeypatch):
    silence(monkeypatch, Reader, "queries")
    model = train("mese", **RERANKING, joint={"least_steps": 170, "rate": 0.005})
    assert share_of_the_right_kind(model) > 0.6
    silence(monkeypatch, Reader, "rerank")
    assert share_of_the_right_kind(model) < 2 * CHANCE


def test_the_published_reranker_learns_from_random_items(monkeypatch):
    silence(monkeypatch, Reader, "queries")
    model = train("mese", offered_kind=2, corrects=False, **RERANKING, joint={"least_steps": 25})
    assert share_of_the_right_kind(model, loved=ROWS[2::4]) > 0.8
    silence(monkeypatch, Reader, "rerank")
    assert share_of_the_right_kind(model, loved=ROWS[2::4]) < 2 * CHANCE


def drafts(model, dialogue, row):
    lines = script(dialogue, shop())
    with torch.no_grad():
        return model.network.drafts(lines, [row], False, torch.Generator().manual_seed(0))


@both
def test_it_learns_when_to_recommend_and_in_which_words(method):
    model = trained(method)
    greeting = model.reply(GREETING[:1])
    assert (greeting.action, greeting.text) == (Action.ASK, "What else?")
    assert drafts(model, opening(0), 4)[0] == (" You like", "!")
    assert drafts(model, opening(1), 5)[0] == (" Try", ".")
    reply = model.reply(opening(1))
    assert reply.text.startswith(f"Try {reply.items[0].title}")


def test_without_the_language_loss_it_has_no_words_of_its_own(monkeypatch):
    silence(monkeypatch, Step, "_language")
    assert (" Try", ".") not in drafts(train("pecrs"), opening(1), 5)


def changed_weights(model):
    learnt = model.network.reader.backbone.model.state_dict()
    fresh = model._decoder().model.state_dict()
    same = (name for name in fresh if torch.equal(fresh[name].to(learnt[name]), learnt[name]))
    return fresh.keys() - same


def test_pecrs_learns_in_its_adapters_and_leaves_the_backbone_alone(monkeypatch):
    model = trained("pecrs")
    assert all("lora" in name for name in changed_weights(model))
    assert drafts(model, opening(1), 5)[0] == (" Try", ".")
    for name, weights in model.network.named_parameters():
        if "lora_B" in name:
            monkeypatch.setattr(weights, "data", torch.zeros_like(weights))
    assert (" Try", ".") not in drafts(model, opening(1), 5)


def test_pecrs_can_train_every_weight_instead():
    model = train("pecrs", backbone={"tuning": "all"}, joint={"least_steps": 2})
    assert {"gpt_neox.embed_in.weight", "gpt_neox.final_layer_norm.bias"} < changed_weights(model)


def paper(method):
    options = {"recipe": "paper", "backbone": {"name": tiny("gpt2")}, "joint": {"most_steps": 3}}
    return options | ({"encoder": {"name": tiny("distilbert")}} if method == "mese" else {})


@both
def test_the_paper_recipe_trains_ranks_and_replies(method):
    model = train(method, paper(method))
    assert len(set(model.rank([opening(0)], 100)[0])) == len(ROWS)
    assert model.reply(opening(0)).text
    assert changed_weights(model)


def test_each_encoder_of_mese_learns_for_its_own_task():
    model = train(
        "mese", paper("mese"), rerank_weight=0, joint={"weight_decay": 0, "most_steps": 6}
    )
    pretrained = model._item_encoder(None, {0: 1}).encoders[0].model.state_dict()
    unchanged = [
        all(torch.equal(one.model.state_dict()[n].float().cpu(), w) for n, w in pretrained.items())
        for one in model.network.items.encoders
    ]
    assert unchanged == [False, True]


def test_an_encoder_that_learns_cannot_be_read_once():
    with pytest.raises(shelftalk.ShelftalkError, match="items_read_once=false"):
        shelftalk.load(method="mese", encoder=None, config={"encoder": {"tuning": "all"}})
