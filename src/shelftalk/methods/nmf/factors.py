"""Ratings as products of users' and items' non-negative vectors, with no biases."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from shelftalk.errors import ShelftalkError
from shelftalk.methods.hybrid.matrices import TINY, Dense, Sparse
from shelftalk.methods.options import Options
from shelftalk.ratings import Ratings

_VALIDATION_SHARE = 0.05
_CHECK_EVERY = 10
_BLOCK = 4096


class NmfConfig(Options):
    factors: int = Field(default=50, ge=1, le=1_000)
    penalty: float = Field(default=0.05, gt=0)
    """The weight of the L2 penalty on a user's and an item's vector, for each rating."""
    steps: int = Field(default=150, ge=1)
    """The most updates of all vectors."""
    unrated: Literal["unknown", "zero"] = "unknown"
    """Whether only the ratings are fitted, or a 0 for every other pair as well."""


def factorise(
    ratings: Ratings, item_count: int, config: NmfConfig, seed: int
) -> tuple[Dense, Dense]:
    """The users' vectors and the items'. Those with no rating are zero.

    Multiplicative updates (Lee and Seung, 2001) keep them non-negative and need no learning rate.
    """
    if ratings.values.min(initial=0) < 0:
        raise ShelftalkError(
            "NMF cannot fit negative ratings. Shift them so that the lowest is 0 or more."
        )
    chance, zeros = np.random.default_rng(seed), config.unrated == "zero"
    # The error on known ratings says nothing about a fit to zeros, so that one is not validated.
    held = chance.random(len(ratings)) < (0 if zeros else _VALIDATION_SHARE)
    taught, checks = ratings.where(~held), ratings.where(held)
    shape = len(ratings.user_ids), item_count
    known = csr_array((taught.values, (taught.users, taught.rows)), shape)
    pairs = known.tocoo().coords
    scale = np.float32(2 * np.sqrt(ratings.values.mean() / config.factors))
    users, items = (scale * chance.random((size, config.factors), np.float32) for size in shape)
    user_penalty, item_penalty = (
        (config.penalty * np.bincount(side, minlength=size)[:, None]).astype(np.float32)
        for side, size in zip(pairs, shape, strict=True)
    )

    def guesses() -> Sparse:
        return csr_array((products(users, items, *pairs), known.indices, known.indptr), shape)

    least, best = np.inf, (users, items)
    for step in range(1, config.steps + 1):
        fitted = users @ (items.T @ items) if zeros else guesses() @ items
        users = _updated(users, known @ items, fitted + user_penalty * users)
        fitted = items @ (users.T @ users) if zeros else guesses().T @ users
        items = _updated(items, known.T @ users, fitted + item_penalty * items)
        if len(checks) and (step % _CHECK_EVERY == 0 or step == config.steps):
            error = rmse(users, items, checks)
            if error < least:
                least, best = error, (users, items)
    return best if len(checks) else (users, items)


def products(users: Dense, items: Dense, user_places: Dense, rows: Dense) -> Dense:
    """The predicted rating of each pair."""
    predicted = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        span = slice(start, start + _BLOCK)
        predicted[span] = np.einsum("ij,ij->i", users[user_places[span]], items[rows[span]])
    return predicted


def rmse(users: Dense, items: Dense, ratings: Ratings) -> float:
    errors = products(users, items, ratings.users, ratings.rows) - ratings.values
    return float(np.sqrt(np.mean(errors**2)))


def _updated(vectors: Dense, wanted: Dense, got: Dense) -> Dense:
    updated = vectors * wanted / (got + TINY)
    # Left to shrink, they would become subnormal numbers, which are many times slower.
    return np.where(updated < TINY, np.float32(0), updated)
