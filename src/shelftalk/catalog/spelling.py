"""Finding the strings within a few typos of another, without comparing it with them all."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.packed import Strings
from shelftalk.storage import Arrays, nest, part

# One typo loses at most one letter and, if it is a swap, three pairs of letters.
_PAIRS_PER_TYPO = 3


class Speller:
    """Strings ordered by length, each with bit sets of its letters and its pairs of letters."""

    def __init__(self, arrays: Arrays) -> None:
        self._strings = Strings(**part("strings", arrays))
        self._lengths, self._weights = arrays["lengths"], arrays["weights"]
        self._letters, self._pairs = arrays["letters"], arrays["pairs"]

    @staticmethod
    def pack(weights: Mapping[str, float]) -> Arrays:
        strings = sorted(filter(None, weights), key=len)
        letters, pairs = _signatures(strings)
        return {
            **nest("strings", Strings.of(strings).arrays()),
            "lengths": np.fromiter(map(len, strings), np.int64),
            "weights": np.fromiter(map(weights.__getitem__, strings), np.float64),
            "letters": letters,
            "pairs": pairs,
        }

    def near(self, text: str, typos: int) -> list[str]:
        """Fewest typos first, then the heaviest. Swapping two letters is one typo."""
        from rapidfuzz.distance import OSA

        found = []
        for position in self._candidates(text, typos).tolist():
            string = self._strings[position]
            if (distance := OSA.distance(text, string, score_cutoff=typos)) <= typos:
                found.append((distance, -self._weights[position], string))
        return [string for *_, string in sorted(found)]

    def _candidates(self, text: str, typos: int) -> NDArray[np.int64]:
        start, end = self._lengths.searchsorted([len(text) - typos, len(text) + typos + 1])
        if not text or start == end:
            return np.empty(0, np.int64)
        letters, pairs = _signatures([text])
        close: NDArray[np.int64] = start + _within(self._letters[start:end], letters, typos)
        return close[_within(self._pairs[close], pairs, _PAIRS_PER_TYPO * typos)]


def _within(sets: NDArray[np.uint64], other: NDArray[np.uint64], bits: int) -> NDArray[np.int64]:
    gained, lost = np.bitwise_count(sets & ~other), np.bitwise_count(other & ~sets)
    return np.flatnonzero(np.maximum(gained, lost) <= bits)


def _signatures(strings: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    lengths = np.fromiter(map(len, strings), np.int64)
    starts = np.cumsum(lengths) - lengths
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "replace"), np.uint32)
    previous = np.roll(codes, 1)
    previous[starts] = 0

    def bit_sets(numbers: NDArray[np.uint32]) -> NDArray[np.uint64]:
        return np.bitwise_or.reduceat(np.uint64(1) << (numbers % 64).astype(np.uint8), starts)

    return bit_sets(codes), bit_sets(previous * 23 + codes)
