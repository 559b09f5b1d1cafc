"""What the baselines share: from one score per row to lists of ids."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from pydantic import BaseModel, ConfigDict

from shelftalk.catalog import Catalog, Mask, Rows
from shelftalk.dialogue import Dialogue, Turn
from shelftalk.methods.masks import checked_mask
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores, highest


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ScoringRanker(ABC):
    """Ranks by a score for every row. The better-known item wins a tie."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._catalog: Catalog = index.catalog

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

    @cached_property
    def _best_known_first(self) -> Rows:
        return np.argsort(-self._index.renown, kind="stable")

    def _zeros(self) -> Scores:
        return np.zeros(len(self._catalog), np.float32)


def fading(dialogue: Dialogue, decay: float) -> Iterator[tuple[Turn, float]]:
    """Each turn with its weight: 1 for the last, and `decay` times less for each step back."""
    return ((turn, decay**age) for age, turn in enumerate(reversed(dialogue)))
