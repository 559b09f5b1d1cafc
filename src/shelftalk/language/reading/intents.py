"""A small classifier of what a clause is for.

It is ridge regression over word n-grams and, where there is an encoder, the clause's embedding.
It is fitted to the examples in data/intents/ on first use, which takes seconds, and then cached.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.packed import Lookup
from shelftalk.catalog.words import singular
from shelftalk.language.lexicon import DATA, table
from shelftalk.language.meaning import Intent
from shelftalk.retrieval import Encoder
from shelftalk.storage import Arrays, cached, digest, nest, part

_VERSION = "1"
_INTENTS = [intent for intent in Intent if intent is not Intent.FOREIGN]
_PENALTY = 0.3
_EMBEDDING_WEIGHT = 1.0


class IntentClassifier:
    def __init__(self, encoder: Encoder | None) -> None:
        self._encoder = encoder
        files = [(DATA / "intents" / f"{intent}.txt").read_text("utf-8") for intent in _INTENTS]
        key = digest(_VERSION, encoder.name if encoder else "", *files)
        model = cached("intents", key, lambda: fit(examples(files), encoder))
        self._features = Lookup(**part("features", model))
        self._idf, self._weights, self._dense = model["idf"], model["weights"], model["dense"]

    def scores(self, patterns: Sequence[str]) -> list[dict[Intent, float]]:
        """For each `Clause.pattern`, a score per intent: near 1 where it fits, near 0 if not."""
        scores = np.array([self._by_words(pattern) for pattern in patterns])
        if self._encoder and patterns:
            scores += _embed(patterns, self._encoder) @ self._dense
        return [dict(zip(_INTENTS, row, strict=True)) for row in scores.tolist()]

    def _by_words(self, pattern: str) -> NDArray[np.float32]:
        known = [at for gram in _grams(pattern) if (at := self._features.first(gram)) is not None]
        values = self._idf[known]
        scores: NDArray[np.float32] = values @ self._weights[known]
        return scores / max(float(np.linalg.norm(values)), 1e-6)


def examples(files: Sequence[str]) -> list[tuple[str, int]]:
    return [
        (line, label)
        for label, text in enumerate(files)
        for line in text.splitlines()
        if line and not line.startswith("#")
    ]


def fit(labelled: Sequence[tuple[str, int]], encoder: Encoder | None) -> Arrays:
    from scipy import linalg, sparse

    patterns, labels = zip(*labelled, strict=True)
    numbers: dict[str, int] = {}
    cells = [
        (row, numbers.setdefault(gram, len(numbers)))
        for row, pattern in enumerate(patterns)
        for gram in _grams(pattern)
    ]
    rows, columns = np.array(cells).T
    idf = (1 + np.log(len(patterns) / np.bincount(columns))).astype(np.float32) ** 0.5
    lengths = np.sqrt(np.bincount(rows, idf[columns] ** 2)).astype(np.float32)
    words = sparse.csr_array((idf[columns] / lengths[rows], (rows, columns)))
    dense = _embed(patterns, encoder) if encoder else np.zeros((len(patterns), 0), np.float32)

    # With fewer examples than features, the dual form is the smaller system.
    kernel = (words @ words.T).toarray() + dense @ dense.T
    kernel[np.diag_indices_from(kernel)] += _PENALTY
    targets = np.eye(len(_INTENTS), dtype=np.float32)[list(labels)]
    dual = linalg.solve(kernel, targets, assume_a="pos", overwrite_a=True)
    return {
        **nest("features", Lookup.of(numbers).arrays()),
        "idf": idf,
        "weights": words.T @ dual,
        "dense": dense.T @ dual,
    }


def _grams(pattern: str) -> list[str]:
    stems = [singular(word) for word in pattern.removesuffix("?").split()]
    pairs = [f"{one} {other}" for one, other in pairwise(["^", *stems, "$"])]
    return list(dict.fromkeys((*stems, *pairs, "?" if pattern.endswith("?") else ".")))


def _embed(patterns: Sequence[str], encoder: Encoder) -> NDArray[np.float32]:
    texts = list(patterns)
    for placeholder, stand_in in table("cues")["stand_ins"].items():
        texts = [text.replace(placeholder, stand_in) for text in texts]
    return encoder.encode(texts) * np.float32(_EMBEDDING_WEIGHT)
