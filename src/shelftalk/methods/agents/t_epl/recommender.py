"""T-EPL: a tree search over dialogue acts, in which remembered outcomes replace the rollouts.

Dao, Deng, Bui, Le and Liao, "Experience as Source for Anticipation and Planning: Experiential
Policy Learning for Target-driven Recommendation Dialogues", Findings of EMNLP 2024, as adapted in
arXiv:2609.00618, appendix A.1.
"""

from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from shelftalk.dialogue import SimulatedUser, Training
from shelftalk.errors import warn
from shelftalk.llm import LLM
from shelftalk.methods.agents.agent import Act, Agent, Found
from shelftalk.methods.agents.desk import CLARIFY, Desk
from shelftalk.methods.agents.planning import AgentWorld, planned
from shelftalk.methods.agents.t_epl.memory import Memory, Remembered
from shelftalk.methods.dreams.search.rewards import Rewards
from shelftalk.methods.dreams.search.tree import TreeConfig
from shelftalk.methods.dreams_ea.experience import state_text
from shelftalk.methods.dreams_ea.practice import converse, practise
from shelftalk.methods.dreams_paper.config import ColumnsConfig
from shelftalk.methods.dreams_paper.state import REFLECT, Move, State
from shelftalk.retrieval import Index

_REWARDS = Rewards(explore=0, retrieve=0, attitude=0, cost=0, acceptance=1, discount=0.95)
_CANDIDATES = 5
_BREADTH = 3


class TEplConfig(ColumnsConfig):
    rollouts: int = Field(default=6, ge=2, le=100)
    """The futures imagined for a decision."""
    depth: int = Field(default=2, ge=1, le=10)
    """The turns in each, before the memory values the rest."""
    neighbours: int = Field(default=10, ge=1)
    """The remembered states that value one."""


class TEpl(Agent[TEplConfig]):
    Config = TEplConfig
    needs_users = True
    needs_validation = False

    def __init__(self, index: Index, config: TEplConfig, seed: int, llm: LLM) -> None:
        super().__init__(index, config, seed, llm)
        self._encoder = self._subject.retrieval.encoder
        self._memory = Memory((), self._encoder)

    def fit(self, training: Training) -> None:
        entries = practise("t-epl", training, self._llm, self._remembered)
        if not any(entry.outcome > 0 for entry in entries):
            warn("No simulated user accepted an item, so t-epl remembers only failures.")
        self._memory = Memory(entries, self._encoder)

    def save(self, folder: Path) -> None:
        self._memory.save(folder)

    def load(self, folder: Path) -> None:
        self._memory = Memory.load(folder, self._encoder)

    def _remembered(self, user: SimulatedUser) -> list[Remembered]:
        subject, decisions = self._subject, converse(self._decide, user)
        offered = [one.reply.items[0].id for one in decisions if one.reply.items]
        ranked = [one.reply.trace.ranking[0] for one in decisions if one.reply.trace.ranking]
        if not (ids := offered or ranked) or (row := subject.catalog.row(ids[-1])) is None:
            return []
        outcome = 1 if user.accepted else -1
        return [
            Remembered(
                state=state_text(subject.state(decided.state)),
                item=subject.retrieval.text(row),
                outcome=round(outcome * _REWARDS.discount ** (len(decisions) - 1 - at), 4),
            )
            for at, decided in enumerate(decisions)
        ]

    def _read(self, desk: Desk) -> State:
        return desk.mind.read(desk.state)

    def _act(self, desk: Desk, found: Found) -> Act:
        tree = TreeConfig(self._config.rollouts, self._config.depth, _REWARDS, expand_after=0)
        return planned(desk, found, _Acts(desk, self._memory, self._config.neighbours), tree)


class _Acts(AgentWorld):
    def __init__(self, desk: Desk, memory: Memory, neighbours: int) -> None:
        super().__init__(desk)
        self._memory, self._neighbours = memory, neighbours
        self._prior = desk.mind.prior(desk.state, self._acts(desk.state))

    def weights(self, state: State) -> Mapping[Move, float]:
        """Deeper states reuse the root's prior."""
        acts = [act for act in self._acts(state) if self._prior.get(act)]
        acts.sort(key=lambda act: -self._prior[act])
        return {act: self._prior[act] for act in acts[:_BREADTH]}

    def leaf_value(self, state: State, user: int) -> float:
        subject = self._desk.subject
        items = [*map(subject.retrieval.text, self.candidates(state, _CANDIDATES))]
        return self._memory.value(state_text(subject.state(state)), items, self._neighbours)

    def _acts(self, state: State) -> list[Move]:
        """Only what is uncertain is asked about, and only what was said can be clarified."""
        subject = self._desk.subject
        uncertain = (None, *subject.missing(state.preferences))
        acts = [m for m in subject.moves(state) if m != REFLECT and m.column in uncertain]
        return [*acts, CLARIFY] if state.preferences.wishes else acts
