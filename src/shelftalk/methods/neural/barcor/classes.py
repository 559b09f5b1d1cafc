"""The classifier, whose classes are the entities of the knowledge graph."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.barcor.config import BarcorConfig
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.layers import OneHotRGCN


class _Table(nn.Module):
    def __init__(self, count: int, size: int) -> None:
        super().__init__()
        self.rows = nn.Parameter(0.02 * torch.randn(count, size))

    def forward(self) -> Tensor:
        return self.rows


class Classifier(nn.Module):
    def __init__(self, graph: KnowledgeGraph, width: int, config: BarcorConfig) -> None:
        super().__init__()
        size, bases = config.entity_size, config.bases
        self.entities = OneHotRGCN(graph, size, bases) if bases else _Table(graph.size, size)
        """Called, it gives the vector of every entity."""
        self.query = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(width, size), nn.Tanh())
        self.bias = nn.Parameter(torch.zeros(graph.size))

    def forward(self, states: Tensor, entities: Tensor) -> Tensor:
        """A score for each of `entities`, which may be only the first so many."""
        return functional.linear(self.query(states), entities, self.bias[: len(entities)])
