"""Simulated users for a method that learns by talking."""

from collections.abc import Callable

from shelftalk.dialogue import Reply
from shelftalk.errors import warn
from shelftalk.evaluation.failures import describe_failure
from shelftalk.evaluation.simulation.episodes import Player, Task, Utterance
from shelftalk.llm import LLMFailure

_GREETING = "Hello."


class PracticeUser:
    """A player as a method may know them: by their words, and by whether they took a target."""

    def __init__(self, player: Player, task: Task) -> None:
        self._player, self._targets = player, task.targets
        self.accepted = False

    def opening(self) -> str:
        said = _attempt(self._player.opening, "They open with a plain greeting.")
        return said.text if said else _GREETING

    def respond(self, reply: Reply) -> str | None:
        said = _attempt(lambda: self._player.respond(reply), "They leave.")
        if said is None:
            return None
        self.accepted = said.accepted in self._targets
        return None if said.leaves or said.accepted is not None else said.text


def _attempt(speak: Callable[[], Utterance], instead: str) -> Utterance | None:
    """A useless reply is cached like any other, so it would end every attempt to train."""
    try:
        return speak()
    except LLMFailure as failure:
        warn(f"{describe_failure('practice user', failure)} {instead}")
        return None
