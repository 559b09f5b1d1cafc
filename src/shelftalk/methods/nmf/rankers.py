"""`nmf-user` and `nmf-item`. Both know a user only by the dialogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import ScoringRanker
from shelftalk.methods.hybrid import archive
from shelftalk.methods.hybrid.matrices import Dense, unit
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.nmf.factors import NmfConfig, factorise
from shelftalk.methods.tastes import judged, ratings_of
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores, highest

_MODEL = "model"
_ALL_ALIKE = "All ratings are the same, so unrated items were taken as 0: nothing else differs."


@dataclass(frozen=True, eq=False)
class _Model:
    items: Dense
    unrated: Dense
    """What the zeros add to the equations for a user's vector; empty if they were not fitted."""
    like: float
    """The mean rating of a liked item."""
    dislike: float
    notes: list[str]


class _Nmf(ScoringRanker):
    Config = NmfConfig
    needs_encoder = False
    takes_ratings = True
    needs_validation = False

    def __init__(self, index: Index, config: NmfConfig, seed: int) -> None:
        super().__init__(index)
        self._config, self._seed = config, seed
        self._model: _Model | None = None

    @property
    def item_vectors(self) -> Dense:
        """One for each row of the catalogue. That of an item with no rating is zero."""
        return self._trained().items

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._model.notes) if self._model else ()

    def fit(self, training: Training) -> None:
        ratings, notes = ratings_of(training, self._index, "NMF")
        config = self._config
        if config.unrated == "unknown" and not np.ptp(ratings.values):
            config, notes = config.model_copy(update={"unrated": "zero"}), (*notes, _ALL_ALIKE)
        items = factorise(ratings, len(self._catalog), config, self._seed)[1]
        unrated = items.T.astype(float) @ items if config.unrated == "zero" else np.empty(0)
        likes, dislikes = ratings.values[ratings.liked], ratings.values[~ratings.liked]
        dislike = float(dislikes.mean()) if len(dislikes) else 0.0
        self._model = _Model(items, unrated, float(likes.mean()), dislike, [*notes])

    def save(self, folder: Path) -> None:
        archive.write(self._trained(), folder / _MODEL)

    def load(self, folder: Path) -> None:
        self._model = archive.read(_Model, folder / _MODEL)

    def _trained(self) -> _Model:
        if self._model is None:
            raise ShelftalkError("NMF is not trained yet. Run `shelftalk train` on ratings first.")
        return self._model


class NmfUser(_Nmf):
    """Ranks by the predicted rating, for the vector that best fits the likes and dislikes."""

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        for dialogue in dialogues:
            yield self.item_vectors @ self._folded_in(dialogue)

    def _folded_in(self, dialogue: Dialogue) -> Dense:
        model, said = self._trained(), judged(dialogue, self._index)
        rated = model.items[np.concatenate([said.positive, said.negative])].astype(float)
        size = model.items.shape[1]
        if not len(rated):
            return np.zeros(size, np.float32)
        values = np.repeat([model.like, model.dislike], [len(said.positive), len(said.negative)])
        gram = model.unrated if model.unrated.size else rated.T @ rated
        root = cholesky(gram + self._config.penalty * len(rated) * np.eye(size))
        vector = nnls(root, solve_triangular(root, rated.T @ values, trans="T"))[0]
        return np.asarray(vector, np.float32)


class NmfItem(_Nmf):
    """Pools the `k` nearest items to each liked one, and ranks by likeness to all of those."""

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        allowed = checked_mask(allowed, self._catalog)
        directions = unit(self.item_vectors)
        rankings = []
        for dialogue in dialogues:
            pool = self._pool(dialogue, directions, k, allowed)
            rankings += super().rank([dialogue], k, pool if pool.any() else allowed)
        return rankings

    def _pool(self, dialogue: Dialogue, directions: Dense, k: int, allowed: Mask) -> Mask:
        sources = judged(dialogue, self._index).positive
        offered = allowed.copy()
        offered[sources] = False
        free = offered.copy()
        for source in directions[sources]:
            if k > 0 and source.any():
                rows = np.flatnonzero(free)
                free[rows[highest((directions @ source)[rows], k)]] = False
        return offered & ~free

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        items = self.item_vectors
        for dialogue in dialogues:
            yield items @ items[judged(dialogue, self._index).positive].sum(axis=0)
