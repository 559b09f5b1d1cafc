"""What is remembered of past dialogues: which items are named, with which, and by whom."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from shelftalk.methods.hybrid.contexts import Contexts, Examples, Transcripts
from shelftalk.methods.hybrid.matrices import (
    TINY,
    Dense,
    Sparse,
    best_columns,
    flags,
    holders,
    rarity,
    scale_columns,
    scale_rows,
    shares,
    transposed,
    unit_rows,
)

_EASE_ITEMS = 2_000
_EASE_PENALTY = 100
_NEIGHBOURS = 100
_SHRINKAGE = 5
_COMMONEST_SHARE = 0.05
_COMMONEST_COUNT = 200
_TRENDS = (np.inf, 0.2, 0.04)
"""The shares of the log over which a mention's weight falls by a factor of e."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The past cases most like a query vote for the items that were named in them."""

    weights: Dense
    postings: Sparse
    named: Sparse

    @classmethod
    def of(cls, bags: Sparse, named: Sparse, worth: Dense) -> "Neighbours":
        # The commonest terms say little, and would take most of the time.
        telling = holders(bags) <= max(_COMMONEST_SHARE * bags.shape[0], _COMMONEST_COUNT)
        weights = rarity(bags) * telling
        cases = scale_rows(unit_rows(scale_columns(bags, weights)), worth)
        return cls(weights, transposed(cases), named)

    def votes(self, bags: Sparse, power: float) -> Dense:
        likeness = (unit_rows(scale_columns(bags, self.weights)) @ self.postings).toarray()
        nearest = best_columns(likeness, _NEIGHBOURS)
        ballots = flags(nearest.tolist(), likeness.shape[1])
        ballots.data = likeness[ballots.nonzero()] ** power
        return np.asarray((ballots @ self.named).toarray())


@dataclass(frozen=True, eq=False)
class Memory:
    rates: Dense
    """Items by how often the system and the user name them, in the long run and of late."""
    ease_items: Dense
    ease: Dense
    together: Sparse
    following: Sparse
    by_items: Neighbours
    by_request: Neighbours
    by_habits: Neighbours

    @classmethod
    def fit(cls, transcripts: Transcripts, examples: Examples, ages: Dense) -> "Memory":
        """`ages` has one number per dialogue, from 0 for the latest to 1 for the first."""
        age, contexts = ages[examples.dialogue], examples.contexts
        past, dialogue = np.unique(examples.dialogue, return_inverse=True)
        of_dialogue = transposed(flags(dialogue[:, None].tolist(), len(past)))
        baskets = of_dialogue @ examples.targets
        offered = scale_rows(examples.targets, examples.by_system)
        raised = scale_rows(examples.targets, ~examples.by_system)
        habits = [transcripts.habits_of(past, system) for system in (True, False)]
        freshness = 1 - 0.4 * ages[past]
        ease_items = np.argsort(-holders(baskets), kind="stable")[:_EASE_ITEMS]
        rates = [_rate(named, age, span) for named in (offered, raised) for span in _TRENDS]
        return cls(
            rates=np.column_stack(rates).astype(np.float32),
            ease_items=ease_items,
            ease=_ease(baskets[:, ease_items]),
            together=_conditional(baskets, baskets),
            following=_conditional(contexts.last_items, examples.targets),
            by_items=Neighbours.of(baskets, baskets, freshness),
            by_request=Neighbours.of(_request(contexts), examples.targets, 1 - 0.2 * age),
            by_habits=Neighbours.of(
                sparse.vstack(habits, "csr"),
                sparse.vstack([of_dialogue @ offered, of_dialogue @ raised], "csr"),
                np.tile(freshness, 2),
            ),
        )

    def scores(self, contexts: Contexts) -> dict[str, Dense]:
        """Each is contexts by items."""
        user, system = shares(contexts.user_items), shares(contexts.system_items)
        named = contexts.user_items + contexts.system_items
        return {
            "ease": self._eased(named),
            "ease_last": self._eased(contexts.last_items),
            "together_user": (user @ self.together).toarray(),
            "together_system": (system @ self.together).toarray(),
            "together_last": (contexts.last_items @ self.together).toarray(),
            "following": (contexts.last_items @ self.following).toarray(),
            "following_any": (shares(named) @ self.following).toarray(),
            "neighbours_items": self.by_items.votes(named, power=2),
            "neighbours_request": self.by_request.votes(_request(contexts), power=2),
            "neighbours_habits": self.by_habits.votes(contexts.system_habits, power=3),
        }

    def _eased(self, items: Sparse) -> Dense:
        scores = np.zeros(items.shape, np.float32)
        scores[:, self.ease_items] = items[:, self.ease_items] @ self.ease
        return scores


def _request(contexts: Contexts) -> Sparse:
    return sparse.hstack(
        [contexts.last_terms + contexts.user_terms, 2 * contexts.last_items], "csr"
    )


def _rate(named: Sparse, age: Dense, span: float) -> Dense:
    counts = named.T @ np.exp(-age / span)
    return np.asarray(counts / (counts.sum() + TINY))


def _conditional(given: Sparse, named: Sparse) -> Sparse:
    return scale_rows(given.T @ named, 1 / (given.sum(axis=0) + _SHRINKAGE))


def _ease(baskets: Sparse) -> Dense:
    """Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019."""
    gram = (baskets.T @ baskets).toarray()
    precision = np.linalg.inv(gram + _EASE_PENALTY * np.eye(len(gram), dtype=np.float32))
    weights = np.ascontiguousarray(-precision / np.diag(precision), np.float32)
    np.fill_diagonal(weights, 0)
    return weights
