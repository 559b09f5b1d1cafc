"""KBRD's recommender: an R-GCN over the entities, and attention over those that were named."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.batching import target_loss
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.layers import OneHotRGCN
from shelftalk.methods.neural.graphs.linking import Linker
from shelftalk.methods.neural.graphs.mentions import MentionFinder, MentionPool, Mentions
from shelftalk.methods.neural.kbrd.config import KbrdConfig
from shelftalk.methods.neural.network import Network, Stage
from shelftalk.methods.neural.scripts import Lessons, Script, examples
from shelftalk.methods.neural.training.judges import by_recall

_MOST_ENTITIES = 64
# These few weights must travel much further than those of a table.
_LEANING_PACE = 5.0

Context = tuple[Mentions, ...]
"""What was named in each of a model's graphs, the entities first."""


class Case(NamedTuple):
    context: Context
    targets: tuple[int, ...]


class KbrdNetwork(Network):
    scoring_batch = 256
    entity_vectors: Tensor

    def __init__(self, graph: KnowledgeGraph, config: KbrdConfig) -> None:
        super().__init__()
        self._config, self._items = config, graph.items
        self._finders = [MentionFinder(Linker(graph).entities, _MOST_ENTITIES)]
        self.entities = OneHotRGCN(graph, config.size, config.bases)
        self.entity_pool = MentionPool(config.size, recency=config.recency, dropout=config.dropout)
        self.dropout = nn.Dropout(config.dropout)
        self.bias = nn.Parameter(torch.zeros(graph.size))
        self.register_buffer("entity_vectors", torch.zeros(graph.size, config.size))

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        found = examples(lessons.train, both_sides=self._config.both_sides)
        cases = [Case(self._context(example.context), example.targets) for example in found]
        if self._config.popularity:
            targets = torch.tensor([row for case in cases for row in case.targets])
            with torch.no_grad():
                self.bias.copy_((targets.bincount(minlength=len(self.bias)) + 0.5).log())
        yield from self._first_stages(cases)
        pools = (module for module in self.modules() if isinstance(module, MentionPool))
        paces = {pool.leanings: _LEANING_PACE for pool in pools if pool.leanings is not None}
        judge = by_recall(self, lessons)
        yield Stage("recommend", self._config.recommend, cases, self._loss, judge, paces=paces)

    def refresh(self) -> None:
        self.entity_vectors.copy_(self.entities())

    def scores(self, scripts: Sequence[Script]) -> Tensor:
        users = self._users([self._context(script) for script in scripts], self.entity_vectors)
        return self._match(users, self.entity_vectors, self._items)

    def _first_stages(self, cases: Sequence[Case]) -> Sequence[Stage[Any]]:
        return ()

    def _context(self, script: Script) -> Context:
        return tuple(find(script) for find in self._finders)

    def _users(self, contexts: Sequence[Context], entities: Tensor) -> Tensor:
        named = [context[0] for context in contexts]
        users: Tensor = self.entity_pool(partial(entities.index_select, 0), named)
        return users

    def _loss(self, cases: Sequence[Case]) -> Tensor:
        entities = self.entities()
        users = self._users([case.context for case in cases], entities)
        return self._target_loss(users, entities, cases)

    def _target_loss(self, users: Tensor, entities: Tensor, cases: Sequence[Case]) -> Tensor:
        rivals = self._items if self._config.against == "items" else len(entities)
        scores = self._match(self.dropout(users), entities, rivals)
        return target_loss(scores, [case.targets for case in cases])

    def _match(self, users: Tensor, entities: Tensor, count: int) -> Tensor:
        """Scores for the first `count` entities."""
        return torch.addmm(self.bias[:count], users, entities[:count].T)
