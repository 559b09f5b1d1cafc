"""Exact cosines between queries and the items' vectors."""

import threading
from collections.abc import Sequence

import numpy as np

from shelftalk.catalog.columns import Rows
from shelftalk.retrieval.encoder import Encoder, Vectors
from shelftalk.retrieval.ranking import Scores

_BLOCK_ROWS = 256
"""Every query meets a block while it is in the processor's cache, so memory is read once."""
_REMEMBERED_SCANS = 16


class Scanner:
    """It is safe to share between threads."""

    def __init__(self, vectors: Vectors, encoder: Encoder) -> None:
        self.vectors = vectors
        self._encoder = encoder
        self._recent: dict[bytes, Scores] = {}
        self._lock = threading.Lock()

    def query(self, text: str) -> Vectors:
        return np.asarray(self._encoder.encode([text])[0], np.float32)

    def centre(self, rows: Rows | list[int]) -> Vectors:
        """The query whose cosines are the mean of those of these rows."""
        return np.asarray(self.vectors[rows].mean(axis=0))

    def scan(self, queries: Sequence[Vectors]) -> list[Scores]:
        """Each query's cosines with all rows. A topic lasts for turns, so they are remembered."""
        wanted = {query.tobytes(): query for query in queries}
        with self._lock:
            lines = {key: self._recent[key] for key in wanted if key in self._recent}
        if new := [key for key in wanted if key not in lines]:
            lines |= zip(new, self.cosines([wanted[key] for key in new]), strict=True)
        with self._lock:
            older = [(key, line) for key, line in self._recent.items() if key not in lines]
            self._recent = dict([*older, *lines.items()][-_REMEMBERED_SCANS:])
        return [lines[query.tobytes()] for query in queries]

    def cosines(self, queries: Sequence[Vectors], rows: Rows | None = None) -> Scores:
        """One line per query, for these rows or else for all."""
        size = len(self.vectors if rows is None else rows)
        cosines = np.empty((len(queries), size), np.float32)
        step = size if rows is None and len(queries) == 1 else _BLOCK_ROWS
        for start in range(0, size, step):
            span = slice(start, start + step)
            block = self.vectors[span if rows is None else rows[span]]
            for at, query in enumerate(queries):
                np.matmul(block, query, out=cosines[at, span])
        return cosines
