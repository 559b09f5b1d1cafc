"""Giving figures to "cheaper", "recent" and "the longest"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Measure, Number
from shelftalk.preferences import Event, Order, Preferences, Range, Withdraw
from shelftalk.retrieval import Index

_ENOUGH = 3
"""A critique is taken as far as it can go while it leaves this many new items."""
_SHARE = 0.3
"""An adjective such as "cheap" keeps this share of the items that otherwise fit."""
_RECENT_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Degree:
    """A number spoken of without figures. `use` is more, less, high, low, most or least."""

    column: str
    use: str

    @property
    def upward(self) -> bool:
        return self.use in ("more", "high", "most")

    @property
    def comparative(self) -> bool:
        return self.use in ("more", "less")

    @property
    def superlative(self) -> bool:
        return self.use in ("most", "least")

    def reversed(self) -> "Degree":
        """What "nothing old" or "too old" asks for."""
        pair = ("more", "less") if self.comparative else ("high", "low")
        return Degree(self.column, pair[self.upward])


def critique(
    index: Index, state: Preferences, degree: Degree, anchors: Sequence[int]
) -> list[Event]:
    """The events for a degree, given the state so far and the items that it is measured from."""
    number = index.catalog.numbers[degree.column]
    stale: list[Event] = [Withdraw(o) for o in state.of(Order) if o.column == degree.column]
    if degree.superlative:
        return [Order(degree.column, descending=degree.upward)]
    if number.measure is Measure.POPULARITY and degree.use == "high":
        # The ranking favours popular items anyway.
        return [Withdraw(limit) for limit in state.of(Range) if limit.column == degree.column]
    stated = [
        w
        for w in state.wishes
        if not (isinstance(w, Range) and w.column == degree.column and w.relative)
    ]
    fitting = index.matching(Preferences(tuple(stated))) & index.unmarked(state)
    figures = index.filter.figures
    values = _known(figures(number.name, stated, highest=degree.upward)[fitting])
    # The anchors count at the figure that they were shown with.
    measured = _known(figures(number.name, state.wishes)[list(anchors)])
    if degree.comparative and len(measured):
        return [*stale, _beyond(number, degree.upward, measured, values)]
    if not len(values):
        return []
    return [*stale, _end_of_scale(number, degree.upward, values)]


def _beyond(
    number: Number, upward: bool, anchors: NDArray[np.float64], values: NDArray[np.float64]
) -> Range:
    """Past all the anchors if enough items are, else past most of them, else past one."""
    sign = 1 if upward else -1
    furthest = float(anchors.max() if upward else anchors.min())
    enough = np.count_nonzero(sign * values > sign * furthest) >= _ENOUGH
    middle = float(np.quantile(anchors, 0.5, method="higher" if upward else "lower"))
    bound = furthest if enough else middle
    if not np.any(sign * values > sign * bound):
        bound = float(anchors.min() if upward else anchors.max())
    if upward:
        return Range(number.name, low=bound, strict_low=True, relative=True)
    return Range(number.name, high=bound, strict_high=True, relative=True)


def _end_of_scale(number: Number, upward: bool, values: NDArray[np.float64]) -> Range:
    share = _RECENT_SHARE if number.measure is Measure.YEAR else _SHARE
    ordered = np.sort(values)
    kept = min(max(round(share * len(ordered)), _ENOUGH), (len(ordered) + 1) // 2)
    if upward:
        return Range(number.name, low=float(ordered[-kept]), relative=True)
    return Range(number.name, high=float(ordered[kept - 1]), relative=True)


def _known(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values[~np.isnan(values)]
