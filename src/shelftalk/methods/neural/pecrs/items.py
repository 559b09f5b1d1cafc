"""PECRS's items, read by the decoder that also reads the dialogue."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from shelftalk.catalog import Catalog
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.items import ItemEncoder, Reading
from shelftalk.methods.neural.pecrs.config import PecrsConfig


class DecoderItems(ItemEncoder):
    _config: PecrsConfig

    def __init__(
        self, catalog: Catalog, named: Mapping[int, int], decoder: Backbone, config: PecrsConfig
    ) -> None:
        super().__init__(catalog, named, config)
        # In a tuple, so that its weights are listed once, by the network.
        self._decoder = (decoder,)
        runs, width = math.ceil(config.item_tokens / config.pooled_run), decoder.width
        self.log_weights = nn.Parameter(torch.zeros(runs))
        self.mlp = nn.Sequential(
            nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, width)
        )
        self.projection = nn.Linear(width, config.item_size)

    @torch.no_grad()
    def read(self, rows: Tensor) -> Reading:
        return self._read_by(self._decoder[0], rows, self._config.pooled_run)

    def project(self, reading: Reading) -> tuple[Tensor, Tensor]:
        weights = nn.functional.normalize(reading.sizes * self.log_weights.exp(), p=1)
        pooled = (weights[:, None] @ reading.states)[:, 0]
        vectors = self.projection(pooled + self.mlp(pooled))
        return vectors, vectors
