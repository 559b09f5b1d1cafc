"""KGSF's recommender: KBRD's entities, a GCN over words, their alignment, and a gate."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.layers import GCN
from shelftalk.methods.neural.graphs.linking import own_words
from shelftalk.methods.neural.graphs.mentions import MentionFinder, MentionPool
from shelftalk.methods.neural.graphs.words import WordGraph
from shelftalk.methods.neural.kbrd.network import Case, Context, KbrdNetwork
from shelftalk.methods.neural.kgsf.config import KgsfConfig
from shelftalk.methods.neural.network import Stage


class KgsfNetwork(KbrdNetwork):
    _config: KgsfConfig

    def __init__(self, graph: KnowledgeGraph, words: WordGraph, config: KgsfConfig) -> None:
        super().__init__(graph, config)
        size = config.size
        finder = MentionFinder(lambda line: words.nodes(own_words(line)), config.context_words)
        self._finders.append(finder)
        self.word_features = nn.Parameter(torch.randn(words.size, size) / size**0.5)
        self.words = GCN(words, size, size)
        self.word_pool = MentionPool(size, recency=config.recency, dropout=config.dropout)
        self.gate = nn.Sequential(nn.Linear(2 * size, size), nn.Linear(size, 1), nn.Sigmoid())
        self.aligner = nn.Linear(size, size)
        self.aligner_bias = nn.Parameter(torch.zeros(graph.size))

    def _first_stages(self, cases: Sequence[Case]) -> Sequence[Stage[Any]]:
        def loss(batch: Sequence[Case]) -> Tensor:
            contexts = [case.context for case in batch]
            return self._misalignment(self._said(contexts), self.entities(), contexts)

        return [Stage("align", self._config.align, cases, loss)]

    def _users(self, contexts: Sequence[Context], entities: Tensor) -> Tensor:
        return self._fused(super()._users(contexts, entities), self._said(contexts))

    def _loss(self, cases: Sequence[Case]) -> Tensor:
        contexts = [case.context for case in cases]
        entities, said = self.entities(), self._said(contexts)
        users = self._fused(super()._users(contexts, entities), said)
        misalignment = self._misalignment(said, entities, contexts)
        return self._target_loss(users, entities, cases) + self._config.alignment * misalignment

    def _said(self, contexts: Sequence[Context]) -> Tensor:
        vectors = partial(self.words, self.word_features)
        said: Tensor = self.word_pool(vectors, [context[1] for context in contexts])
        return said

    def _fused(self, named: Tensor, said: Tensor) -> Tensor:
        share: Tensor = self.gate(torch.cat([named, said], dim=1))
        return share * named + (1 - share) * said

    def _misalignment(self, said: Tensor, entities: Tensor, contexts: Sequence[Context]) -> Tensor:
        """The squared error of telling from the words which entities were named, per mention."""
        lines = [line for line, context in enumerate(contexts) for _ in context[0].nodes]
        named = [node for context in contexts for node in context[0].nodes]
        # The square is multiplied out, which spares a score for each dialogue and entity.
        with torch.autocast(self.device.type, enabled=False):
            queries = nn.functional.pad(self.aligner(said.to(entities.dtype)), (0, 1), value=1)
            keys = torch.cat([entities, self.aligner_bias[:, None]], dim=1)
            squares = ((queries.T @ queries) * (keys.T @ keys)).sum()
            hits = (queries[lines] * keys[named]).sum()
        return (squares - 2 * hits + len(named)) / max(1, len(named))
