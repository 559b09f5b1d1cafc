"""An inverted index of a catalogue's prose, for BM25 and for finding phrases."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import count

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Role, Rows
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.words import singular
from shelftalk.retrieval.terms import (
    GAP,
    is_derivation,
    is_inflection,
    number_forms,
    spoken,
    stem,
    terms,
)
from shelftalk.storage import Arrays, cached, digest, nest, part

_VERSION = "2"
_K1, _B = 0.6, 0.3
"""Below BM25's usual values: in a short blurb, repeats and length say little about the subject."""
_TITLE_BESIDE_DESCRIPTION = 0.3
_INFLECTED, _DERIVED = 0.7, 0.6
_LONGEST_JOINED_PHRASE = 8
_TELLING_TERMS = 24
_NO_ROWS = np.empty(0, np.int32)


class Postings:
    """Which rows hold each term and how strongly, and every row's terms in order."""

    def __init__(self, catalog: Catalog) -> None:
        arrays = cached("postings", digest(_VERSION, catalog.fingerprint), lambda: _build(catalog))
        self._size = len(catalog)
        self._terms = Strings(**part("terms", arrays))
        self._by_term = Lookup(**part("by_term", arrays))
        self._by_stem = Lookup(**part("by_stem", arrays))
        self._term_offsets, self._rows = arrays["term_offsets"], arrays["rows"]
        self._strengths = arrays["strengths"]
        self._row_offsets, self._stream = arrays["row_offsets"], arrays["stream"]

    def strength(self, word: str) -> NDArray[np.float32]:
        """Per row, BM25's term-frequency factor: about 1 for a mention, less for a kindred word."""
        strengths = np.zeros(self._size, np.float32)
        for code, likeness in self._forms(word).items():
            span = self._span(code)
            rows = self._rows[span]
            strengths[rows] = np.maximum(strengths[rows], likeness * self._strengths[span])
        return strengths

    def overlap(self, row: int) -> NDArray[np.float32]:
        """Per row, the share that it has of one row's rarest terms, weighted by rarity."""
        codes = np.unique(self._stream[self._row_offsets[row] : self._row_offsets[row + 1]])
        counts = self._term_offsets[codes + 1] - self._term_offsets[codes]
        shared = [at for at in np.argsort(counts, kind="stable") if 1 < counts[at] < self._size]
        shares = np.zeros(self._size, np.float32)
        for at in shared[:_TELLING_TERMS]:
            span = self._span(codes[at])
            shares[self._rows[span]] += np.log(self._size / counts[at]) * self._strengths[span]
        return shares / np.float32(shares[row] or 1)

    def mentioning(self, phrase: str) -> Rows:
        """The rows, in order, that hold the phrase in any inflection, spaced or written solid."""
        said = spoken(phrase)
        if len(said) < 2:
            return self._with_any(self._inflections(said[0])) if said else _NO_ROWS
        spellings = [said, ["".join(said)]]
        if 2 < len(said) <= _LONGEST_JOINED_PHRASE:
            spellings += [
                [*said[:at], said[at] + said[at + 1], *said[at + 2 :]]
                for at in range(len(said) - 1)
            ]
        return np.unique(np.concatenate([self._with_run(spelling) for spelling in spellings]))

    def _forms(self, word: str) -> dict[int, float]:
        """The codes of the word's forms, and how far each stands for the word."""
        term = singular(word)
        forms = {}
        for code in self._by_stem.all(stem(term)).tolist():
            if is_inflection(term, self._terms[code]):
                forms[code] = _INFLECTED
            elif is_derivation(term, self._terms[code]):
                forms[code] = _DERIVED
        same = (self._by_term.first(form) for form in number_forms(word))
        return forms | {code: 1.0 for code in same if code is not None}

    def _inflections(self, word: str) -> list[int]:
        return [code for code, likeness in self._forms(word).items() if likeness >= _INFLECTED]

    def _span(self, code: int) -> slice:
        return slice(self._term_offsets[code], self._term_offsets[code + 1])

    def _with_any(self, codes: list[int]) -> Rows:
        if len(codes) == 1:
            return self._rows[self._span(codes[0])]
        held = np.zeros(self._size, np.bool_)
        for code in codes:
            held[self._rows[self._span(code)]] = True
        return np.flatnonzero(held)

    def _with_run(self, run: list[str]) -> Rows:
        """The rows where these words follow one another."""
        codes = {word: self._inflections(word) for word in set(run)}
        if not all(codes.values()):
            return _NO_ROWS
        rows = reduce(
            lambda some, others: np.intersect1d(some, others, assume_unique=True),
            map(self._with_any, codes.values()),
        )
        starts = self._row_offsets[rows]
        lengths = self._row_offsets[rows + 1] - starts
        places = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        for word in run:
            # Every row ends in a gap, which matches no word, so no place leaves its row.
            places = places[np.isin(self._stream[places], codes[word])] + 1
            if not len(places):
                return _NO_ROWS
        return np.unique(self._row_offsets.searchsorted(places, "right") - 1)


def _cells(catalog: Catalog, row: int) -> Iterator[tuple[str, float]]:
    """A row's prose, cell by cell, with how much a word there says about the item's subject."""
    described = catalog.description is not None and catalog.description.values[row]
    yield catalog.titles[row], _TITLE_BESIDE_DESCRIPTION if described else 1.0
    for facet in catalog.facets.values():
        for value in facet.values_of(row):
            yield value, 0.0 if facet.people else 1.0
    for text in catalog.texts.values():
        if text.role is Role.TEXT:
            yield text.values[row], 1.0


def _build(catalog: Catalog) -> Arrays:
    codes: defaultdict[str, int] = defaultdict(count(1).__next__, {GAP: 0})
    stream, weights, ends = array("i"), array("f"), array("q", [0])
    for row in range(len(catalog)):
        for cell, weight in _cells(catalog, row):
            found = terms(cell)
            stream.extend(map(codes.__getitem__, found))
            weights.extend([weight] * len(found))
        ends.append(len(stream))
    ordered: Arrays = {"stream": np.asarray(stream), "row_offsets": np.asarray(ends)}
    return {
        **ordered,
        **_invert(ordered, np.asarray(weights), len(codes)),
        **nest("terms", Strings.of(codes).arrays()),
        **nest("by_term", Lookup.of(codes).arrays()),
        **nest("by_stem", Lookup.of(map(stem, codes)).arrays()),
    }


def _invert(ordered: Arrays, weights: NDArray[np.float32], vocabulary: int) -> Arrays:
    from scipy.sparse import csr_array

    lengths = np.diff(ordered["row_offsets"])
    cells = (weights, ordered["stream"], ordered["row_offsets"])
    counts = csr_array(cells, shape=(len(lengths), vocabulary)).tocsc()
    counts.sum_duplicates()
    damping = (_K1 * (1 - _B + _B * lengths / lengths.mean())).astype(np.float32)
    return {
        "term_offsets": counts.indptr.astype(np.int64),
        "rows": counts.indices.astype(np.int32),
        "strengths": counts.data * (_K1 + 1) / (counts.data + damping[counts.indices]),
    }
