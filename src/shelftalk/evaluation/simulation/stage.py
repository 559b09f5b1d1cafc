"""All that a method's conversations share: the method, its users, the judge and the limits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, Protocol

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Recommender
from shelftalk.evaluation.failures import describe_failure
from shelftalk.evaluation.runs import Result
from shelftalk.evaluation.simulation.conversation import play
from shelftalk.evaluation.simulation.episodes import Episode, Player, Task
from shelftalk.evaluation.simulation.judge import Judge
from shelftalk.evaluation.simulation.rule_user import RuleUsers
from shelftalk.evaluation.simulation.scoring import score
from shelftalk.evaluation.simulation.transcripts import episode_record


class Users(Protocol):
    def player(self, task: Task) -> Player: ...


@dataclass(frozen=True, slots=True)
class Played:
    """A conversation as the run stores it."""

    result: Result
    transcript: Mapping[str, Any]
    seconds: float
    """The method's own."""


@dataclass(frozen=True)
class Stage:
    """Safe to share between threads."""

    method: Recommender
    seed: int
    catalog: Catalog
    users: Users
    turns: int
    list_size: int
    judge: Judge | None = None

    def perform(self, task: Task, stopped: Event | None = None) -> Played:
        episode, verdict = self._episode(task, stopped), None
        if self.judge and episode.error is None:
            try:
                verdict = self.judge.verdict(episode)
            except Exception as raised:
                episode = replace(episode, error=describe_failure("judge", raised))
        result = score(
            episode,
            self.catalog,
            turns=self.turns,
            list_size=self.list_size,
            exact=isinstance(self.users, RuleUsers),
            verdict=verdict,
        )
        return Played(result, episode_record(episode), sum(step.seconds for step in episode.steps))

    def _episode(self, task: Task, stopped: Event | None) -> Episode:
        try:
            player = self.users.player(task)
        except Exception as raised:
            return Episode(task, self.seed, (), error=describe_failure("user", raised))
        limits = {"seed": self.seed, "turns": self.turns, "list_size": self.list_size}
        return play(self.method, player, task, self.catalog, stopped=stopped, **limits)
