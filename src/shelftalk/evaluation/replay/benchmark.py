"""One data set under one set of rules, ready to score any source of rankings."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean

from shelftalk.datasets import Dataset
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import Entry, Journal, open_journal
from shelftalk.evaluation.replay.instances import Case, instances_of, scored, select_cases
from shelftalk.evaluation.replay.popularity import training_mentions
from shelftalk.evaluation.replay.predictions import (
    PREDICTIONS_FILE,
    prediction,
    read_predictions,
    seed_file,
)
from shelftalk.evaluation.replay.rules import DEPTH, Rules
from shelftalk.evaluation.replay.scoring import SHOWN, Rankings, Scorer
from shelftalk.evaluation.replay.sources import Source, Stored
from shelftalk.evaluation.runs import MethodRun, Result, read_method
from shelftalk.llm import Usage
from shelftalk.progress import progress

_DIALOGUES_A_BATCH = 128
_DIALOGUES_A_BATCH_WITH_LLM = 16
"""Each takes seconds, and an unfinished batch is redone."""

Opener = Callable[[int], tuple[Source, float, Sequence[str]]]
"""From a seed to a source, the seconds of its training, and notes on it."""


class Benchmark:
    def __init__(self, dataset: Dataset, rules: Rules) -> None:
        self.rules = rules
        self.dataset = dataset
        self._recordings = dataset.unmerged(rules.split)
        self.known = frozenset(dataset.item_ids)
        self._cases = select_cases(self._recordings, rules)
        self._instances = scored(self._cases, rules)
        if not self._instances:
            raise ShelftalkError(
                f"The {rules.split} split of {dataset.name} has nothing to score: no system turn "
                "after the first mentions a target. Try another --split, or --keep-repeats."
            )

    def read(self, path: Path) -> Stored:
        """The rankings in a predictions file."""
        turns = {one.id: [at.turn for at in instances_of(one)] for one in self._recordings}
        return Stored(read_predictions(path, turns, self.known, self._instances))

    def score(
        self, run: Path, entry: Entry, open_source: Opener, usage: Usage | None = None
    ) -> MethodRun:
        """Do what the run still lacks for this entry. A finished seed's source is never opened."""
        with open_journal(run, entry) as journal:
            if not journal.complete:
                files = _prediction_files(entry.seeds)
                for seed, file in files.items():
                    self._score_seed(journal, entry.name, seed, file, open_source, usage)
                coverage = fmean(self._coverage(journal.folder / file) for file in files.values())
                journal.finish({"coverage": coverage, "known_targets": self._known_targets()})
            return read_method(journal.folder)

    def sample(self, size: int) -> tuple[list[Case], float]:
        """Dialogues from all over the run, and how many times as many instances the run has."""
        cases = self._cases[:: -(-len(self._cases) // size)]
        return cases, sum(map(len, self._cases)) / sum(map(len, cases))

    def popularity(self) -> MethodRun:
        """What the items most mentioned in training would score. It needs no catalogue."""
        depth = DEPTH + max(len(instance.earlier) for instance in self._instances)
        best = [item for item, _ in self._mentions.most_common() if item in self.known][:depth]
        rankings = self._shown(self._cases, {instance.key: best for instance in self._instances})
        return MethodRun("popularity", results=self._results(self._cases, rankings, 0, both=False))

    @cached_property
    def _mentions(self) -> Counter[str]:
        return training_mentions(self.dataset)

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self._cases, self.rules, self._mentions)

    def _score_seed(
        self,
        journal: Journal,
        name: str,
        seed: int,
        file: str,
        open_source: Opener,
        usage: Usage | None,
    ) -> None:
        size = _DIALOGUES_A_BATCH if usage is None else _DIALOGUES_A_BATCH_WITH_LLM
        if not (batches := self._batches_left(journal, seed, size)):
            return
        with journal.metering(usage):
            source, training_seconds, notes = open_source(seed)
        both = source.covers(self._cases)
        partial = "Its file lacks the turns that only repeat items, so it has no figures with them."
        journal.prepared(seed, training_seconds, notes if both else [*notes, partial])
        with progress(f"Scoring {name}", sum(map(len, batches))) as advance:
            for batch in batches:
                with journal.scoring(usage):
                    answers, seconds = source.rank(batch)
                rankings = self._shown(batch, answers)
                lines = [prediction(one, rankings[one.key]) for one in scored(batch, self.rules)]
                journal.append(self._results(batch, rankings, seed, both), seconds, {file: lines})
                advance(len(batch))
        journal.prepared(seed, training_seconds, source.remarks())

    def _batches_left(self, journal: Journal, seed: int, size: int) -> list[Sequence[Case]]:
        """Batches are always cut at the same places, since their makeup can sway a last digit."""
        done = journal.done()
        starts = range(0, len(self._cases), size)
        batches = (self._cases[start : start + size] for start in starts)
        return [
            batch
            for batch in batches
            if not any((seed, instance.key) in done for case in batch for instance in case)
        ]

    def _shown(self, cases: Iterable[Case], answers: Rankings) -> Rankings:
        hide = self.rules.hide_mentioned
        return {
            one.key: [item for item in ranking if not (hide and item in one.earlier)][:DEPTH]
            for case in cases
            for one in case
            if (ranking := answers.get(one.key)) is not None
        }

    def _results(
        self, cases: Iterable[Case], rankings: Rankings, seed: int, both: bool
    ) -> list[Result]:
        return [one for case in cases for one in self._scorer.results(case, rankings, seed, both)]

    def _known_targets(self) -> float:
        targets = (item for one in self._instances for item in one.targets(self.rules.keep_repeats))
        return fmean(item in self.known for item in targets)

    def _coverage(self, predictions: Path) -> float:
        with predictions.open("rb") as lines:
            shown = {item for line in lines for item in json.loads(line)["ranking"][:SHOWN]}
        return len(shown) / len(self.known)


def _prediction_files(seeds: Sequence[int]) -> dict[int, str]:
    return {seeds[0]: PREDICTIONS_FILE, **{seed: seed_file(seed) for seed in seeds[1:]}}
