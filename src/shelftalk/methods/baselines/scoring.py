"""What the baselines share: from one score per row to lists of ids."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from shelftalk.catalog import Catalog, Mask, Rows
from shelftalk.dialogue import Dialogue, Turn
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.options import Options
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores, highest

__all__ = ["Options", "ScoringRanker", "best_known_first", "fading"]


class ScoringRanker(ABC):
    """Ranks by a score for every row. The better-known item wins a tie."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._catalog: Catalog = index.catalog
        self._best_known_first = best_known_first(index)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        rows, ids = self._best_known_first, self._catalog.ids
        rows = rows[checked_mask(allowed, self._catalog)[rows]]
        if k < 1:
            return [[] for _ in dialogues]
        return [
            [ids[row] for row in rows[highest(scores[rows], k)].tolist()]
            for scores in self._scores(dialogues)
        ]

    @abstractmethod
    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        """A line for each dialogue, which does not depend on the others."""

    def _zeros(self) -> Scores:
        return np.zeros(len(self._catalog), np.float32)


def best_known_first(index: Index) -> Rows:
    return np.argsort(-index.renown, kind="stable")


def fading(dialogue: Dialogue, decay: float) -> Iterator[tuple[Turn, float]]:
    """Each turn with its weight: 1 for the last, and `decay` times less for each step back."""
    return ((turn, decay**age) for age, turn in enumerate(reversed(dialogue)))
