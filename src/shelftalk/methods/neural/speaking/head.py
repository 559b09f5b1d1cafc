"""From a backbone's states to the next token of a reply."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.backbones import Backbone

_UNKNOWN = -1


class ReplyHead(nn.Module):
    """It chooses among `tokens` and the markers, or among all tokens if none is given.

    A small model's full head costs several times its layers, so a `cpu` recipe learns a copy of
    the rows that replies use.
    """

    tokens: Tensor
    """The token of each column of logits."""
    _columns: Tensor

    def __init__(self, backbone: Backbone, tokens: Sequence[int]) -> None:
        super().__init__()
        pretrained = backbone.model.get_output_embeddings()
        table = pretrained.weight.detach()
        # In a tuple, so that its weights stay the backbone's alone.
        self._whole = () if tokens else (pretrained,)
        markers = table.mean(0).expand(len(backbone.marker), -1)
        self.rows = nn.Parameter(torch.cat([table[list(tokens)], markers]))
        chosen = torch.tensor([*(tokens or range(backbone.words)), *backbone.marker.values()])
        self.bias = nn.Parameter(torch.zeros(len(chosen)))
        columns = torch.full((backbone.words + len(backbone.marker),), _UNKNOWN)
        columns[chosen] = torch.arange(len(chosen))
        self.register_buffer("tokens", chosen, persistent=False)
        self.register_buffer("_columns", columns, persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        logits = [*(whole(states) for whole in self._whole), states @ self.rows.T]
        return torch.cat(logits, -1) + self.bias

    def loss(self, states: Tensor, tokens: Tensor, smoothing: float = 0.0) -> Tensor:
        """The mean over `tokens`, each foreseen by its line of `states`, of those that it knows."""
        columns = self._columns[tokens]
        known = columns != _UNKNOWN
        losses = nn.functional.cross_entropy(
            self(states[known]), columns[known], reduction="sum", label_smoothing=smoothing
        )
        return losses / known.sum().clamp(min=1)
