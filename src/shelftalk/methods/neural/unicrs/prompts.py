"""The prompt network, which is all that learns: entities and words, each fused with the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.layers import RGCN
from shelftalk.methods.neural.scripts import Script
from shelftalk.methods.neural.unicrs.config import PromptConfig
from shelftalk.methods.neural.unicrs.prefix import Prefix, Residual
from shelftalk.methods.neural.unicrs.words import Words

_SPREAD = 0.05
_AGES = 8


class Prompt(NamedTuple):
    vectors: Tensor
    """Batch × length × the decoder's width."""
    real: Tensor


@dataclass(frozen=True)
class Reading:
    """A batch of scripts. Entities and words are padded on the right."""

    scripts: Sequence[Script]
    entities: list[list[int]]
    """The latest of each script, oldest first. One that is named again is listed again."""
    turns: list[list[int]]
    """The line of each of them."""
    words: Words


class Entities(nn.Module):
    def __init__(self, graph: KnowledgeGraph, config: PromptConfig, width: int) -> None:
        super().__init__()
        size = config.entity_size
        self.own = nn.Parameter(_SPREAD * torch.randn(graph.size, size))
        self.layer = RGCN(graph, size, size, config.bases)
        self.projection = nn.Sequential(Residual(size), nn.Linear(size, width))

    def forward(self, nodes: Tensor) -> Tensor:
        """A vector for each of `nodes`, which may have any shape."""
        distinct, places = torch.unique(nodes, return_inverse=True)
        return nn.functional.embedding(places, self.distinct(distinct))

    def distinct(self, nodes: Tensor) -> Tensor:
        vectors: Tensor = self.projection(
            self.layer(self.own, nodes) + self.own.index_select(0, nodes)
        )
        return vectors


class Task(nn.Module):
    """The learnt vectors in front of a prompt, which say what it is for."""

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(count, width))
        self.residual = Residual(width)

    def forward(self, batch: int) -> Prompt:
        vectors = self.residual(self.vectors).expand(batch, -1, -1)
        return Prompt(vectors, vectors.new_ones(vectors.shape[:2], dtype=torch.bool))


class Prompter(nn.Module):
    def __init__(
        self, graph: KnowledgeGraph, config: PromptConfig, decoder: Backbone, word_width: int
    ) -> None:
        super().__init__()
        width = decoder.width
        self.entities = Entities(graph, config, width)
        to_decoder = nn.Linear(word_width, width)
        self.words = nn.Sequential(Residual(word_width), to_decoder)
        self.affinity = nn.Linear(width, width, bias=False)
        self.ages = nn.Parameter(torch.zeros(2 * _AGES, width)) if config.recency else None
        self.prefix = Prefix(decoder, config.calibrated)
        if config.calibrated:
            # The encoder's states and the layers' biases would drown a new table's small vectors.
            nn.init.normal_(to_decoder.weight, std=_SPREAD / word_width**0.5)
            for layer in self.modules():
                if isinstance(layer, nn.Linear) and layer.bias is not None:
                    nn.init.zeros_(layer.bias)

    def forward(self, reading: Reading) -> tuple[Prompt, Prompt]:
        """The entities, each with the words that it attends to, and the words likewise."""
        nodes, named = padded(reading.entities, self.entities.own.device)
        entities, said = self.entities(nodes), reading.words.real
        words = self.words(reading.words.states)
        affinity = self.affinity(words) @ entities.mT / entities.shape[-1]
        fused_entities = entities + _attended(affinity.mT, words, said)
        fused_words = words + _attended(affinity, entities, named)
        return (
            Prompt(self._dated(fused_entities, reading.scripts, reading.turns), named),
            Prompt(self._dated(fused_words, reading.scripts, reading.words.turns), said),
        )

    def _dated(self, vectors: Tensor, scripts: Sequence[Script], turns: list[list[int]]) -> Tensor:
        if self.ages is None:
            return vectors
        codes = [
            [2 * (min(len(script) - turn, _AGES) - 1) + script[turn].by_system for turn in some]
            for script, some in zip(scripts, turns, strict=True)
        ]
        return vectors + nn.functional.embedding(padded(codes, vectors.device)[0], self.ages)


def _attended(affinity: Tensor, others: Tensor, real: Tensor) -> Tensor:
    """It is zero where there are no others."""
    shares = affinity.masked_fill(~real[:, None], torch.finfo(affinity.dtype).min).softmax(-1)
    return (shares * real[:, None]) @ others


def joined(prompts: Sequence[Prompt]) -> Prompt:
    vectors, real = zip(*prompts, strict=True)
    return Prompt(torch.cat(vectors, 1), torch.cat(real, 1))
