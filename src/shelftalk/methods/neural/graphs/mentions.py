"""The nodes that a dialogue has named so far, and their pooling into one vector."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.graphs.layers import AttentionPool
from shelftalk.methods.neural.scripts import Line, Script

_OLDEST = 15
MOMENTS = 2 * (_OLDEST + 1)
_LINES_REMEMBERED = 1 << 15


class Mentions(NamedTuple):
    """Each node once, the latest first."""

    nodes: list[int]
    moments: list[int]
    """For each node: twice the lines since it was last named, plus 1 if the system named it."""


class MentionFinder:
    def __init__(self, nodes_of: Callable[[Line], Sequence[int]], most: int) -> None:
        self._nodes_of, self._most = lru_cache(_LINES_REMEMBERED)(nodes_of), most

    def __call__(self, script: Script) -> Mentions:
        found: dict[int, int] = {}
        for age, line in enumerate(reversed(script)):
            moment = 2 * min(age, _OLDEST) + line.by_system
            for node in reversed(self._nodes_of(line)):
                found.setdefault(node, moment)
            if len(found) >= self._most:
                break
        return Mentions(list(islice(found, self._most)), list(islice(found.values(), self._most)))


class MentionPool(nn.Module):
    """Attention over mentions. With `recency`, it also learns whose and how old ones matter."""

    def __init__(self, size: int, *, recency: bool, dropout: float) -> None:
        super().__init__()
        self.attention, self._dropout = AttentionPool(size), dropout
        self.leanings = nn.Parameter(torch.zeros(MOMENTS)) if recency else None

    def forward(self, vectors: Callable[[Tensor], Tensor], batch: Sequence[Mentions]) -> Tensor:
        """`vectors` is asked once, for the distinct nodes of the batch."""
        device = next(self.parameters()).device
        nodes, mask = padded([mentions.nodes for mentions in batch], device)
        if self.training and self._dropout:
            mask &= torch.rand(mask.shape, device=device) >= self._dropout
        places = torch.zeros_like(nodes)
        distinct, places[mask] = torch.unique(nodes[mask], return_inverse=True)
        leanings = None
        if self.leanings is not None:
            moments, _ = padded([mentions.moments for mentions in batch], device)
            leanings = self.leanings.index_select(0, moments.flatten()).view_as(moments)
        pooled: Tensor = self.attention(vectors(distinct), places, mask, leanings)
        return pooled
