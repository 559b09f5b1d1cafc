"""The `taste` method."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import best_known_first
from shelftalk.methods.hybrid import archive
from shelftalk.methods.hybrid.trees import Lessons, Trees, lightgbm
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.taste.config import TasteConfig
from shelftalk.methods.taste.crowd import Crowd
from shelftalk.methods.taste.episodes import FOLDS, folds, players
from shelftalk.methods.taste.looks import Looks
from shelftalk.methods.taste.signals import odds, table, verdicts
from shelftalk.methods.tastes import judged, ratings_of
from shelftalk.progress import progress
from shelftalk.ratings import Ratings
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import highest

_MODEL, _TREES = "model", "trees.txt"
_FEWEST_PLAYERS = 40
_TOO_FEW = "There are too few ratings for the trees, so EASE ranks alone."
_NO_LOOKS = "Trained without sentence embeddings, on ratings and years only."


@dataclass(frozen=True, eq=False)
class _Model:
    crowd: Crowd
    has_trees: bool
    notes: list[str]


class Taste:
    """It never lists an item that the user brought up themselves. Threads may share it."""

    Config = TasteConfig
    takes_ratings = True
    needs_validation = False

    def __init__(self, index: Index, config: TasteConfig, seed: int) -> None:
        self._index, self._config, self._seed = index, config, seed
        self._best_known_first = best_known_first(index)
        self._looks = Looks(index)
        self._model: _Model | None = None
        self._trees: Trees | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._model.notes) if self._model else ()

    def fit(self, training: Training) -> None:
        ratings, notes = ratings_of(training, self._index, "taste")
        self._trees = self._grown(ratings) if self._config.most_trees else None
        if self._config.most_trees and self._trees is None:
            notes += (_TOO_FEW,)
        if self._trees is not None and self._index.scanner is None:
            notes += (_NO_LOOKS,)
        crowd = Crowd.fit(ratings, len(self._index.catalog), self._config)
        self._model = _Model(crowd, self._trees is not None, [*notes])

    def save(self, folder: Path) -> None:
        archive.write(self._trained(), folder / _MODEL)
        if self._trees is not None:
            (folder / _TREES).write_bytes(self._trees.text.encode())

    def load(self, folder: Path) -> None:
        self._model = model = archive.read(_Model, folder / _MODEL)
        self._trees = Trees((folder / _TREES).read_text("utf-8")) if model.has_trees else None

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """The modelled items, and then the others by popularity."""
        catalog = self._index.catalog
        allowed = checked_mask(allowed, catalog)
        if k < 1:
            return [[] for _ in dialogues]
        return [[catalog.ids[row] for row in self._best(one, k, allowed)] for one in dialogues]

    def _best(self, dialogue: Dialogue, k: int, allowed: Mask) -> list[int]:
        crowd, said = self._trained().crowd, judged(dialogue, self._index)
        allowed, length = allowed.copy(), self._config.shortlist
        allowed[said.liked] = allowed[said.disliked] = False
        offered = np.flatnonzero(allowed[crowd.rows])
        places = offered[highest(crowd.first_scores(said)[offered], max(k, length))]
        if len(best := places[:length]):
            # The trees aim at likes yet to be discovered. A list should also heed what was said.
            scores = odds(best) + self._config.verdicts * verdicts(said, crowd.rows[best])
            if self._trees is not None:
                scores = self._trees.scores(table(crowd, self._looks, said, best), scores)
            places[:length] = best[np.argsort(-scores, kind="stable")]
        rows = crowd.rows[places[:k]]
        allowed[rows] = False
        spare = self._best_known_first[allowed[self._best_known_first]]
        return [*rows.tolist(), *spare[: k - len(rows)].tolist()]

    def _grown(self, ratings: Ratings) -> Trees | None:
        if len(players(ratings)) < _FEWEST_PLAYERS:
            return None
        lightgbm()  # A missing extra should stop the work before it starts.
        groups = []
        with progress("Training taste", FOLDS + 1) as advance:
            for lessons in folds(ratings, self._looks, self._config, self._seed):
                groups.append(lessons)
                advance(1)
            checks, taught = groups[0], [lesson for group in groups[1:] for lesson in group]
            if not (checks and taught):
                return None
            most = self._config.most_trees
            trees = Trees.fit(Lessons.joined(taught), Lessons.joined(checks), most, self._seed)
            advance(1)
        return trees

    def _trained(self) -> _Model:
        if self._model is None:
            raise ShelftalkError("taste is not trained yet. Run `shelftalk train taste DATASET`.")
        return self._model
