"""An inverted index of a catalogue's prose, for BM25 and for finding phrases."""

from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask, Rows
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.words import singular
from shelftalk.retrieval.inversion import VERSION, build_postings
from shelftalk.retrieval.rowsets import distinct, shared
from shelftalk.retrieval.terms import is_derivation, is_inflection, number_forms, spoken, stem
from shelftalk.storage import cached, part

_INFLECTED, _DERIVED = 0.7, 0.6
_LONGEST_JOINED_PHRASE = 8
_TELLING_TERMS = 24
_REMEMBERED_PHRASES = 64
_SCAN_ADVANTAGE = 12
"""How many times quicker it is to pass over a term of the stream than to pick it out."""
_NO_ROWS = np.empty(0, np.int32)


class Postings:
    """Which rows hold each term and how strongly, and every row's terms in order."""

    def __init__(self, catalog: Catalog) -> None:
        arrays = cached(
            "postings", f"{catalog.fingerprint}-{VERSION}", lambda: build_postings(catalog)
        )
        self._size = len(catalog)
        self._terms = Strings(**part("terms", arrays))
        self._by_term = Lookup(**part("by_term", arrays))
        self._by_stem = Lookup(**part("by_stem", arrays))
        self._term_offsets, self._rows = arrays["term_offsets"], arrays["rows"]
        self._strengths = arrays["strengths"]
        self._row_offsets, self._stream = arrays["row_offsets"], arrays["stream"]
        self._name_lengths = arrays["name_lengths"]
        self._mentioning = lru_cache(_REMEMBERED_PHRASES)(self._find)

    def __len__(self) -> int:
        """The number of distinct terms."""
        return len(self._terms)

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
        return self._mentioning(phrase, False)

    def naming(self, phrase: str) -> Rows:
        """Those that hold it in their title or in a facet that is not loose."""
        return self._mentioning(phrase, True)

    def _find(self, phrase: str, named: bool) -> Rows:
        said = spoken(phrase)
        if len(said) < 2 - named:
            return self._with_any(self._inflections(said[0])) if said else _NO_ROWS
        spellings = [said, ["".join(said)]]
        if 2 < len(said) <= _LONGEST_JOINED_PHRASE:
            spellings += [
                [*said[:at], said[at] + said[at + 1], *said[at + 2 :]]
                for at in range(len(said) - 1)
            ]
        return distinct(*(self._with_run(run, named) for run in spellings))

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
        return distinct(_NO_ROWS, *(self._rows[self._span(code)] for code in codes))

    def _with_run(self, run: list[str], named: bool) -> Rows:
        """The rows where these words follow one another."""
        codes = {word: self._inflections(word) for word in set(run)}
        if not all(codes.values()):
            return _NO_ROWS
        holders = {word: self._with_any(forms) for word, forms in codes.items()}
        rarest_first = sorted(holders, key=lambda word: len(holders[word]))
        rows = reduce(
            lambda some, others: some[shared(some, others)[0]],
            map(holders.__getitem__, rarest_first),
        )
        anchor = rarest_first[0]
        places = self._places(codes[anchor], rows) - run.index(anchor)
        places = places[places >= 0]
        for word in run:
            # Every row ends in a gap, which matches no word, so no place leaves its row.
            places = places[_among(self._stream[places], codes[word])] + 1
            if not len(places):
                return _NO_ROWS
        rows = self._row_offsets.searchsorted(places, "right") - 1
        inside = places - self._row_offsets[rows] <= self._name_lengths[rows]
        return distinct(rows[inside] if named else rows)

    def _places(self, codes: list[int], rows: Rows) -> Rows:
        """Where the terms stand in the stream: in these rows, and perhaps in others."""
        starts = self._row_offsets[rows]
        lengths = self._row_offsets[rows + 1] - starts
        if lengths.sum() * _SCAN_ADVANTAGE > len(self._stream):
            return np.flatnonzero(_among(self._stream, codes))
        places = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
        return np.asarray(places[_among(self._stream[places], codes)])


def _among(terms: NDArray[np.int32], codes: list[int]) -> Mask:
    """As `np.isin`, which is several times slower for so few codes."""
    return np.asarray(reduce(np.logical_or, (terms == code for code in codes)))
