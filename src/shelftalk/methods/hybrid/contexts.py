"""Dialogues as matrices: one row for each point at which an item might be named next."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

from shelftalk.dialogue import Dialogue
from shelftalk.methods.hybrid import phrases
from shelftalk.methods.hybrid.matrices import Dense, Sparse, flags, scale_rows, shares
from shelftalk.methods.hybrid.shelf import Shelf, known

_FADING = 0.85
_QUICK_FADING = 0.4
_REMEMBERED_TURNS = 40


@dataclass(frozen=True, eq=False)
class Contexts:
    """Bags of terms, habits and items. Older turns weigh less."""

    last_terms: Sparse
    user_terms: Sparse
    system_terms: Sparse
    system_habits: Sparse
    last_items: Sparse
    user_items: Sparse
    system_items: Sparse
    mentioned: Sparse
    progress: Dense
    """Counts of turns, mentions and terms."""

    def __len__(self) -> int:
        return len(self.progress)

    def __getitem__(self, rows: Dense | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Examples:
    """Each turn that names a new item, with what came before it."""

    contexts: Contexts
    targets: Sparse
    by_system: Dense
    dialogue: Dense

    def __len__(self) -> int:
        return len(self.dialogue)

    def where(self, chosen: Dense) -> Self:
        rows = np.flatnonzero(chosen)
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


class Transcripts:
    """The turns of some dialogues, a row each."""

    def __init__(self, shelf: Shelf, dialogues: Sequence[Dialogue]) -> None:
        turns = [turn for dialogue in dialogues for turn in dialogue]
        items = [shelf.mentioned(turn) for turn in turns]
        texts = [
            phrases.without_titles(turn.text, (shelf.titles[item] for item in named))
            for turn, named in zip(turns, items, strict=True)
        ]
        terms = (known(phrases.terms(text), shelf.term_places) for text in texts)
        habits = (known(phrases.habits(text), shelf.habit_places) for text in texts)
        lengths = np.array([len(dialogue) for dialogue in dialogues], np.int64)
        self.terms = flags(terms, len(shelf.terms))
        self.habits = flags(habits, len(shelf.habits))
        self.items = flags(items, len(shelf.ids))
        self.by_system = np.array([turn.speaker == "system" for turn in turns], np.bool_)
        self.dialogue = np.repeat(np.arange(len(dialogues)), lengths)
        self._ends = np.cumsum(lengths)
        self._starts = self._ends - lengths

    def at_ends(self) -> Contexts:
        return self._contexts(self._starts, self._ends)

    def examples(self) -> Examples:
        naming = np.flatnonzero(np.diff(self.items.indptr))
        starts = self._starts[self.dialogue[naming]]
        contexts, named = self._contexts(starts, naming), self.items[naming]
        new = (named - named * contexts.mentioned).tocsr()
        found = Examples(contexts, new, self.by_system[naming], self.dialogue[naming])
        return found.where(new.sum(axis=1) > 0)

    def habits_of(self, dialogues: Dense, system: bool) -> Sparse:
        """How one side wrote throughout each of these dialogues."""
        own = [np.arange(self._starts[at], self._ends[at]) for at in dialogues]
        turns = flags((turn[self.by_system[turn] == system] for turn in own), len(self.dialogue))
        return (turns @ self.habits).sign()

    def _contexts(self, starts: Dense, ends: Dense) -> Contexts:
        lengths = ends - starts
        context = np.repeat(np.arange(len(ends)), lengths)
        age = np.arange(len(context)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        turn = ends[context] - 1 - age
        system = self.by_system[turn]
        # Capped, so that the last mention of a long dialogue does not vanish.
        fading, quick = (
            rate ** age.clip(max=_REMEMBERED_TURNS) for rate in (_FADING, _QUICK_FADING)
        )

        def summed(weights: Dense, bags: Sparse) -> Sparse:
            shape = (len(ends), bags.shape[0])
            where = (context.astype(np.int32), turn.astype(np.int32))
            return sparse.csr_array((weights.astype(np.float32), where), shape=shape) @ bags

        last_terms = summed(age == 0, self.terms)
        last_items = summed(quick, self.items)
        user_items = summed(fading * ~system, self.items)
        system_items = summed(fading * system, self.items)
        freshness = last_items.sum(axis=1)
        sizes = (np.diff(bags.indptr) for bags in (last_terms, user_items, system_items))
        return Contexts(
            last_terms=last_terms,
            user_terms=summed(fading * ~system, self.terms),
            system_terms=summed(fading * system, self.terms),
            system_habits=summed(system, self.habits).sign(),
            last_items=shares(scale_rows(last_items, 1 / np.where(freshness, freshness, 1))),
            user_items=user_items,
            system_items=system_items,
            mentioned=(user_items + system_items).sign(),
            progress=np.log1p(np.column_stack([lengths, freshness, *sizes])).astype(np.float32),
        )
