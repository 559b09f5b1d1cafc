"""SAPIENT-LLM: a tree search chooses between asking about a facet and recommending.

Du, Peng and Ning, "SAPIENT: Mastering Multi-turn Conversational Recommendation with Strategic
Planning and Monte Carlo Tree Search", NAACL 2025, as adapted in arXiv:2609.00618, appendix A.1.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import Field

from shelftalk.catalog import Facet
from shelftalk.methods.agents.agent import Act, Agent, Found
from shelftalk.methods.agents.desk import Desk
from shelftalk.methods.agents.planning import AgentWorld, planned
from shelftalk.methods.dreams.search.rewards import Rewards
from shelftalk.methods.dreams.search.tree import TreeConfig
from shelftalk.methods.dreams_paper.config import ColumnsConfig
from shelftalk.methods.dreams_paper.state import RECOMMEND, Move, State

_REWARDS = Rewards(explore=0.01, retrieve=0, attitude=0.1, cost=0, acceptance=1, discount=0.95)
_CANDIDATES = 50


class SapientConfig(ColumnsConfig):
    rollouts: int = Field(default=6, ge=2, le=100)
    """The futures imagined for a decision."""
    depth: int = Field(default=3, ge=1, le=10)
    """The turns in each."""


class SapientLlm(Agent[SapientConfig]):
    Config = SapientConfig

    def _read(self, desk: Desk) -> State:
        return desk.mind.read(desk.state)

    def _act(self, desk: Desk, found: Found) -> Act:
        tree = TreeConfig(self._config.rollouts, self._config.depth, _REWARDS)
        return planned(desk, found, _AskOrRecommend(desk), tree)


class _AskOrRecommend(AgentWorld):
    def weights(self, state: State) -> Mapping[Move, float]:
        """The tree chooses the kind of move. The candidates choose the facet."""
        subject = self._desk.subject
        missing, asked = subject.missing(state.preferences), state.moves_made
        questions = [m for m in self._desk.questions if m.column in missing and m not in asked]
        if not questions:
            return {RECOMMEND: 1.0}
        rows = self.candidates(state, _CANDIDATES)
        best = max(questions, key=lambda move: _split(subject.facets[move.column or ""], rows))
        return {best: 1.0, RECOMMEND: 1.0}


def _split(facet: Facet, rows: Sequence[int]) -> float:
    """The entropy of the facet's most dividing value among the rows."""
    counts = Counter(value for row in rows for value in facet.values_of(row))
    shares = (count / len(rows) for count in counts.values() if count < len(rows))
    return max((-p * math.log2(p) - (1 - p) * math.log2(1 - p) for p in shares), default=0.0)
