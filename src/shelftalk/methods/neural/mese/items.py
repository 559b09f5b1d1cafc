"""MESE's two item encoders: one for retrieval and one for reranking."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from shelftalk.catalog import Catalog
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.items import ItemEncoder, Reading
from shelftalk.methods.neural.mese.config import MeseConfig


class TwoEncoders(ItemEncoder):
    def __init__(self, catalog: Catalog, named: Mapping[int, int], config: MeseConfig) -> None:
        super().__init__(catalog, named, config)
        # Frozen copies would read alike.
        copies = 1 if config.encoder.tuning == "frozen" else 2
        self._encoders = [Backbone(config.encoder, ["encoder"]) for _ in range(copies)]
        self.encoders = nn.ModuleList(self._encoders)
        self.for_retrieval = nn.Linear(self._encoders[0].width, config.item_size)
        self.for_reranking = nn.Linear(self._encoders[0].width, config.item_size)

    def read(self, rows: Tensor) -> Reading:
        """A part for each encoder: its mean over the whole text."""
        readings = [self._read_by(one, rows, self._config.item_tokens) for one in self._encoders]
        return Reading(*(torch.cat(parts, 1) for parts in zip(*readings, strict=True)))

    def project(self, reading: Reading) -> tuple[Tensor, Tensor]:
        return self.for_retrieval(reading.states[:, 0]), self.for_reranking(reading.states[:, -1])
