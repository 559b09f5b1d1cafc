"""ECR's global entities: what came after an entity in training dialogues, with a shared emotion."""

from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from shelftalk.methods.neural.ecr.emotions.labeller import Feeling

Mention = tuple[int, Feeling]
Vectors = Callable[[Tensor], Tensor]
"""From distinct entities to a vector for each."""

# The published context holds no more. It keeps a very long dialogue from outweighing all others.
_REACH = 32


class Companions:
    """For entity i, the sum over entities j of P(j | i) E_j, or zero if none ever followed."""

    def __init__(self, dialogues: Sequence[Iterable[Mention]], device: torch.device) -> None:
        self._span = len(dialogues)
        listed = [
            (earlier * self._span + place, later)
            for place, mentions in enumerate(dialogues)
            for earlier, later in _pairs(mentions)
        ]
        # Sorted by the earlier entity and then by dialogue, so that any count is over one run.
        pairs = torch.tensor(sorted(listed), dtype=torch.long, device=device).reshape(-1, 2)
        self._keys, self._later = pairs.T.contiguous()

    def of(self, entities: Tensor, vectors: Vectors) -> Tensor:
        """From all the training dialogues."""
        return self._means(self._place(entities, 0), self._place(entities + 1, 0), vectors)

    def before(
        self, entities: Tensor, dialogues: Tensor, vectors: Vectors, most: int | None
    ) -> Tensor:
        """For training: from each entity's last `most` pairs before the dialogue given with it.

        A dialogue's own pairs hold its answers. To take out just those is no cure, for a network
        can learn to read what is missing. What comes before a dialogue does not depend on it, as
        in CatBoost's ordered statistics (Prokhorenkova et al., NeurIPS 2018).
        """
        starts, ends = self._place(entities, 0), self._place(entities, dialogues)
        return self._means(starts.maximum(ends - most) if most else starts, ends, vectors)

    def _place(self, entities: Tensor, dialogues: Tensor | int) -> Tensor:
        return torch.searchsorted(self._keys, entities * self._span + dialogues)

    def _means(self, starts: Tensor, ends: Tensor, vectors: Vectors) -> Tensor:
        lengths = ends - starts
        offsets = lengths.cumsum(0) - lengths
        shifts = (starts - offsets).repeat_interleave(lengths)
        later = self._later[torch.arange(len(shifts), device=shifts.device) + shifts]
        distinct, places = later.unique(return_inverse=True)
        return functional.embedding_bag(places, vectors(distinct), offsets, mode="mean")


def _pairs(mentions: Iterable[Mention]) -> set[tuple[int, int]]:
    shown = [
        (entity, {emotion for emotion, chance in enumerate(feeling) if chance})
        for entity, feeling in mentions
    ]
    return {
        (earlier, later)
        for place, (later, emotions) in enumerate(shown)
        for earlier, others in shown[max(0, place - _REACH) : place]
        if earlier != later and not emotions.isdisjoint(others)
    }
