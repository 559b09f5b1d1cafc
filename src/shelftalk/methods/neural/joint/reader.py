"""The decoder's two passes: over dialogues, and then over candidates that look back at them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.backbones import Backbone, Past
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.joint.config import JointConfig

_FADING = 0.8
_FIRST_LIKENESS = 0.5


class Input(NamedTuple):
    vectors: Tensor
    real: Tensor
    is_item: Tensor
    named: Tensor
    """The retrieval vector of each item among the tokens."""


class Pass(NamedTuple):
    given: Input
    states: Tensor
    past: Past
    """Reranking adds to it, and so can be done once."""


class Reader(nn.Module):
    def __init__(self, backbone: Backbone, first_item: int, config: JointConfig) -> None:
        super().__init__()
        self.backbone, self._first_item, self._config = backbone, first_item, config
        self.as_mention = nn.Linear(config.item_size, backbone.width)
        self.as_candidate = nn.Linear(config.item_size, backbone.width)
        self.as_query = nn.Linear(backbone.width, config.item_size)
        self.as_score = nn.Linear(backbone.width, 1, bias=False)
        nn.init.zeros_(self.as_score.weight)
        likeness = torch.eye(config.item_size) * _FIRST_LIKENESS
        self.shortcut = nn.Parameter(likeness) if config.shortcut else None
        # Items enter on the scale of words, which differs a hundredfold between backbones.
        self._word_scale = float(backbone.model.get_input_embeddings().weight.detach().std())

    def rows_in(self, tokens: Tensor) -> Tensor:
        return tokens[tokens >= self._first_item] - self._first_item

    def embed(self, streams: Sequence[Sequence[int]], pool: Tensor, items: Tensor) -> Input:
        """`items` has a line for each row of the sorted `pool`."""
        tokens, real = padded(streams, items.device)
        is_item = tokens >= self._first_item
        vectors = self.backbone.embed(tokens.masked_fill(is_item, 0))
        named = self._dropped(items[torch.searchsorted(pool, self.rows_in(tokens))])
        mentions = self.as_mention(named) * self._word_scale
        vectors = vectors.index_put((is_item,), mentions.to(vectors.dtype))
        return Input(vectors, real, is_item, named)

    def forward(self, streams: Sequence[Sequence[int]], pool: Tensor, items: Tensor) -> Pass:
        given, past = self.embed(streams, pool, items), self.backbone.past()
        return Pass(given, self.backbone(given.vectors, given.real, past=past), past)

    def queries(self, read: Pass, owners: Tensor, places: Tensor) -> Tensor:
        """One for each pair of a dialogue in `owners` and a place in it."""
        queries: Tensor = self.as_query(self._dropped(normed(read.states[owners, places])))
        if self.shortcut is not None:
            queries = queries + _lately_named(read.given, owners, places) @ self.shortcut
        return queries / self._config.retrieval_temperature

    def rerank(self, read: Pass, places: Tensor, candidates: Tensor) -> Tensor:
        """Scores for `candidates`, which are dialogues × turns × count × size.

        Those of a turn see their dialogue up to its place in `places` (dialogues × turns). They
        share one position, so their order does not matter.
        """
        (dialogues, turns, count, _), real = candidates.shape, read.given.real
        last_seen = places.repeat_interleave(count, 1)
        before = torch.arange(real.shape[1], device=places.device) <= last_seen[..., None]
        group = torch.arange(turns * count, device=places.device)
        if self._config.corrects:
            positions = last_seen + 1
        else:
            group, positions = group // count, torch.zeros_like(last_seen)
        among = (group == group[:, None]).expand(dialogues, -1, -1)
        states = self.backbone(
            self.as_candidate(candidates.flatten(1, 2)) * self._word_scale,
            torch.cat([real, real.new_ones(last_seen.shape)], 1),
            visible=torch.cat([before, among], -1),
            positions=positions,
            past=read.past,
        )
        scores: Tensor = self.as_score(normed(states)).view(dialogues, turns, count)
        return scores / self._config.rerank_temperature

    def _dropped(self, vectors: Tensor) -> Tensor:
        return nn.functional.dropout(vectors, self._config.dropout, self.training)


def _lately_named(given: Input, owners: Tensor, places: Tensor) -> Tensor:
    named_in, named_at = given.is_item.nonzero().T
    seen = (named_in == owners[:, None]) & (named_at <= places[:, None])
    ages = seen.sum(1, keepdim=True) - seen.cumsum(1)
    weights: Tensor = seen * torch.pow(_FADING, ages.to(given.named.dtype))
    return weights @ given.named / weights.sum(1, keepdim=True).clamp(min=1)


def normed(states: Tensor) -> Tensor:
    """A decoder's last states are large, and by how much depends on the decoder."""
    return nn.functional.layer_norm(states, states.shape[-1:])
