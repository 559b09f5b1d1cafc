"""Graph convolutions that are computed only for the nodes asked for, and attention pooling.

A layer's edges are not among its saved weights: it is made again from the saved graph.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.words import WordGraph


class _Rows(NamedTuple):
    """Some rows of a sparse matrix of edges."""

    edges: Tensor
    sources: Tensor
    offsets: Tensor

    def times(self, weights: Tensor, table: Tensor) -> Tensor:
        """The product with a dense matrix, given a weight for each edge."""
        return functional.embedding_bag(
            self.sources, table, self.offsets, mode="sum", per_sample_weights=weights
        )


class _Edges(nn.Module):
    """Every edge in both directions and a loop on every node, sorted by where they arrive."""

    starts: Tensor
    sources: Tensor
    kinds: Tensor
    peers: Tensor
    """For each edge, how many of its kind arrive at the same node."""

    def __init__(self, size: int, heads: list[int], kinds: list[int], tails: list[int]) -> None:
        super().__init__()
        head, kind, tail = (torch.tensor(some, dtype=torch.long) for some in (heads, kinds, tails))
        loops, loop_kind = torch.arange(size), max(kinds, default=-1) + 1
        self.size, self.kind_count = size, loop_kind + 1
        targets, order = torch.cat([head, tail, loops]).sort(stable=True)
        kind = torch.cat([kind, kind, torch.full_like(loops, loop_kind)])[order]
        groups = targets * self.kind_count + kind
        buffers = {
            "starts": torch.searchsorted(targets, torch.arange(size + 1)),
            "sources": torch.cat([tail, head, loops])[order],
            "kinds": kind,
            "peers": torch.bincount(groups)[groups],
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    def or_all(self, nodes: Tensor | None) -> Tensor:
        return torch.arange(self.size, device=self.starts.device) if nodes is None else nodes

    def arriving(self, nodes: Tensor) -> _Rows:
        starts = self.starts[nodes]
        lengths = self.starts[nodes + 1] - starts
        offsets = lengths.cumsum(0) - lengths
        shifts = (starts - offsets).repeat_interleave(lengths)
        edges = torch.arange(len(shifts), device=nodes.device) + shifts
        return _Rows(edges, self.sources[edges], offsets)


class _Relational(nn.Module):
    """h_i = W_0 x_i + the sum over relations r of the mean of W_r x_j over i's neighbours + bias.

    Each W_r is a mixture of a few bases (Schlichtkrull et al., ESWC 2018).
    """

    def __init__(self, graph: KnowledgeGraph, size: int, bases: int) -> None:
        super().__init__()
        self.edges = _Edges(graph.size, graph.heads, graph.kinds, graph.tails)
        # Relations start alike. Were one opposed to the loop, its neighbours would start as
        # opposites, and training does not turn that round.
        noise = torch.rand(self.edges.kind_count, bases)
        self.mixtures = nn.Parameter((0.5 + noise) / bases**0.5)
        self.bias = nn.Parameter(torch.zeros(size))

    def _weights(self, rows: _Rows) -> tuple[Tensor, ...]:
        """For each basis, what it counts for on each edge."""
        mixed = self.mixtures.T.index_select(1, self.edges.kinds[rows.edges])
        return (mixed / self.edges.peers[rows.edges]).unbind()


class OneHotRGCN(_Relational):
    """An R-GCN layer on one-hot inputs, where each basis is a table with a row for each entity."""

    def __init__(self, graph: KnowledgeGraph, size: int, bases: int, spread: float = 0.02) -> None:
        super().__init__(graph, size, bases)
        self.root = nn.Parameter(spread * torch.randn(graph.size, size))
        tables = (spread * torch.randn(graph.size, size) for _ in range(bases))
        self.bases = nn.ParameterList(tables)

    def forward(self, nodes: Tensor | None = None) -> Tensor:
        """A vector for each of a list of nodes, or for all."""
        nodes = self.edges.or_all(nodes)
        rows = self.edges.arriving(nodes)
        messages = map(rows.times, self._weights(rows), self.bases)
        return sum(messages, self.root.index_select(0, nodes) + self.bias)


class RGCN(_Relational):
    """An R-GCN layer on feature vectors."""

    def __init__(self, graph: KnowledgeGraph, inputs: int, size: int, bases: int) -> None:
        super().__init__(graph, size, bases)
        self.root = nn.Linear(inputs, size, bias=False)
        self.bases = nn.Linear(bases * inputs, size, bias=False)

    def forward(self, features: Tensor, nodes: Tensor | None = None) -> Tensor:
        """`features` has a row for every entity. The result has one for each of `nodes`."""
        nodes = self.edges.or_all(nodes)
        rows = self.edges.arriving(nodes)
        # Summing before projecting costs a product for each node, and not for each edge.
        sums = torch.cat([rows.times(weights, features) for weights in self._weights(rows)], dim=1)
        vectors: Tensor = self.root(features.index_select(0, nodes)) + self.bases(sums)
        return vectors + self.bias


class GCN(nn.Module):
    """A graph convolution with loops and symmetric scaling (Kipf and Welling, ICLR 2017)."""

    def __init__(self, graph: WordGraph, inputs: int, size: int) -> None:
        super().__init__()
        self.edges = _Edges(graph.size, graph.heads, [0] * len(graph.heads), graph.tails)
        self.linear = nn.Linear(inputs, size)

    def forward(self, features: Tensor, nodes: Tensor | None = None) -> Tensor:
        """`features` has a row for every word. The result has one for each of `nodes`."""
        nodes = self.edges.or_all(nodes)
        rows = self.edges.arriving(nodes)
        scales = self.edges.starts.diff().to(features.dtype).rsqrt()
        sums = rows.times(scales[rows.sources], features)
        vectors: Tensor = self.linear(scales[nodes, None] * sums)
        return vectors


class AttentionPool(nn.Module):
    """For rows H, softmax(tanh(H A) b)' H. It is zero where there are no rows."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(size, size, bias=False), nn.Tanh(), nn.Linear(size, 1, bias=False)
        )

    def forward(
        self, vectors: Tensor, places: Tensor, mask: Tensor, leanings: Tensor | None = None
    ) -> Tensor:
        """Pools `vectors[places]` where `mask` holds; both are (batch, length).

        A vector is scored once, however many sets it is in. `leanings` are added to the scores.
        """
        if not len(vectors) or not places.numel():
            return vectors.new_zeros(len(places), vectors.shape[1])
        scores = functional.embedding(places, self.score(vectors)).squeeze(-1)
        scores = scores if leanings is None else scores + leanings
        shares = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1)
        lengths = mask.sum(dim=1)
        offsets = lengths.cumsum(0) - lengths
        return functional.embedding_bag(
            places[mask], vectors, offsets, mode="sum", per_sample_weights=shares[mask]
        )
