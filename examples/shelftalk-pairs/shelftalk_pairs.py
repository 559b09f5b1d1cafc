"""A ranker that learns which items are mentioned in the same dialogues."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from shelftalk import Training, Turn


class Pairs:
    needs_encoder = False

    class Config(BaseModel):
        decay: float = Field(default=0.7, gt=0, le=1)
        """The weight of a turn's items, where those of the next turn have 1."""

    def __init__(self, index: Any, config: Config, seed: int) -> None:
        self._catalog = index.catalog
        self._decay = config.decay
        self._partners: dict[str, dict[str, int]] = {}

    def fit(self, training: "Training") -> None:
        partners: dict[str, Counter[str]] = defaultdict(Counter)
        for dialogue in training.dialogues:
            mentioned = {item.id for turn in dialogue.turns for item in turn.items}
            for one, other in permutations(sorted(mentioned), 2):
                partners[one][other] += 1
        self._partners = dict(partners)

    def save(self, folder: Path) -> None:
        (folder / "partners.json").write_text(json.dumps(self._partners), "utf-8")

    def load(self, folder: Path) -> None:
        self._partners = json.loads((folder / "partners.json").read_text("utf-8"))

    def rank(
        self,
        dialogues: "Sequence[Sequence[Turn]]",
        k: int,
        allowed: NDArray[np.bool_] | None = None,
    ) -> list[list[str]]:
        rankings = []
        for turns in dialogues:
            # The last key sorts first, so popularity only breaks ties.
            rows = np.lexsort((-self._catalog.popularity, -self._scores(turns)))
            if allowed is not None:
                rows = rows[allowed[rows]]
            rankings.append([self._catalog.ids[row] for row in rows[:k].tolist()])
        return rankings

    def _scores(self, turns: "Sequence[Turn]") -> NDArray[np.float64]:
        scores = np.zeros(len(self._catalog))
        for age, turn in enumerate(reversed(turns)):
            for item in turn.items:
                for partner, count in self._partners.get(item.id, {}).items():
                    scores[self._catalog.row(partner)] += count * self._decay**age
        return scores
