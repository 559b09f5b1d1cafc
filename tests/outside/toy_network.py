"""The smallest trained model: it has two stages and a backbone, and says what it is told to."""

from typing import ClassVar

import torch
from torch import nn

from shelftalk.methods.neural.backbones import Backbone, BackboneConfig
from shelftalk.methods.neural.batching import padded, target_loss
from shelftalk.methods.neural.config import Schedule
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.scripts import examples
from shelftalk.methods.neural.speaking import (
    MARKERS,
    NeuralSpeaker,
    SpeakerConfig,
    SpeakerMaterials,
    SpeakingNetwork,
    plain_words,
)
from shelftalk.methods.neural.training.judges import by_recall

_STAGE = {"epochs": 2, "batch": 64, "rate": 0.05, "warm_up": 0.2, "fades": True, "checks": 4}


class ToyConfig(SpeakerConfig):
    RECIPES: ClassVar = {
        "cpu": {"first": _STAGE, "second": _STAGE, "decoding": {}, "backbone": None},
        "paper": {
            "first": {**_STAGE, "epochs": 7, "batch": 5},
            "second": _STAGE,
            "decoding": {},
            "backbone": None,
        },
    }
    first: Schedule
    second: Schedule
    backbone: BackboneConfig | None


class ToyNetwork(SpeakingNetwork):
    said = (("Try", "."),)

    def __init__(self, items, config):
        super().__init__()
        self.config = config
        self.backbone = config.backbone and Backbone(config.backbone, ["decoder"], MARKERS)
        self.vectors, self.out = nn.Embedding(items, 16), nn.Linear(16, items)

    def stages(self, lessons):
        pieces, judge = examples(lessons.train), by_recall(self, lessons)
        yield Stage("first", self.config.first, pieces, self.loss, judge)
        yield Stage("second", self.config.second, pieces, self.loss, judge, [self.out.bias])

    def loss(self, batch):
        scores = self.scores([one.context for one in batch])
        return target_loss(scores, [one.targets for one in batch])

    def scores(self, scripts):
        named = [[row for line in script for row in line.rows] for script in scripts]
        rows, real = padded(named, self.device)
        user = (self.vectors(rows) * real[..., None]).sum(1)
        return self.out(torch.dropout(user, 0.2, self.training))

    def drafts(self, script, rows, must_recommend, chance):
        return list(self.said)


class Toy(NeuralSpeaker):
    name, Config, Materials = "toy", ToyConfig, SpeakerMaterials

    def _gather(self, lessons, training):
        return SpeakerMaterials(words=[*plain_words(lessons.train), "what", "else"], tokens=[])

    def _build(self, materials):
        return ToyNetwork(len(self._catalog), self._config)
