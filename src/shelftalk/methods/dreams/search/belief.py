"""How likely each candidate is to be what the user is after."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Rows
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.situation import Situation

# Even an item that nobody has heard of is wanted now and then.
_POPULARITY_FLOOR = 0.01


@dataclass(frozen=True, eq=False)
class Belief:
    rows: Rows
    """The candidates, best first. A candidate's position here is its rank."""
    weights: NDArray[np.float64]
    """By rank; they sum to 1."""
    unlisted: int
    """How many allowed rows rank below all of these."""

    @classmethod
    def of(cls, catalog: Catalog, situation: Situation, config: SearchConfig) -> Self:
        rows = np.asarray(situation.rows, np.int64)
        popularity = catalog.popularity[rows].astype(np.float64)
        floor = _POPULARITY_FLOOR * popularity.mean() or 1.0
        weights = (popularity + floor) ** config.popularity_power
        scores = np.asarray(situation.scores, np.float64)
        if len(scores) and 0 < (spread := np.ptp(scores)) < np.inf:
            weights *= config.score_odds ** ((scores - scores.min()) / spread)
        return cls(rows, weights / weights.sum(), max(0, situation.total - len(rows)))

    @property
    def total(self) -> int:
        return len(self.rows) + self.unlisted

    @property
    def unlisted_chance(self) -> float:
        """The chance that the user is after an unlisted row, if belief goes on fading with rank."""
        listed = len(self.rows)
        last = float(self.weights[listed * 3 // 4 :].mean())
        odds = last * listed * float(np.log(self.total / listed))
        return odds / (1 + odds)

    def scaled(self, ranks: Rows | list[int], factor: float) -> Self:
        weights = self.weights.copy()
        weights[ranks] *= factor
        return replace(self, weights=weights / weights.sum())
