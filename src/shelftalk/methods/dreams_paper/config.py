"""The options of `dreams-paper`, and the published settings that are not options.

None of them follows a default of `dreams`, so tuning that changes nothing here.
"""

from pydantic import Field

from shelftalk.methods.dreams.ablations import Ablation
from shelftalk.methods.dreams.search.rewards import Rewards
from shelftalk.methods.dreams.search.tree import TreeConfig
from shelftalk.methods.options import LONGEST_LIST, Options

OPENING_TURNS = 2
"""These ask the likeliest question, with no search."""
PRIOR_SAMPLES = 3
TREE_WEIGHT = 0.5
"""The weight of a move's share of the visits in the decision. Its prior has the rest."""
UNDECIDED_LEAF = -1.0
ATTITUDES = {"accepted": 10.0, "curious": 5.0, "undecided": 0.0, "rejected": -2.0}
REWARDS = Rewards(explore=0.5, retrieve=1, attitude=1, cost=0.1, acceptance=10, discount=0.95)


class ColumnsConfig(Options):
    columns: tuple[str, ...] = ()
    """The facets to track, ask about and embed. By default, three like the paper's."""
    list_size: int = Field(default=1, ge=1, le=LONGEST_LIST)
    """How many items a reply offers. The published methods offer one."""


class PaperConfig(ColumnsConfig):
    rollouts: int = Field(default=5, ge=3, le=100)
    """The paper's n(El). With fewer than 3, no move could be visited more than another."""
    depth: int = Field(default=3, ge=1, le=10)
    """The paper's k: the turns imagined in each rollout."""
    refinements: int = Field(default=3, ge=1, le=20)
    """The paper's n(Ex): the rewrites of the query."""
    ablation: Ablation = Ablation.NONE

    @property
    def breadth(self) -> int:
        """The most moves to expand. Were each visited once, the prior alone would decide."""
        return (self.rollouts + 1) // 2

    @property
    def tree(self) -> TreeConfig:
        return TreeConfig(self.rollouts, self.depth, REWARDS)
