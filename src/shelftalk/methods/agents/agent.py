"""The course of a turn, which all the agents share: read, retrieve, act."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Reply, Trace, Turn, Weighed
from shelftalk.llm import LLM
from shelftalk.methods.agents.desk import Desk
from shelftalk.methods.dreams_paper.calls import Calls
from shelftalk.methods.dreams_paper.config import ColumnsConfig
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.recommender import Decided
from shelftalk.methods.dreams_paper.replies import as_reply, ending
from shelftalk.methods.dreams_paper.retrieval import PublishedRetrieval
from shelftalk.methods.dreams_paper.state import Move, State
from shelftalk.methods.dreams_paper.subject import Subject
from shelftalk.methods.dreams_paper.tracking import follow
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.replying import TRACED_ITEMS, check_ends_with_user
from shelftalk.preferences import Preferences
from shelftalk.retrieval import Index

AgentConfig = TypeVar("AgentConfig", bound=ColumnsConfig)


@dataclass(frozen=True, slots=True)
class Found:
    rows: list[int]
    """Best first."""
    query: str = ""
    """Empty if the query was the raw dialogue."""
    knowledge: tuple[tuple[str, str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Act:
    turn: Turn
    weighed: tuple[Weighed, ...]
    notes: tuple[str, ...] = ()


class Agent(ABC, Generic[AgentConfig]):
    """It chats and it ranks."""

    llm = "required"

    def __init__(self, index: Index, config: AgentConfig, seed: int, llm: LLM) -> None:
        self._config, self._seed, self._llm = config, seed, llm
        self._subject = Subject(PublishedRetrieval(index, config.columns))

    def reply(self, dialogue: Dialogue) -> Reply:
        return self._decide(dialogue).reply

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        subject, mind = self._subject, Mind(self._subject, Calls(self._llm))
        permitted = checked_mask(allowed, subject.catalog)

        def ranked(dialogue: Dialogue) -> list[str]:
            desk = self._follow(mind, dialogue)
            return [*subject.ids(self._find(desk, k, permitted & subject.unseen(desk.state)).rows)]

        rankings = self._llm.map(ranked, dialogues)
        mind.calls.report()
        return rankings

    def _read(self, desk: Desk) -> State:
        """Take in the last message. By default nothing is tracked."""
        return desk.state

    def _find(self, desk: Desk, k: int, allowed: Mask) -> Found:
        return Found(self._subject.retrieval.search(raw_query(desk), k, allowed))

    @abstractmethod
    def _act(self, desk: Desk, found: Found) -> Act:
        """Choose a move and word it. At least one item was found."""

    def _decide(self, dialogue: Dialogue) -> Decided:
        check_ends_with_user(dialogue)
        subject, mind = self._subject, Mind(self._subject, Calls(self._llm))
        desk = self._follow(mind, dialogue)
        state, unseen = desk.state, subject.unseen(desk.state)
        if turn := ending(mind, state):
            trace = Trace(ranking=subject.top(raw_query(desk), unseen))
            return Decided(state, as_reply(mind, state, turn, trace))
        found = self._find(desk, max(TRACED_ITEMS, desk.list_size), unseen)
        act = self._act(desk, found)
        trace = Trace(
            act.weighed,
            notes=(*act.notes, f"The query: {found.query}") if found.query else act.notes,
            ranking=subject.ids(found.rows[:TRACED_ITEMS]),
            unrefined=subject.top(raw_query(desk), unseen) if found.query else (),
        )
        return Decided(state, as_reply(mind, state, act.turn, trace))

    def _follow(self, mind: Mind, dialogue: Dialogue) -> Desk:
        desk = Desk(mind, State(), self._config.list_size)
        return desk.at(follow(dialogue, self._seed, lambda state: self._read(desk.at(state))))


def raw_query(desk: Desk, last: int | None = None) -> str:
    """The dialogue's words, after the wishes that were given with buttons and so have none."""
    subject, state = desk.subject, desk.state
    typed = Preferences().after(event for turn in state.turns for event in turn.events)
    said = subject.dialogue_query(state, last) if last else subject.dialogue_query(state)
    return f"{subject.summary(typed)} {said}".strip()


def picked(move: Move, among: Sequence[Move]) -> tuple[Weighed, ...]:
    """For a choice that comes with no scores."""
    return tuple(Weighed(one.name, float(one == move), one == move) for one in among)
