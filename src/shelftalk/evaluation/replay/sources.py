"""Where rankings come from: a method that is asked, or a table that is looked up."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from time import perf_counter
from typing import Protocol

from shelftalk.dialogue import Ranker
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.replay.instances import Case, Instance
from shelftalk.evaluation.replay.predictions import ranking_fault
from shelftalk.evaluation.replay.rules import DEPTH
from shelftalk.evaluation.replay.scoring import Rankings
from shelftalk.methods.counts import Counts


class Source(Protocol):
    def covers(self, cases: Sequence[Case]) -> bool:
        """Whether it has a ranking for every instance, even those outside the run's reading."""
        ...

    def rank(self, cases: Sequence[Case]) -> tuple[Rankings, float]:
        """The rankings, and the seconds that the method spent on them."""
        ...

    def remarks(self) -> list[str]:
        """On the rankings that it has given."""
        ...


@dataclass(frozen=True, slots=True)
class Stored:
    rankings: Rankings

    def covers(self, cases: Sequence[Case]) -> bool:
        return all(instance.key in self.rankings for case in cases for instance in case)

    def rank(self, cases: Sequence[Case]) -> tuple[Rankings, float]:
        return self.rankings, 0.0

    def remarks(self) -> list[str]:
        return []


@dataclass(frozen=True, slots=True)
class Asked:
    name: str
    ranker: Ranker
    known: Container[str]
    hide_mentioned: bool

    def covers(self, cases: Sequence[Case]) -> bool:
        return True

    def rank(self, cases: Sequence[Case]) -> tuple[Rankings, float]:
        rankings: dict[str, Sequence[str]] = {}
        seconds = 0.0
        # A later context holds an earlier instance's targets. So a call has one instance of each
        # dialogue, and the earlier ones go first.
        for wave in zip_longest(*cases):
            instances = [instance for instance in wave if instance is not None]
            contexts = [instance.context(self.known) for instance in instances]
            spare = max(len(one.earlier) for one in instances) if self.hide_mentioned else 0
            start = perf_counter()
            answers = self.ranker.rank(contexts, DEPTH + spare)
            seconds += perf_counter() - start
            rankings |= self._checked(instances, answers)
        return rankings, seconds

    def remarks(self) -> list[str]:
        counts = getattr(self.ranker, "counts", None)
        totals = counts.snapshot() if isinstance(counts, Counts) else {}
        if not (titles := totals.get("titles")):
            return []
        unmatched = totals.get("unmatched", 0)
        return [f"Of {titles:,} titles that its model named, {unmatched:,} matched no item."]

    def _checked(self, instances: Sequence[Instance], answers: list[list[str]]) -> Rankings:
        if not isinstance(answers, Sequence) or len(answers) != len(instances):
            raise ShelftalkError(
                f"{self.name} did not give {len(instances)} rankings for as many dialogues. "
                "Its rank() must return a list of ids for each."
            )
        for instance, ranking in zip(instances, answers, strict=True):
            if fault := ranking_fault(ranking, self.known):
                raise ShelftalkError(
                    f"{self.name} gave a bad ranking at turn {instance.turn} of dialogue "
                    f"{instance.recording.id}: {fault}. Its rank() must return distinct ids from "
                    "the catalogue, as strings."
                )
        return {one.key: list(ranking) for one, ranking in zip(instances, answers, strict=True)}
