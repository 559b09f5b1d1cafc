"""The vector and the bias of every item."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.batching import padded


class ItemExtras(nn.Module):
    """What learns about every item at every step, while only a few are encoded afresh.

    An item that no training dialogue named has neither a part of its own nor a bias.
    """

    named: Tensor
    _words: Tensor
    _shares: Tensor

    def __init__(self, texts: Sequence[Sequence[int]], width: int) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(len(texts), width))
        self.bias = nn.Parameter(torch.zeros(len(texts)))
        self.encoded_weight = nn.Parameter(torch.tensor(0.3))
        self.register_buffer("named", torch.zeros(len(texts), dtype=torch.bool))
        tokens, real = padded(texts, torch.device("cpu"))
        self.register_buffer("_words", tokens, persistent=False)
        shares = real / real.sum(1, keepdim=True).clamp(min=1).sqrt()
        self.register_buffer("_shares", shares, persistent=False)

    def count(self, rows: Tensor) -> None:
        """Start from how often each item is among `rows`."""
        counts = rows.bincount(minlength=len(self.bias))
        self.named.copy_(counts > 0)
        self.bias.detach().copy_(counts.log1p())

    def forward(self, encoded: Tensor, word_vectors: Tensor) -> Tensor:
        words = functional.embedding_bag(
            self._words, word_vectors, mode="sum", per_sample_weights=self._shares
        )
        own = self.own * self.named[:, None]
        return functional.normalize(self.encoded_weight * encoded + words + own, dim=-1)

    def biases(self) -> Tensor:
        return self.bias * self.named
