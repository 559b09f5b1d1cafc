"""Items as vectors, each with a threshold of similarity that marks its neighbours."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shelftalk import storage
from shelftalk.progress import progress
from shelftalk.retrieval.encoder import Encoder, Vectors

Rows = Sequence[int] | NDArray[np.int32]

PERCENTILES = range(0, 101, 5)
_CELLS_AT_ONCE = 1 << 23
_TEXTS_AT_ONCE = 512
_SAMPLED_ITEMS = 1_000
_ROUNDING = 1e-6
"""A cosine comes out a little differently in products of other shapes."""


class Space:
    """Safe to share between threads. A threshold is computed when it is first needed."""

    def __init__(self, vectors: Vectors, quantile: float) -> None:
        self._vectors, self._quantile = vectors, quantile
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        self._scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        self._thresholds = np.full(len(vectors), np.nan, np.float32)
        self._lock = threading.Lock()

    def similarities(self, rows: Rows, others: Rows) -> NDArray[np.float32]:
        """Cosines, a line for each of `rows`. An item without a vector is like nothing."""
        return self._units(rows) @ self._units(others).T

    def thresholds(self, rows: Rows) -> NDArray[np.float32]:
        """The quantile of each one's similarities to the whole catalogue, itself included."""
        wanted = np.asarray(rows, np.int32)
        step = max(1, _CELLS_AT_ONCE // len(self._vectors))
        with self._lock:
            missing = np.unique(wanted[np.isnan(self._thresholds[wanted])])
            for start in range(0, len(missing), step):
                block = missing[start : start + step]
                cosines = self._units(block) @ self._vectors.T
                cosines *= self._scales
                self._thresholds[block] = np.quantile(
                    cosines, self._quantile, axis=1, overwrite_input=True
                )
            return self._thresholds[wanted]

    def neighbours(self, similarities: NDArray[np.float32], others: Rows) -> NDArray[np.bool_]:
        """Which of these similarities reach the threshold of their column's item."""
        return (similarities >= self.thresholds(others) - _ROUNDING) & (similarities > 0)

    def percentiles(self) -> dict[int, float]:
        """Of the similarities between two items, from an even sample of the catalogue."""
        rows = range(0, len(self._vectors), -(-len(self._vectors) // _SAMPLED_ITEMS))
        pairs = self.similarities(rows, rows)[np.triu_indices(len(rows), 1)]
        return dict(zip(PERCENTILES, np.percentile(pairs, PERCENTILES).tolist(), strict=True))

    def _units(self, rows: Rows) -> Vectors:
        places = np.asarray(rows, np.int32)
        return np.asarray(self._vectors[places] * self._scales[places, None], np.float32)


def embed(texts: Sequence[str], encoder: Encoder) -> Vectors:
    """A vector for each text, from the cache if these texts were embedded before."""

    def build() -> storage.Arrays:
        blocks = []
        with progress("Embedding the items for the judge", len(texts)) as advance:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                blocks.append(encoder.encode(texts[start : start + _TEXTS_AT_ONCE]))
                advance(len(blocks[-1]))
        return {"vectors": np.concatenate(blocks, dtype=np.float32)}

    return storage.cached("judges", storage.digest(encoder.name, *texts), build)["vectors"]
