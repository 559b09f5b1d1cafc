"""A catalogue made searchable: exact filters, words and meanings."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import ItemRef, Preferences, Value, Wish
from shelftalk.retrieval.encoder import Encoder, Vectors
from shelftalk.retrieval.filtering import Filter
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
        self.filter = Filter(catalog, self.mentioning)
        self.vectors = None if encoder is None else item_vectors(catalog, encoder)

    @cached_property
    def renown(self) -> Scores:
        """Per row, how well known it is, from 0 to 1."""
        return renown(self.catalog)

    def matching(self, prefs: Preferences) -> Mask:
        """The rows that meet every wish."""
        return self.filter.matching(prefs.wishes)

    def meeting(self, wish: Wish) -> Mask:
        """The rows that meet one wish. No row has a value or column that the catalogue lacks."""
        return self.filter.meeting(wish)

    def unmarked(self, prefs: Preferences) -> Mask:
        """False for every row of a work that was shown, seen, liked, rejected or accepted."""
        works = self.catalog.works
        marked = np.zeros(len(works), np.bool_)
        marked[works[self.rows_of(prefs.marked)]] = True
        return ~marked[works]

    def rows_of(self, refs: Iterable[ItemRef]) -> list[int]:
        """The rows of those items that are still in the catalogue."""
        return [row for ref in refs if (row := self.catalog.row(ref)) is not None]

    def having(self, value: Value) -> Rows:
        return self.filter.having(value)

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
