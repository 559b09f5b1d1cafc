"""EASE: a linear model of which items are mentioned in the same dialogues, or liked together.

Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", WWW 2019.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shelftalk.catalog import Rows
from shelftalk.dialogue import Dialogue, Recording, Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import ScoringRanker, fading
from shelftalk.methods.options import Options
from shelftalk.methods.tastes import rated_flags
from shelftalk.preferences import Mark, Unlike
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores, highest

_ROWS, _WEIGHTS = "rows.npy", "weights.npy"


class EaseConfig(Options):
    penalty: float = Field(default=200, gt=0)
    """The weight of the L2 penalty."""
    decay: float = Field(default=0.6, gt=0, le=1)
    """The weight of a turn's mentions, where those of the turn after it have 1."""
    most_items: int = Field(default=4000, ge=2, le=20_000)
    """How many of the most mentioned items are modelled. Memory grows with its square."""


class Ease(ScoringRanker):
    Config = EaseConfig
    needs_encoder = False
    takes_ratings = True
    needs_validation = False

    def __init__(self, index: Index, config: EaseConfig, seed: int) -> None:
        super().__init__(index)
        self._config = config
        self._adopt(np.empty(0, np.int64), np.empty((0, 0), np.float32))

    def fit(self, training: Training) -> None:
        mentions = (
            self._mentions(training.dialogues)
            if training.ratings is None
            else rated_flags(training.ratings.where(training.ratings.liked), len(self._catalog))
        )
        counts = np.bincount(mentions.indices, minlength=len(self._catalog)).astype(np.float32)
        rows = highest(counts, self._config.most_items)
        rows = rows[counts[rows] > 0]
        if len(rows) < 2:
            raise ShelftalkError(
                "The training data mention or like fewer than two items of the catalogue, so ease "
                "has nothing to learn from. Check that they name items by the catalogue's ids."
            )
        self._adopt(rows, solve(mentions[:, rows], self._config.penalty))

    def save(self, folder: Path) -> None:
        np.save(folder / _ROWS, self._rows, allow_pickle=False)
        np.save(folder / _WEIGHTS, self._weights, allow_pickle=False)

    def load(self, folder: Path) -> None:
        self._adopt(np.load(folder / _ROWS), np.load(folder / _WEIGHTS, mmap_mode="r"))

    def _adopt(self, rows: Rows, weights: NDArray[np.float32]) -> None:
        self._rows, self._weights = rows, weights
        self._places = {self._catalog.ids[row]: at for at, row in enumerate(rows.tolist())}

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        for dialogue in dialogues:
            scores = self._zeros()
            if known := self._known_mentions(dialogue):
                weights = np.array([*known.values()], np.float32)
                scores[self._rows] = weights @ self._weights[[*known]]
            yield scores

    def _known_mentions(self, dialogue: Dialogue) -> dict[int, float]:
        """Each modelled item's place, with the weight of the last turn that mentions it.

        An item that the user marked has 1 if they still like it and else 0, however long ago.
        """
        weights: dict[int, float] = {}
        for event in (event for turn in dialogue for event in turn.events):
            match event:
                case Mark(item, "liked") if item.id in self._places:
                    weights[self._places[item.id]] = 1
                case Mark(item, "rejected") | Unlike(item) if item.id in self._places:
                    weights[self._places[item.id]] = 0
        for turn, weight in fading(dialogue, self._config.decay):
            for item in turn.items:
                if item.id in self._places:
                    weights.setdefault(self._places[item.id], weight)
        return weights

    def _mentions(self, recordings: Sequence[Recording]) -> Any:
        """A sparse matrix with a 1 where a dialogue mentions a row."""
        from scipy.sparse import csr_array

        rows: list[int] = []
        ends = [0]
        for recording in recordings:
            rows += {row for turn in recording.turns for row in self._index.rows_of(turn.items)}
            ends.append(len(rows))
        shape = (len(recordings), len(self._catalog))
        return csr_array((np.ones(len(rows), np.float32), np.array(rows, np.int64), ends), shape)


def solve(mentions: Any, penalty: float) -> NDArray[np.float32]:
    from scipy.linalg import inv

    gram = (mentions.T @ mentions).toarray()
    gram[np.diag_indices_from(gram)] += penalty
    weights = inv(gram, overwrite_a=True, check_finite=False)
    weights /= -np.diag(weights)
    np.fill_diagonal(weights, 0)
    return np.ascontiguousarray(weights, np.float32)
