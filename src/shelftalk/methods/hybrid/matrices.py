"""Small operations on sparse and dense matrices, in single precision."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Dense: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any
"""A `scipy.sparse.csr_array`. SciPy ships no types."""

TINY = 1e-9
IMPOSSIBLE = -1e4
"""Log odds that a softmax turns into 0, yet that are safe in sums."""


def flags(rows: Iterable[Iterable[int]], width: int) -> Sparse:
    """Ones at the given columns of each row."""
    distinct = [sorted(set(row)) for row in rows]
    columns = np.fromiter(chain.from_iterable(distinct), np.int32)
    offsets = np.cumsum([0, *map(len, distinct)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, offsets), shape=(len(distinct), width))


def scale_rows(matrix: Sparse, factors: ArrayLike) -> Sparse:
    return (sparse.diags_array(np.asarray(factors, np.float32)) @ matrix).tocsr()


def scale_columns(matrix: Sparse, factors: Dense) -> Sparse:
    scaled = matrix.copy()
    scaled.data *= factors[scaled.indices]
    scaled.eliminate_zeros()
    return scaled


def unit_rows(matrix: Sparse) -> Sparse:
    return scale_rows(matrix, 1 / (np.sqrt(matrix.power(2).sum(axis=1)) + TINY))


def shares(matrix: Sparse) -> Sparse:
    """Each row divided by its sum."""
    return scale_rows(matrix, 1 / (matrix.sum(axis=1) + TINY))


def unit(vectors: Dense) -> Dense:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY))


def holders(matrix: Sparse) -> Dense:
    """For each column, how many rows have it."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def rarity(matrix: Sparse) -> Dense:
    """Each column's inverse document frequency."""
    return np.asarray(np.log((matrix.shape[0] + 2) / (holders(matrix) + 1)), np.float32)


def transposed(matrix: Sparse) -> Sparse:
    return matrix.T.tocsr()


def best_columns(scores: Dense, count: int) -> Dense:
    """Where each row's `count` highest scores are, highest first."""
    count = min(count, scores.shape[1])
    best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
    return np.take_along_axis(best, order, 1)


def softmax(logits: Dense) -> Dense:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return np.asarray(odds)
