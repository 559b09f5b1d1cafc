"""From wishes to the rows that meet them.

Where items have variants, the wishes must hold together on one of them: a dress that comes in red
in size S and in blue in size M is no red dress in size M.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog, Facet, Mask, Rows
from shelftalk.catalog.variants import Offer, Variants
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Order,
    Prefer,
    Range,
    Topic,
    Value,
    Want,
    Wish,
    columns_of,
)
from shelftalk.retrieval.postings import Postings
from shelftalk.retrieval.suitability import Claims

Figures = NDArray[np.float64]

_DESCRIBED = ("colour", "color", "material", "fabric")


class Filter:
    def __init__(self, catalog: Catalog, postings: Postings, claims: Claims) -> None:
        self._catalog, self._postings, self._claims = catalog, postings, claims

    def matching(self, wishes: Iterable[Wish]) -> Mask:
        """The rows that meet every wish."""
        mask, joint = self._mask(True), []
        for wish in wishes:
            if self.tells_variants_apart(wish):
                joint.append(wish)
            else:
                mask &= self._items_meeting(wish)
        if joint and (variants := self._catalog.variants):
            mask &= np.logical_or.reduceat(self._fitting(variants, joint), variants.offsets[:-1])
        return mask

    def meeting(self, wish: Wish) -> Mask:
        """The rows that meet one wish. No row has a value or column that the catalogue lacks."""
        return self.matching([wish])

    def having(self, value: Value) -> Rows:
        return _holders(self._catalog.facets, value)

    def tells_variants_apart(self, wish: Wish) -> bool:
        variants = self._catalog.variants
        if variants is None or isinstance(wish, Order | Prefer):
            return False
        return any(map(variants.differ_in, columns_of(wish)))

    def figures(self, column: str, wishes: Sequence[Wish], highest: bool = False) -> Figures:
        """Each row's lowest or highest number among its variants that fit, or else among all."""
        variants = self._catalog.variants
        if variants is None or column not in variants.numbers:
            return self._catalog.numbers[column].values
        values, starts = variants.numbers[column].values, variants.offsets[:-1]
        fitting = self._fitting(variants, wishes)
        fitting |= np.repeat(~np.logical_or.reduceat(fitting, starts), np.diff(variants.offsets))
        return (np.fmax if highest else np.fmin).reduceat(np.where(fitting, values, np.nan), starts)

    def values_on_offer(self, column: str, wishes: Sequence[Wish]) -> tuple[Facet, Mask]:
        """A facet, and which of its rows (items or variants) meet the wishes."""
        variants, items = self._catalog.variants, self.matching(wishes)
        if variants is None or column not in variants.facets:
            return self._catalog.facets[column], items
        owned = np.repeat(items, np.diff(variants.offsets))
        return variants.facets[column], owned & self._fitting(variants, wishes)

    def offer(self, row: int, wishes: Sequence[Wish]) -> Offer:
        """An item in the variants that fit. Where none meets every wish, the newer ones count."""
        variants = self._catalog.variants
        if variants is None:
            return self._catalog.offer(row)
        own = variants.of(row)
        fitting = np.ones(len(own), np.bool_)
        for wish in filter(self.tells_variants_apart, reversed(wishes)):
            narrower = fitting & self._variants_meeting(variants, wish, slice(row, row + 1))
            fitting = narrower if narrower.any() else fitting
        return self._catalog.offer(row, (np.flatnonzero(fitting) + own.start).tolist())

    def _items_meeting(self, wish: Wish) -> Mask:
        match wish:
            case Want(options):
                return self._holding([*map(self.having, options), *map(self._described, options)])
            case Avoid(value):
                return ~self._holding([self.having(value), self._described(value)])
            case AvoidText() | Audience():
                return ~self._claims.of(wish).unfit
            case Range(column):
                number = self._catalog.numbers.get(column)
                return self._mask(False) if number is None else within(number.values, wish)
            case Topic() | Order() | Prefer():
                return self._mask(True)
            case _:
                assert_never(wish)

    def _described(self, value: Value) -> Rows:
        """The rows whose colour or material is this by their words, as their cell is empty."""
        facet = self._catalog.facets.get(value.column)
        if facet is None or facet.label not in _DESCRIBED:
            return np.empty(0, np.int32)
        rows = self._postings.mentioning(value.name)
        return np.asarray(rows[facet.row_offsets[rows] == facet.row_offsets[rows + 1]])

    def _fitting(self, variants: Variants, wishes: Iterable[Wish]) -> Mask:
        mask = np.ones(len(variants), np.bool_)
        for wish in filter(self.tells_variants_apart, wishes):
            mask &= self._variants_meeting(variants, wish, slice(0, len(self._catalog)))
        return mask

    def _variants_meeting(self, variants: Variants, wish: Wish, rows: slice) -> Mask:
        """For each variant of these rows, whether it meets a wish that tells variants apart."""
        offsets = variants.offsets[rows.start : rows.stop + 1]
        span = slice(offsets[0], offsets[-1])
        match wish:
            case Range(column):
                return within(variants.numbers[column].values[span], wish)
            case Avoid(value):
                return ~_among([_holders(variants.facets, value)], span)
            case Want(options):
                mask = _among((_holders(variants.facets, option) for option in options), span)
                shared = [self.having(o) for o in options if o.column not in variants.facets]
                shared += map(self._described, options)
                return mask | np.repeat(_among(shared, rows), np.diff(offsets))
        return np.ones(span.stop - span.start, np.bool_)

    def _mask(self, value: bool) -> Mask:
        return np.full(len(self._catalog), value)

    def _holding(self, groups: Iterable[Rows]) -> Mask:
        mask = self._mask(False)
        for rows in groups:
            mask[rows] = True
        return mask


def _holders(facets: Mapping[str, Facet], value: Value) -> Rows:
    facet = facets.get(value.column)
    if facet is None or (code := facet.code(value.name)) is None:
        return np.empty(0, np.int32)
    return facet.rows_with(code)


def _among(groups: Iterable[Rows], span: slice) -> Mask:
    """For each row of the span, whether it is in a group. The rows of a group must ascend."""
    mask = np.zeros(span.stop - span.start, np.bool_)
    for rows in groups:
        start, stop = rows.searchsorted(np.array([span.start, span.stop], rows.dtype))
        mask[rows[start:stop] - span.start] = True
    return mask


def within(values: Figures, limit: Range) -> Mask:
    known = ~np.isnan(values)
    inside = known.copy()
    if limit.low is not None:
        inside &= values > limit.low if limit.strict_low else values >= limit.low
    if limit.high is not None:
        inside &= values < limit.high if limit.strict_high else values <= limit.high
    return known & ~inside if limit.outside else inside
