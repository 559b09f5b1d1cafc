"""A catalogue made searchable: exact filters, words and meanings."""

from collections.abc import Iterable
from functools import cached_property
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import (
    Avoid,
    AvoidText,
    ItemRef,
    Order,
    Preferences,
    Range,
    Topic,
    Value,
    Want,
    Wish,
)
from shelftalk.retrieval.encoder import Encoder, Vectors
from shelftalk.retrieval.postings import Postings
from shelftalk.retrieval.ranking import Scores, renown
from shelftalk.retrieval.vectors import item_vectors

_SCAN_ROWS = 1024
"""Vectors are compared a block at a time, so that copies stay in the processor's cache."""


class Index:
    """Built once for a catalogue and then read-only, so threads may share it."""

    def __init__(self, catalog: Catalog, encoder: Encoder | None) -> None:
        self.catalog = catalog
        self.encoder = encoder
        self.postings = Postings(catalog)
        self.vectors = None if encoder is None else item_vectors(catalog, encoder)

    @cached_property
    def renown(self) -> Scores:
        """Per row, how well known it is, from 0 to 1."""
        return renown(self.catalog)

    def matching(self, prefs: Preferences) -> Mask:
        """The rows that meet every wish."""
        mask = self._mask(True)
        for wish in prefs.wishes:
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
                return ~self._holding(map(self.mentioning, (text, *including)))
            case Range(column):
                number = self.catalog.numbers.get(column)
                return self._mask(False) if number is None else _within(number.values, wish)
            case Topic() | Order():
                return self._mask(True)
            case _:
                assert_never(wish)

    def unmarked(self, prefs: Preferences) -> Mask:
        """False for every row of a work that was shown, seen, liked, rejected or accepted."""
        works = self.catalog.works
        marked = self._mask(False)
        marked[works[self.rows_of(prefs.marked)]] = True
        return ~marked[works]

    def rows_of(self, refs: Iterable[ItemRef]) -> list[int]:
        """The rows of those items that are still in the catalogue."""
        return [row for ref in refs if (row := self.catalog.row(ref)) is not None]

    def having(self, value: Value) -> Rows:
        facet = self.catalog.facets.get(value.column)
        if facet is None or (code := facet.code(value.name)) is None:
            return np.empty(0, np.int32)
        return facet.rows_with(code)

    def mentioning(self, phrase: str) -> Rows:
        """The rows whose title, facets or text hold the phrase, in any inflection."""
        return self.postings.mentioning(phrase)

    def word_count(self, word: str) -> int:
        """How many rows mention the word."""
        return len(self.mentioning(word))

    def closeness(self, text: str) -> float:
        """The best cosine of any item to the text; 0 without an encoder."""
        if self.encoder is None or self.vectors is None:
            return 0.0
        return float((self.vectors @ self.encoder.encode([text])[0]).max(initial=0.0))

    def cosines(self, queries: Vectors, rows: Rows) -> Scores:
        """An exact scan of only these rows, which must ascend: one line of cosines per query."""
        cosines = np.zeros((len(queries), len(rows)), np.float32)
        if self.vectors is None or not len(queries):
            return cosines
        for start in range(0, len(rows), _SCAN_ROWS):
            some = rows[start : start + _SCAN_ROWS]
            first, end = some[0], some[-1] + 1
            # Where few rows are left out, reading past them is quicker than copying the rest.
            dense = end - first < 2 * len(some)
            block = self.vectors[first:end] if dense else self.vectors[some]
            for line, query in zip(cosines, queries, strict=True):
                found = block @ query
                line[start : start + len(some)] = found[some - first] if dense else found
        return cosines

    def _mask(self, value: bool) -> Mask:
        return np.full(len(self.catalog), value)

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
