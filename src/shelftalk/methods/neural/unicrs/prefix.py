"""From a prompt to the past keys and values of every layer of the frozen decoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.backbones import Backbone

_SAMPLE = " I am looking for something new. What do you like? Have you tried this one? Yes!"
# Multiples of the decoder's own spread: mild keys keep attention wide, and loud values are heard.
_KEY_SPREAD, _VALUE_SPREAD = 0.5, 4.0


class Residual(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(size, size // 2), nn.ReLU(), nn.Linear(size // 2, size)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        change: Tensor = self.layers(vectors)
        return vectors + change


class Prefix(nn.Module):
    """A decoder's own keys can share an offset that is worth tens or thousands in a logit.

    Keys near zero then get all the attention or none, and no gradient either way. If `calibrated`,
    they are centred on the decoder's own.
    """

    centres: Tensor
    spreads: Tensor

    def __init__(self, decoder: Backbone, calibrated: bool) -> None:
        super().__init__()
        self._shape, self._calibrated = (decoder.depth, 2, *decoder.memory_shape), calibrated
        self.residual = Residual(decoder.width)
        self.linear = nn.Linear(decoder.width, torch.Size(self._shape).numel())
        centres, spreads = _own_memory(decoder)
        self.register_buffer("centres", centres if calibrated else torch.zeros_like(centres))
        self.register_buffer("spreads", spreads if calibrated else torch.ones_like(spreads))

    def forward(self, vectors: Tensor, real: Tensor) -> Tensor:
        """Gives depth × 2 × batch × heads × tokens × head width."""
        hidden = self.residual(vectors[real])
        if self._calibrated:
            hidden = functional.layer_norm(hidden, hidden.shape[-1:])
        # Scaling the weights is cheaper than scaling every vector.
        weight = self.linear.weight * self.spreads[:, None]
        memory = functional.linear(hidden, weight, self.centres + self.spreads * self.linear.bias)
        whole = memory.new_zeros(*real.shape, memory.shape[-1]).index_put((real,), memory)
        return whole.view(*real.shape, *self._shape).permute(2, 3, 0, 4, 1, 5)


@torch.no_grad()
def _own_memory(decoder: Backbone) -> tuple[Tensor, Tensor]:
    """The mean and the spread of its keys and values on a few plain words."""
    tokens, past = torch.tensor([decoder.encode(_SAMPLE)]), decoder.past()
    decoder.eval()(decoder.embed(tokens), torch.ones_like(tokens, dtype=torch.bool), past=past)
    # The first token is where spare attention goes, and is like no other.
    memory = torch.stack([torch.cat([one.keys, one.values]) for one in past.layers])[..., 1:, :]
    factors = torch.tensor([_KEY_SPREAD, _VALUE_SPREAD])[:, None, None]
    centres, spreads = memory.mean(-2), memory.std(-2).mean(-1, keepdim=True) * factors
    return centres.flatten(), spreads.expand_as(centres).flatten()
