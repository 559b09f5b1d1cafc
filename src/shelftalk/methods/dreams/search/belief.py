"""How likely each candidate is to be what the user is after."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Rows
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.knowing import chance_of_knowing
from shelftalk.methods.dreams.search.situation import Situation

# People also pass over a question that they could answer.
_LEAST_SILENCE = 0.3
_SCORE_ODDS = 3.0
"""How many times likelier the best retrieval score makes an item than the worst does."""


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
        weights = _prior(catalog, rows, config) * _likelihood(catalog, rows, situation, config)
        scores = np.asarray(situation.scores, np.float64)
        if len(scores) and 0 < (spread := np.ptp(scores)) < np.inf:
            weights *= _SCORE_ODDS ** ((scores - scores.min()) / spread)
        if not situation.keeps_order:
            order = np.argsort(-weights, kind="stable")
            rows, weights = rows[order], weights[order]
        return cls(rows, weights / weights.sum(), max(0, situation.total - len(rows)))

    @property
    def total(self) -> int:
        return len(self.rows) + self.unlisted

    @property
    def unlisted_chance(self) -> float:
        """That the user is after an unlisted row, if belief fades as the root of rank."""
        listed = len(self.rows)
        last = float(self.weights[listed * 3 // 4 :].mean())
        odds = last * 2 * listed * (math.sqrt(self.total / listed) - 1)
        return odds / (1 + odds)

    def chance_of_first(self, count: int) -> float:
        """That the user is after one of the best `count` candidates."""
        return float(self.weights[:count].sum()) * (1 - self.unlisted_chance)

    def scaled(self, ranks: Rows | list[int], factor: float) -> Self:
        weights = self.weights.copy()
        weights[ranks] *= factor
        return replace(self, weights=weights / weights.sum())


def _prior(catalog: Catalog, rows: Rows, config: SearchConfig) -> NDArray[np.float64]:
    """Some users want an item as often as it is popular, and the others any item alike."""
    popularity = catalog.popularity[rows].astype(np.float64)
    usual = float(catalog.popularity.mean()) or 1.0
    return config.popular_share * popularity / usual + (1 - config.popular_share)


def _likelihood(
    catalog: Catalog, rows: Rows, situation: Situation, config: SearchConfig
) -> NDArray[np.float64]:
    """How likely a user who is after each row was to say what this one has said."""
    likelihood = np.ones(len(rows))
    named = Counter(value.column for value in situation.wanted)
    for name, facet in catalog.facets.items():
        sizes = facet.row_offsets[rows + 1] - facet.row_offsets[rows]
        if name in named:
            # The more other values an item has, the less likely that just these came to mind.
            likelihood /= np.sqrt(1 + np.maximum(sizes - named[name], 0))
        elif name in situation.indifferent:
            likelihood[sizes > 0] *= max(1 - chance_of_knowing(facet, config), _LEAST_SILENCE)
    for name in situation.indifferent & catalog.numbers.keys():
        number = catalog.numbers[name]
        silence = max(1 - chance_of_knowing(number, config), _LEAST_SILENCE)
        likelihood[np.isfinite(number.values[rows])] *= silence
    return likelihood
