"""A small classifier of what a clause is for.

It is kernel ridge regression: linear over word n-grams and, where there is an encoder, Gaussian
over the clause's embedding. It is fitted to the examples in data/intents/ on first use, which
takes seconds, and then cached.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.packed import Lookup
from shelftalk.catalog.words import singular
from shelftalk.language.lexicon import DATA, table
from shelftalk.language.meaning import Intent
from shelftalk.progress import progress
from shelftalk.retrieval import Encoder
from shelftalk.storage import Arrays, cached, digest, nest, part

_VERSION = "2"
_INTENTS = [intent for intent in Intent if intent is not Intent.FOREIGN]
# Chosen by leave-one-out accuracy on the examples.
_PENALTY, _WORDS_WEIGHT, _SHARPNESS = 0.1, 0.3, 2.0
_BATCH = 256


class IntentClassifier:
    def __init__(self, encoder: Encoder | None) -> None:
        self._encoder = encoder
        files = [(DATA / "intents" / f"{intent}.txt").read_text("utf-8") for intent in _INTENTS]
        key = digest(_VERSION, encoder.name if encoder else "", *files)
        model = cached("intents", key, lambda: fit(examples(files), encoder))
        self._features = Lookup(**part("features", model))
        self._idf, self._weights = model["idf"], model["weights"]
        self._examples, self._dual = model["examples"], model["dual"]

    def scores(self, patterns: Sequence[str]) -> list[dict[Intent, float]]:
        """For each `Clause.pattern`, a score per intent: near 1 where it fits, near 0 if not."""
        scores = np.array([self._by_words(pattern) for pattern in patterns])
        if self._encoder and patterns:
            scores += _likeness(_embed(patterns, self._encoder), self._examples) @ self._dual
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
    vectors = _embed_examples(patterns, encoder) if encoder else np.zeros((0, 0), np.float32)

    kernel = _likeness(vectors, vectors) if encoder else np.zeros((len(labels),) * 2, np.float32)
    for start in range(0, len(labels), _BATCH):
        block = slice(start, start + _BATCH)
        kernel[block] += _WORDS_WEIGHT * (words[block] @ words.T).toarray()
    kernel[np.diag_indices_from(kernel)] += _PENALTY
    targets = np.eye(len(_INTENTS), dtype=np.float32)[list(labels)]
    dual = linalg.cho_solve(linalg.cho_factor(kernel.T, overwrite_a=True), targets)
    return {
        **nest("features", Lookup.of(numbers).arrays()),
        "idf": idf,
        "weights": _WORDS_WEIGHT * (words.T @ dual),
        "examples": vectors,
        "dual": dual,
    }


def _grams(pattern: str) -> list[str]:
    stems = [singular(word) for word in pattern.removesuffix("?").split()]
    pairs = [f"{one} {other}" for one, other in pairwise(["^", *stems, "$"])]
    return list(dict.fromkeys((*stems, *pairs, "?" if pattern.endswith("?") else ".")))


def _embed(patterns: Sequence[str], encoder: Encoder) -> NDArray[np.float32]:
    texts = list(patterns)
    for placeholder, stand_in in table("cues")["stand_ins"].items():
        texts = [text.replace(placeholder, stand_in) for text in texts]
    return encoder.encode(texts)


def _embed_examples(patterns: Sequence[str], encoder: Encoder) -> NDArray[np.float32]:
    batches = []
    with progress("Learning how people ask (first run only)", len(patterns)) as advance:
        for start in range(0, len(patterns), _BATCH):
            batches.append(_embed(patterns[start : start + _BATCH], encoder))
            advance(len(batches[-1]))
    return np.concatenate(batches)


def _likeness(vectors: NDArray[np.float32], examples: NDArray[np.float32]) -> NDArray[np.float32]:
    likeness: NDArray[np.float32] = vectors @ examples.T
    likeness -= 1
    likeness *= _SHARPNESS
    np.exp(likeness, out=likeness)
    return likeness
