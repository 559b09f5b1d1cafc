"""The second stage: boosted trees that correct the order of each shortlist."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any, Self

import numpy as np

from shelftalk.errors import needs_extra
from shelftalk.methods.hybrid.matrices import TINY, Dense, softmax

_PATIENCE = 50
_SETTINGS = {
    "learning_rate": 0.06,
    "num_leaves": 31,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 50,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "metric": "None",
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    # Its threads spin while they wait, which is many times slower on a busy machine.
    "num_threads": 1,
}


@dataclass(frozen=True, eq=False)
class Lessons:
    """Shortlists whose outcome is known. The first axis of each array is the list."""

    table: Dense
    odds: Dense
    credit: Dense
    """For each place, its share of the turn's targets."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.odds)

    def where(self, chosen: Dense) -> Self:
        return type(self)(self.table[chosen], self.odds[chosen], self.credit[chosen])

    def recall(self, scores: Dense, k: int) -> float:
        best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        return float(np.take_along_axis(self.credit, best, 1).sum(axis=1).mean())

    def loss(self, corrections: Dense, _: object) -> tuple[str, float, bool]:
        """The cross-entropy of a softmax over each list, in the form that LightGBM asks for."""
        surprise = -np.log(self._chances(corrections) + TINY)
        return "loss", float((self.credit * surprise).sum() / self.credit.sum()), False

    def slopes(self, corrections: Dense, _: object) -> tuple[Dense, Dense]:
        """The first and second derivatives of the loss."""
        chances = self._chances(corrections)
        expected = chances * self.credit.sum(axis=1, keepdims=True)
        return (expected - self.credit).ravel(), (expected * (1 - chances)).ravel()

    def _chances(self, corrections: Dense) -> Dense:
        return softmax(self.odds + corrections.reshape(self.odds.shape).astype(np.float32))


class Trees:
    def __init__(self, text: str) -> None:
        self.text = text
        self._booster = lightgbm().Booster(model_str=text)

    def __len__(self) -> int:
        return int(self._booster.num_trees())

    @classmethod
    def fit(cls, lessons: Lessons, checks: Lessons, most: int, seed: int) -> Self:
        """As many trees as do best on `checks`."""
        library = lightgbm()
        taught: Any = library.Dataset(_rows(lessons.table), lessons.credit.ravel())
        booster = library.train(
            {**_SETTINGS, "objective": lessons.slopes, "seed": seed},
            taught,
            most,
            valid_sets=[taught.create_valid(_rows(checks.table), checks.credit.ravel())],
            feval=checks.loss,
            callbacks=[library.early_stopping(_PATIENCE, verbose=False)],
        )
        return cls(booster.model_to_string())

    def scores(self, table: Dense, odds: Dense) -> Dense:
        corrections = self._booster.predict(_rows(table), num_threads=1)
        return np.asarray(odds + corrections.reshape(odds.shape))


def lightgbm() -> ModuleType:
    with needs_extra("eval"):
        import lightgbm

    return lightgbm


def _rows(table: Dense) -> Dense:
    return table.reshape(-1, table.shape[-1])
