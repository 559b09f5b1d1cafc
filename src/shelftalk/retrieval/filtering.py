"""From wishes to the rows that meet them."""

from collections.abc import Callable, Iterable
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import Avoid, AvoidText, Order, Range, Topic, Value, Want, Wish


class Filter:
    def __init__(self, catalog: Catalog, mentioning: Callable[[str], Rows]) -> None:
        self._catalog = catalog
        self._mentioning = mentioning

    def matching(self, wishes: Iterable[Wish]) -> Mask:
        """The rows that meet every wish."""
        mask = self._mask(True)
        for wish in wishes:
            mask &= self.meeting(wish)
        return mask

    def meeting(self, wish: Wish) -> Mask:
        """The rows that meet one wish. No row has a value or column that the catalogue lacks."""
        match wish:
            case Want(options):
                return self._holding(map(self.having, options))
            case Avoid(value):
                return ~self._holding([self.having(value)])
            case AvoidText(text, including):
                return ~self._holding(map(self._mentioning, (text, *including)))
            case Range(column):
                number = self._catalog.numbers.get(column)
                return self._mask(False) if number is None else _within(number.values, wish)
            case Topic() | Order():
                return self._mask(True)
            case _:
                assert_never(wish)

    def having(self, value: Value) -> Rows:
        facet = self._catalog.facets.get(value.column)
        if facet is None or (code := facet.code(value.name)) is None:
            return np.empty(0, np.int32)
        return facet.rows_with(code)

    def _mask(self, value: bool) -> Mask:
        return np.full(len(self._catalog), value)

    def _holding(self, groups: Iterable[Rows]) -> Mask:
        mask = self._mask(False)
        for rows in groups:
            mask[rows] = True
        return mask


def _within(values: NDArray[np.float64], limit: Range) -> Mask:
    known = ~np.isnan(values)
    inside = known.copy()
    if limit.low is not None:
        inside &= values > limit.low if limit.strict_low else values >= limit.low
    if limit.high is not None:
        inside &= values < limit.high if limit.strict_high else values <= limit.high
    return known & ~inside if limit.outside else inside
