"""States and moves of an imagined conversation, and the greedy rule that is the search's prior."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from shelftalk.dialogue import Action
from shelftalk.methods.dreams.search.bits import Bits
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.questions import Question

MAX_QUESTIONS_IN_A_ROW = 2
SECOND_CHOICE = 0.3
"""The prior of a kind of move that the rule would not make, against one that it would."""


class State(NamedTuple):
    """What the system knows."""

    live: Bits
    """The candidates that fit every answer and have not been shown."""
    asked: int
    """A bit for each question that has been put."""
    questions_in_a_row: int
    informed: bool
    turn: int


class Move(NamedTuple):
    action: Action
    question: int | None = None
    """The position of the question or follow-up among those that are worth asking."""
    reflects: bool = False
    """Whether the move comes of reflecting on the rejected list."""


class GreedyRule:
    """Ask what is expected to reveal most, and show a list with it once anything is known."""

    def __init__(
        self, questions: Sequence[Question], list_size: int, crowding: float, config: SearchConfig
    ) -> None:
        self._questions = questions
        self._lists_a_candidate = crowding / list_size
        self._config = config

    def gains(self, state: State) -> dict[int, float]:
        """The bits expected from each open question; none when few candidates are left."""
        lists = state.live.bit_count() * self._lists_a_candidate
        if round(lists, 6) <= self._config.few_lists:
            return {}
        # Once the candidates fit into one list, narrowing them further is worth nothing.
        enough = math.log2(lists)
        return {
            position: question.chance * min(question.bits, enough)
            for position, question in enumerate(self._questions)
            if not state.asked >> position & 1
        }

    def weights(self, state: State, gains: dict[int, float]) -> dict[Move, float]:
        """A weight for every move; the rule's own choice has 1."""
        if not gains:
            return {Move(Action.RECOMMEND): 1.0}
        may_ask = state.questions_in_a_row < MAX_QUESTIONS_IN_A_ROW
        lists, asks = (
            (1.0, SECOND_CHOICE) if state.informed or not may_ask else (SECOND_CHOICE, 1.0)
        )
        best = max(gains.values())
        weights = {Move(Action.RECOMMEND, q): lists * gain / best for q, gain in gains.items()}
        if may_ask:
            weights |= {Move(Action.ASK, q): asks * gain / best for q, gain in gains.items()}
        return weights
