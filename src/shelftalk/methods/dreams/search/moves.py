"""States and moves of an imagined conversation, and the greedy rule that is the search's prior."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from shelftalk.dialogue import Action
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.questions import Question
from shelftalk.methods.dreams.search.situation import Situation

MAX_QUESTIONS_IN_A_ROW = 2
FEW_LISTS = 2
"""When the candidates fit into this many lists, they are shown with no question."""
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
    may_invite: bool


class Move(NamedTuple):
    action: Action
    question: int | None = None
    """The position of the question or follow-up among those that are worth asking.

    To ask with none is to ask an open question.
    """
    reflects: bool = False
    """Whether the move comes of reflecting on the rejected list."""


def list_is_due(situation: Situation, belief: Belief, config: SearchConfig) -> bool:
    """Whether the rule shows a list now, or holds it back for a question."""
    if situation.requested or situation.questions_in_a_row >= MAX_QUESTIONS_IN_A_ROW:
        return True
    return situation.informed and belief.chance_of_first(situation.list_size) >= config.list_chance


class GreedyRule:
    """Ask what is expected to reveal most, and show a list with it if one may well be taken."""

    def __init__(
        self, questions: Sequence[Question], list_size: int, crowding: float, config: SearchConfig
    ) -> None:
        self._questions = questions
        self._lists_a_candidate = crowding / list_size
        self._config = config

    def gains(self, state: State) -> dict[int, float]:
        """The bits expected from each question not yet put; none when few candidates are left."""
        if self._are_few(state):
            return {}
        # Once the candidates fit into one list, narrowing them further is worth nothing.
        enough = math.log2(self._lists(state))
        return {
            position: question.chance * min(question.bits, enough)
            for position, question in enumerate(self._questions)
            if not state.asked >> position & 1
        }

    def lists_now(self, state: State) -> bool:
        """As `list_is_due`, judged by the number of candidates alone."""
        return state.informed and self._lists(state) * self._config.list_chance**2 <= 1

    def weights(self, state: State, gains: dict[int, float], lists_now: bool) -> dict[Move, float]:
        """A weight for every move; the rule's own choice has the most."""
        may_ask = state.questions_in_a_row < MAX_QUESTIONS_IN_A_ROW
        lists, asks = (1.0, SECOND_CHOICE) if lists_now or not may_ask else (SECOND_CHOICE, 1.0)
        best = max(gains.values(), default=0.0)
        weights = {Move(Action.RECOMMEND, q): lists * gain / best for q, gain in gains.items()}
        weights = weights or {Move(Action.RECOMMEND): lists}
        if may_ask:
            weights |= {Move(Action.ASK, q): asks * gain / best for q, gain in gains.items()}
        if may_ask and state.may_invite and state.informed and not self._are_few(state):
            # An open question takes more thought, so it comes after those on columns.
            weights[Move(Action.ASK)] = asks * (SECOND_CHOICE if gains else 1.0)
        return weights

    def _are_few(self, state: State) -> bool:
        return round(self._lists(state), 6) <= FEW_LISTS

    def _lists(self, state: State) -> float:
        return state.live.bit_count() * self._lists_a_candidate
