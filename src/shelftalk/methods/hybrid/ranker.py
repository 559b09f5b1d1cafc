"""The `hybrid` method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shelftalk.catalog import Mask, Rows
from shelftalk.dialogue import Dialogue, Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import best_known_first
from shelftalk.methods.hybrid import archive
from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.contexts import Transcripts
from shelftalk.methods.hybrid.course import STEPS, Course
from shelftalk.methods.hybrid.proposals import Proposer
from shelftalk.methods.hybrid.shelf import Shelf, stock_shelf
from shelftalk.methods.hybrid.trees import Trees, lightgbm
from shelftalk.methods.masks import checked_mask
from shelftalk.progress import progress
from shelftalk.retrieval import Index

_MODEL, _TREES = "model", "trees.txt"
_GONE = -1


@dataclass(frozen=True, eq=False)
class _Model:
    shelf: Shelf
    proposer: Proposer
    has_trees: bool
    notes: list[str]


class Hybrid:
    """Learns from recorded dialogues which item is recommended next. Threads may share it."""

    Config = HybridConfig

    def __init__(self, index: Index, config: HybridConfig, seed: int) -> None:
        self._index, self._config, self._seed = index, config, seed
        self._best_known_first = best_known_first(index)
        self._model: _Model | None = None
        self._trees: Trees | None = None
        self._rows: Rows = np.empty(0, np.int64)
        self.notes: tuple[str, ...] = ()

    def fit(self, training: Training) -> None:
        if self._config.most_trees:
            lightgbm()  # A missing extra should stop the work before it starts.
        recordings = [*training.dialogues, *training.validation]
        with progress("Training hybrid", STEPS) as advance:
            shelf = stock_shelf(self._index, recordings, self._config.most_items)
            course = Course(shelf, training, self._config, self._seed)
            trees, outcome = course.second_stage(advance)
            advance(1)
            proposer = course.first_stage()
            advance(1)
        notes = [outcome, *self._remarks(shelf)]
        self._adopt(_Model(shelf, proposer, trees is not None, notes), trees)

    def save(self, folder: Path) -> None:
        archive.write(self._trained(), folder / _MODEL)
        if self._trees is not None:
            (folder / _TREES).write_bytes(self._trees.text.encode())

    def load(self, folder: Path) -> None:
        model = archive.read(_Model, folder / _MODEL)
        self._adopt(model, Trees((folder / _TREES).read_text("utf-8")) if model.has_trees else None)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """Modelled items, then the rest by popularity, and last those already mentioned."""
        catalog = self._index.catalog
        allowed = checked_mask(allowed, catalog)
        if k < 1 or not dialogues:
            return [[] for _ in dialogues]
        spare = self._best_known_first[allowed[self._best_known_first]]
        rankings = []
        for dialogue, rows in zip(dialogues, self._modelled(dialogues, k, allowed), strict=True):
            mentioned = {row for turn in dialogue for row in self._index.rows_of(turn.items)}
            listed = dict.fromkeys([*rows.tolist(), *spare[: k + len(mentioned)].tolist()])
            best = sorted(listed, key=mentioned.__contains__)[:k]
            rankings.append([catalog.ids[row] for row in best])
        return rankings

    def _modelled(self, dialogues: Sequence[Dialogue], k: int, allowed: Mask) -> Iterator[Rows]:
        """For each dialogue, the best allowed rows among those that the model knows."""
        model, length = self._trained(), self._config.shortlist
        offered = (self._rows != _GONE) & allowed[self._rows]
        contexts = Transcripts(model.shelf, dialogues).at_ends()
        for lists in model.proposer.shortlists(model.shelf, contexts, length, offered, depth=k):
            items = lists.items
            if self._trees is not None:
                order = np.argsort(-self._trees.scores(lists.table(), lists.odds), kind="stable")
                items = np.take_along_axis(items, order, 1)
            for line in np.hstack([items, lists.runners_up]):
                yield self._rows[line[offered[line]]]

    def _adopt(self, model: _Model, trees: Trees | None) -> None:
        rows = map(self._index.catalog.row, model.shelf.ids)
        self._rows = np.array([_GONE if row is None else row for row in rows])
        self._model, self._trees, self.notes = model, trees, tuple(model.notes)

    def _trained(self) -> _Model:
        if self._model is None:
            raise ShelftalkError("hybrid is not trained yet. Run `shelftalk train hybrid DATASET`.")
        return self._model

    def _remarks(self, shelf: Shelf) -> Iterator[str]:
        yield "No side data was used."
        if not shelf.item_meanings.size:
            yield "Trained without sentence embeddings, on words, facets and mentions only."
        if len(shelf.ids) < len(self._index.catalog):
            yield f"Only {len(shelf.ids):,} items are modelled. The rest follow by popularity."
