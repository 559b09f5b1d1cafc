"""Learning by talking to simulated users. `dreams-ea` keeps each decision as a case."""

from collections.abc import Callable
from typing import TypeVar

from shelftalk.dialogue import Dialogue, SimulatedUser, Training, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLM
from shelftalk.methods.dreams_ea.experience import Case
from shelftalk.methods.dreams_paper.config import REWARDS
from shelftalk.methods.dreams_paper.recommender import Decided, DreamsPaper
from shelftalk.methods.dreams_paper.state import Move
from shelftalk.methods.dreams_paper.subject import transcript
from shelftalk.progress import progress

Lesson = TypeVar("Lesson")

_MOST_TURNS = 10


def practise(
    method: str, training: Training, llm: LLM, learn: Callable[[SimulatedUser], list[Lesson]]
) -> list[Lesson]:
    """All that `learn` makes of a conversation with each of the users."""
    if not training.users:
        raise ShelftalkError(
            f"{method} learns by talking to simulated users, and was given none. Pass some to "
            "`fit` as Training(users=...), or train it with `shelftalk train`."
        )
    with progress("Practising on simulated users", len(training.users)) as advance:

        def counted(user: SimulatedUser) -> list[Lesson]:
            lessons = learn(user)
            advance(1)
            return lessons

        return [lesson for lessons in llm.map(counted, training.users) for lesson in lessons]


def converse(decide: Callable[[Dialogue], Decided], user: SimulatedUser) -> list[Decided]:
    turns: list[Turn] = []
    decisions: list[Decided] = []
    message: str | None = user.opening()
    while message is not None and not user.accepted and len(decisions) < _MOST_TURNS:
        turns.append(Turn("user", message))
        decisions.append(decide(turns))
        turns.append(decisions[-1].reply.as_turn())
        message = user.respond(decisions[-1].reply)
    return decisions


def cases_of(teacher: DreamsPaper, user: SimulatedUser) -> list[Case]:
    decisions = converse(teacher.decide, user)
    return [
        Case(
            dialogue=transcript(decided.state),
            state=teacher.subject.state(decided.state),
            action=Move(decided.reply.action, decided.reply.asks).name,
            reason=decided.reason,
            query=decided.query,
            reward=round(user.accepted * REWARDS.discount ** (len(decisions) - 1 - at), 4),
        )
        for at, decided in enumerate(decisions)
        if decided.reason
    ]
