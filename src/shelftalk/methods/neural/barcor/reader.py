"""What the encoder is given: the entities named so far, and then the latest words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.backbones.encoder_decoder import EncoderDecoder
from shelftalk.methods.neural.barcor.config import BarcorConfig
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.linking import Linker
from shelftalk.methods.neural.graphs.mentions import MOMENTS, MentionFinder, Mentions
from shelftalk.methods.neural.scripts import Line, Script
from shelftalk.methods.neural.speaking import SYSTEM, USER, as_template, spelled
from shelftalk.methods.neural.unicrs.windows import latest

_REMEMBERED_LINES = 1 << 12


class Context(NamedTuple):
    mentions: Mentions
    tokens: list[int]
    """The last is the marker of who speaks next."""

    @property
    def length(self) -> int:
        return len(self.mentions.nodes) + len(self.tokens)


class Reader(nn.Module):
    def __init__(
        self, backbone: EncoderDecoder, graph: KnowledgeGraph, config: BarcorConfig
    ) -> None:
        super().__init__()
        # In a tuple, so that its weights stay the network's alone.
        self._backbone: tuple[EncoderDecoder] = (backbone,)
        self._dropout = config.dropout
        self._most_entities = min(config.most_entities, backbone.longest // 2)
        self._most_tokens = min(config.context, backbone.longest - self._most_entities)
        self._find = MentionFinder(Linker(graph).entities, self._most_entities)
        self._tokens = lru_cache(_REMEMBERED_LINES)(self._line_tokens)
        if self._most_entities:
            self.widen = nn.Linear(config.entity_size, backbone.width, bias=False)
            nn.init.normal_(self.widen.weight, std=config.entity_size**-0.5)
            self.moments = nn.Parameter(0.3 * torch.randn(MOMENTS, backbone.width))

    def context(self, script: Script, by_system: bool = True) -> Context:
        (tokens,), _ = latest([script], self._tokens, self._most_tokens - 1)
        return Context(self._find(script), [*tokens, self._speaker(by_system)])

    def forward(self, contexts: Sequence[Context], entities: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors, padded on the right, and which of them are real."""
        (backbone,), device = self._backbone, entities.device
        tokens, real = padded([context.tokens for context in contexts], device)
        if not self._most_entities:
            return backbone.embed(tokens), real
        nodes, named = padded([context.mentions.nodes for context in contexts], device)
        moments, _ = padded([context.mentions.moments for context in contexts], device)
        if self.training:
            named &= torch.rand(named.shape, device=device) >= self._dropout
        found = functional.embedding(nodes[named], entities)
        mentions = self.widen(functional.layer_norm(found, found.shape[-1:]))
        mentions = backbone.spread * (mentions + functional.embedding(moments[named], self.moments))
        # The words follow the entities with no gap, which would make positions depend on the batch.
        starts = named.sum(1, keepdim=True)
        ends = starts + real.sum(1, keepdim=True)
        places = torch.arange(int(ends.max()), device=device)
        words = backbone.embed(tokens[real])
        vectors = words.new_zeros(len(contexts), len(places), backbone.width)
        vectors[places < starts] = mentions.to(words.dtype)
        vectors[(places >= starts) & (places < ends)] = words
        return vectors, places < ends

    def _line_tokens(self, line: Line) -> list[int]:
        (backbone,) = self._backbone
        if not self._most_entities:
            return spelled(line, backbone)
        return [self._speaker(line.by_system), *as_template(line, backbone)[:-1]]

    def _speaker(self, by_system: bool) -> int:
        return self._backbone[0].marker[SYSTEM if by_system else USER]
