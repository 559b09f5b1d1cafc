"""From an item's metadata to the vectors that stand for it, so that it needs no history."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.catalog import Catalog
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.joint.config import JointConfig
from shelftalk.progress import progress

_ITEMS_READ_TOGETHER = 64
_MOST_CHARACTERS_A_TOKEN = 12
# Added to every count, so that an item that was never named keeps a chance.
_UNSEEN_COUNT = 0.5


class Reading(NamedTuple):
    states: Tensor
    """Items × parts × width: the mean state of each part of an item's text."""
    sizes: Tensor
    """Items × parts: the number of tokens."""


class ItemVectors(NamedTuple):
    retrieval: Tensor
    reranking: Tensor
    bias: Tensor


class ItemEncoder(nn.Module, ABC):
    """`named` counts, by row, the training dialogues that name an item."""

    named: Tensor
    """Those rows, in order."""
    _places: Tensor
    _priors: Tensor
    _retrieval: Tensor
    _reranking: Tensor
    _bias: Tensor

    def __init__(self, catalog: Catalog, named: Mapping[int, int], config: JointConfig) -> None:
        super().__init__()
        self._catalog, self._config = catalog, config
        self._kept: Reading | None = None
        rows = torch.tensor(sorted(named))
        # Place 0 is for all the items that were never named, and stays zero.
        places = torch.zeros(len(catalog), dtype=torch.long)
        places[rows] = torch.arange(len(rows)) + 1
        counts = torch.tensor([0, *(named[row] for row in rows.tolist())])
        self.register_buffer("named", rows, persistent=False)
        self.register_buffer("_places", places, persistent=False)
        self.register_buffer("_priors", (counts + _UNSEEN_COUNT).log(), persistent=False)
        owners = len(counts) if config.own_vectors else 1
        self.own_vectors = nn.Parameter(torch.zeros(owners, config.item_size))
        self.own_bias = nn.Parameter(torch.zeros(owners))
        self.register_buffer("_retrieval", torch.zeros(len(catalog), config.item_size))
        self.register_buffer("_reranking", torch.zeros(len(catalog), config.item_size))
        self.register_buffer("_bias", torch.zeros(len(catalog)))

    @abstractmethod
    def read(self, rows: Tensor) -> Reading:
        """The costly half, through a transformer."""

    @abstractmethod
    def project(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """The vectors for retrieval and for reranking."""

    def forward(self, rows: Tensor) -> ItemVectors:
        if self._kept is None:
            reading = self.read(rows)
        else:
            reading = Reading(*(part.index_select(0, rows) for part in self._kept))
        retrieval, reranking = self.project(reading)
        if not self._config.own_vectors:
            return ItemVectors(retrieval, reranking, retrieval.new_zeros(len(rows)))
        places = self._places[rows]
        has_own = (places > 0).to(self.own_bias.dtype)
        # An item must often do without its own vector, or the metadata would carry nothing.
        shown = nn.functional.dropout(has_own, self._config.dropout, self.training)
        own = self.own_vectors.index_select(0, places) * shown[:, None]
        bias = self._priors[places] + self.own_bias[places] * has_own
        return ItemVectors(retrieval + own, reranking + own, bias)

    @property
    def table(self) -> ItemVectors:
        """Of every row, as of the last `refresh`."""
        return ItemVectors(self._retrieval, self._reranking, self._bias)

    def refresh(self) -> None:
        for rows in self._all_rows():
            for stored, fresh in zip(self.table, self(rows), strict=True):
                stored[rows] = fresh

    @torch.no_grad()
    def keep_readings(self) -> None:
        states, sizes = map(torch.cat, zip(*map(self.read, self._all_rows()), strict=True))
        # A few large numbers, alike in all items, would drown those that tell them apart.
        filled = states[sizes > 0]
        spread = filled.std(0, correction=0).clamp(min=1e-4)
        self._kept = Reading((states - filled.mean(0)) / spread, sizes)

    def forget_readings(self) -> None:
        self._kept = None

    def _read_by(self, backbone: Backbone, rows: Tensor, part: int) -> Reading:
        """Each text in parts of so many tokens."""
        longest = self._config.item_tokens
        texts = (self._catalog.prose(row) for row in rows.tolist())
        cut = (f" {text[: longest * _MOST_CHARACTERS_A_TOKEN]}" for text in texts)
        tokens, real = padded([backbone.encode(text)[:longest] for text in cut], rows.device)
        states = backbone(backbone.embed(tokens), real)
        parts = torch.arange(math.ceil(longest / part), device=rows.device)
        places = torch.arange(tokens.shape[1], device=rows.device)
        within = ((places // part == parts[:, None]) & real[:, None]).to(states.dtype)
        sizes = within.sum(-1)
        return Reading(within @ states / sizes.clamp(min=1)[..., None], sizes)

    def _all_rows(self) -> Iterator[Tensor]:
        every = torch.arange(len(self._catalog), device=self.named.device)
        with progress("Reading the items", len(every)) as advance:
            for rows in torch.split(every, _ITEMS_READ_TOGETHER):
                yield rows
                advance(len(rows))
