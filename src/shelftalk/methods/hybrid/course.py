"""Training in time order: each stretch of the log is predicted from what came before it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from shelftalk.dialogue import Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.contexts import Examples, Transcripts
from shelftalk.methods.hybrid.matrices import Dense
from shelftalk.methods.hybrid.proposals import Proposer
from shelftalk.methods.hybrid.shelf import Shelf
from shelftalk.methods.hybrid.trees import Lessons, Trees
from shelftalk.progress import Advance

_STRETCHES = (0.52, 0.68, 0.84, 1.0)
_FEWEST_LESSONS = 500
_FEWEST_CHECKS = 50
_DEPTHS = (1, 10, 50)

STEPS = len(_STRETCHES) + 1


class Course:
    """The trees never see the first stage score a dialogue that it learnt, or an earlier one."""

    def __init__(self, shelf: Shelf, training: Training, config: HybridConfig, seed: int) -> None:
        splits = (training.dialogues, training.validation)
        self._shelf, self._config, self._seed = shelf, config, seed
        self._transcripts = Transcripts(shelf, [r.turns for split in splits for r in split])
        self._examples = examples = self._transcripts.examples()
        if not len(examples):
            raise ShelftalkError(
                "The training dialogues mention no item of the catalogue, so hybrid has nothing to "
                "learn from. Check that they name items by the catalogue's ids."
            )
        # Validation is a sample of the same log, so a place in either split tells the time.
        self._times = np.concatenate([(np.arange(len(s)) + 0.5) / max(len(s), 1) for s in splits])
        self._time = self._times[examples.dialogue]
        self._validating = examples.dialogue >= len(training.dialogues)
        self._scored = examples.by_system & (self._time >= _STRETCHES[0])

    def first_stage(self, until: float = 1.0) -> Proposer:
        past, ages = self._examples.where(self._time < until), 1 - self._times / until
        rng = np.random.default_rng(self._seed)
        return Proposer.fit(self._shelf, self._transcripts, past, ages, self._config, rng)

    def second_stage(self, advance: Advance) -> tuple[Trees | None, str]:
        """The trees, if the log is long enough for them, and a note on how they did."""
        if not self._config.most_trees:
            return None, "The first stage ranks alone, since most_trees is 0."
        validating = self._validating[self._scored]
        too_few = (
            f"The first stage ranks alone: the trees need {_FEWEST_LESSONS} recommendations in the "
            f"later half of the training dialogues, and {_FEWEST_CHECKS} in that of validation."
        )
        if (~validating).sum() < _FEWEST_LESSONS or validating.sum() < _FEWEST_CHECKS:
            return None, too_few
        if self._time.min() >= _STRETCHES[0]:
            return None, "The first stage ranks alone: the earlier half of the log names no item."
        taught, checked = zip(*self._lessons(advance), strict=True)
        lessons, checks = Lessons.joined(taught), Lessons.joined(checked)
        if not len(lessons) or not checks.credit.any():
            return None, "The first stage ranks alone: its shortlists held no recommended item."
        trees = Trees.fit(lessons, checks, self._config.most_trees, self._seed)
        return trees, _report(trees, checks)

    def _lessons(self, advance: Advance) -> Iterator[tuple[Lessons, Lessons]]:
        """Batches of lessons to learn from, and to check by."""
        for start, end in pairwise(_STRETCHES):
            chosen = self._scored & (self._time >= start) & (self._time < end)
            validating, done = self._validating[chosen], 0
            for batch in self._outcomes(self.first_stage(start), self._examples.where(chosen)):
                checking = validating[done : (done := done + len(batch))]
                yield batch.where(~checking & batch.credit.any(axis=1)), batch.where(checking)
            advance(1)

    def _outcomes(self, proposer: Proposer, examples: Examples) -> Iterator[Lessons]:
        shelf, done = self._shelf, 0
        anything = np.ones(len(shelf.ids), np.bool_)
        for lists in proposer.shortlists(
            shelf, examples.contexts, self._config.shortlist, anything
        ):
            targets: Dense = examples.targets[done : (done := done + len(lists.items))].toarray()
            credit = np.take_along_axis(targets, lists.items, 1) / targets.sum(axis=1)[:, None]
            yield Lessons(lists.table(), lists.odds, credit)


def _report(trees: Trees, checks: Lessons) -> str:
    after, before = (
        " / ".join(f"{checks.recall(scores, k):.3f}" for k in _DEPTHS)
        for scores in (trees.scores(checks.table, checks.odds), checks.odds)
    )
    return (
        f"On {len(checks):,} later validation turns, without repeats and with mentioned items "
        f"hidden, R@1 / 10 / 50 is {after} with {len(trees)} trees, and {before} without."
    )
