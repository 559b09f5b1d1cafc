"""The first stage: a shortlist for each context, with the evidence for each item on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.contexts import Contexts, Examples, Transcripts
from shelftalk.methods.hybrid.matches import gaps, likenesses, text_matches
from shelftalk.methods.hybrid.matrices import IMPOSSIBLE, TINY, Dense, best_columns, softmax
from shelftalk.methods.hybrid.memory import Memory
from shelftalk.methods.hybrid.shelf import Shelf
from shelftalk.methods.hybrid.towers import Towers

_BATCH = 128
_USER_WORTH = 0.6
_RECENT_SHARE = 0.25
_OLD_WORTH = 0.4
_VOTERS = ("following", "neighbours_items", "neighbours_request", "neighbours_habits")
_VOTE_SHARE = 0.08
_TRUST = 0.8
_BOOSTS = {
    "ease": 5,
    "prose_user": 9,
    "named": 0.5,
    "whole_title": 2,
    "like_all_meaning": 1.5,
    "like_last_0": 0.8,
}
"""What each score adds to the log odds. `like_last_0` is likeness by title."""
_COMPARED = ("ease", "together", "neighbours", "like", "prose", "meaning", "named_user")
"""These scores are also given as a share of the best on the shortlist."""


@dataclass(frozen=True, eq=False)
class Shortlists:
    items: Dense
    """Contexts by places, best first."""
    odds: Dense
    """The first stage's log odds for each place. The trees learn what to add to them."""
    evidence: dict[str, Dense]
    runners_up: Dense
    """The next best items, where more were asked for than a shortlist holds."""

    def table(self) -> Dense:
        """Contexts by places by kinds of evidence."""
        table = np.empty((len(self.evidence), *self.items.shape), np.float32)
        for column, values in zip(table, self.evidence.values(), strict=True):
            column[:] = values
        return np.moveaxis(table, 0, -1)


@dataclass(frozen=True, eq=False)
class Proposer:
    members: list[Towers]
    memory: Memory

    @classmethod
    def fit(
        cls,
        shelf: Shelf,
        transcripts: Transcripts,
        examples: Examples,
        ages: Dense,
        config: HybridConfig,
        rng: np.random.Generator,
    ) -> "Proposer":
        worth = _OLD_WORTH + np.exp(-ages[examples.dialogue] / _RECENT_SHARE)
        worth *= np.where(examples.by_system, 1, _USER_WORTH)
        worth /= worth.mean()
        members = [
            Towers.fit(shelf, examples, worth, config.epochs, rng) for _ in range(config.members)
        ]
        return cls(members, Memory.fit(transcripts, examples, ages))

    def shortlists(
        self, shelf: Shelf, contexts: Contexts, length: int, allowed: Dense, depth: int = 0
    ) -> Iterator[Shortlists]:
        """In batches. Mentioned items come after other allowed ones, and forbidden ones last."""
        for start in range(0, len(contexts), _BATCH):
            yield self._shortlists(shelf, contexts[start : start + _BATCH], length, allowed, depth)

    def _shortlists(
        self, shelf: Shelf, contexts: Contexts, length: int, allowed: Dense, depth: int
    ) -> Shortlists:
        chances = np.mean([towers.chances(shelf, contexts) for towers in self.members], axis=0)
        scores = {
            **self.memory.scores(contexts),
            **likenesses(shelf, contexts),
            **text_matches(shelf, contexts, self.members[0]),
        }
        blend = _blend(chances, scores, contexts)
        best = best_columns(np.where(allowed, blend, -1), max(length, depth))
        items = best[:, :length]
        odds, towers = (np.log(np.take_along_axis(p, items, 1) + TINY) for p in (blend, chances))
        picked = {name: np.take_along_axis(score, items, 1) for name, score in scores.items()}
        rates = self.memory.rates[items]
        typical = rates[..., 0] + rates[..., rates.shape[2] // 2] + 1 / len(shelf.ids)
        evidence = {
            "blend": odds,
            "blend_behind": odds - odds[:, :1],
            "towers": towers,
            "towers_lift": towers - np.log(typical),
            **picked,
            **{
                f"{n}_share": s / (np.abs(s).max(1, keepdims=True) + TINY)
                for n, s in picked.items()
                if n.startswith(_COMPARED)
            },
            **{f"{name}_lift": picked[name] / typical for name in _VOTERS},
            **{f"rate_{at}": rates[..., at] for at in range(rates.shape[2])},
            **{f"rate_{at}_lift": rates[..., at] / typical for at in range(rates.shape[2])},
            **{f"progress_{at}": count[:, None] for at, count in enumerate(contexts.progress.T)},
            **gaps(shelf, contexts, items),
        }
        return Shortlists(items, odds, evidence, best[:, length:])


def _blend(chances: Dense, scores: dict[str, Dense], contexts: Contexts) -> Dense:
    """A rough chance for each item: enough to shortlist what any one scorer is sure of."""
    mentioned = contexts.mentioned.nonzero()
    blend = chances.copy()
    for name in _VOTERS:
        votes = scores[name]
        votes[mentioned] = 0
        blend += votes * (_VOTE_SHARE / (votes.sum(axis=1, keepdims=True) + TINY))
    odds = _TRUST * np.log(blend + TINY)
    for name, weight in _BOOSTS.items():
        odds += weight * scores[name]
    odds[mentioned] = IMPOSSIBLE
    return softmax(odds)
