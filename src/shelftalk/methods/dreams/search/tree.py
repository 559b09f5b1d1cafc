"""Monte Carlo tree search over the states of a conversation, in any world that can imagine one.

A state holds only what the system knows, so no choice in the tree can depend on an imagined
user's secrets. Users are numbered, and a root move's nth visit meets user n. A world that fixes
its users beforehand thus gets every move judged on the same people.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from shelftalk.methods.dreams.search.rewards import Outcome, Rewards

S = TypeVar("S", bound=Hashable)
M = TypeVar("M", bound=Hashable)

Each = Callable[[Callable[[Any], float], Sequence[Any]], Iterable[float]]
"""Like `map`, but it may run the calls concurrently."""

# A lone move needs rollouts only to have a value to report.
_ROLLOUTS_WITHOUT_CHOICE = 20


class World(Protocol[S, M]):
    """Imagines how a conversation goes on."""

    def priors(self, state: S) -> Mapping[M, float]:
        """The moves worth trying, at least one, with positive weights that sum to 1."""
        ...

    def rollout_move(self, state: S) -> M:
        """The move to play beyond the tree."""
        ...

    def step(self, state: S, move: M, user: int) -> tuple[S, Outcome]:
        """Play a move and the imagined user's reply."""
        ...

    def leaf_value(self, state: S, user: int) -> float:
        """The return expected from a state at which the search stops looking."""
        ...


@dataclass(frozen=True, slots=True)
class TreeConfig:
    """The defaults are those of the published methods."""

    rollouts: int
    """Conversations imagined for a decision."""
    depth: int
    """Turns played in each before the rest is estimated."""
    rewards: Rewards
    exploration: float = 1.0
    """UCT's constant, in the units of the rewards."""
    expand_after: int = 1
    """Rollouts from a state before the tree branches there."""
    paired: bool = False
    """Judge a first move by how far it beats the prior's favourite on the same imagined users."""


@dataclass(slots=True)
class Branch(Generic[M]):
    """A move from one state, and what came of it."""

    move: M
    prior: float
    returns: list[float] = field(default_factory=list)
    total: float = 0.0
    """The sum of the returns, each less its baseline where there is one."""
    children: "dict[Hashable, _Node[M]]" = field(default_factory=dict)
    """By the state that the user's reply led to."""

    @property
    def visits(self) -> int:
        return len(self.returns)


@dataclass(slots=True)
class _Node(Generic[M]):
    rollouts: int = 0
    branches: list[Branch[M]] = field(default_factory=list)


def search(world: World[S, M], state: S, config: TreeConfig, each: Each = map) -> list[Branch[M]]:
    """Grow a tree from a state. Gives the root's branches, the prior's favourite first.

    The first visits to the root's branches do not depend on each other, so `each` may play them at
    once. The tree is the same either way.
    """
    tree = _Tree(world, config)
    branches = tree.expand(state)
    favourite = branches[0]
    limit = config.rollouts if len(branches) > 1 else min(config.rollouts, _ROLLOUTS_WITHOUT_CHOICE)

    def play(branch: Branch[M]) -> float:
        return tree.play(state, branch, branch.visits, config.depth)

    def record(branch: Branch[M], value: float) -> None:
        branch.returns.append(value)
        branch.total += value - (favourite.returns[branch.visits - 1] if config.paired else 0.0)

    untried = branches[:limit]
    for branch, value in zip(untried, each(play, untried), strict=True):
        record(branch, value)
    for _ in range(limit - len(untried)):
        branch = tree.select(branches)
        if config.paired and branch.visits == favourite.visits:
            branch = favourite  # It meets each user first, and sets the baseline for the others.
        record(branch, play(branch))
    return branches


def advantage(branch: Branch[M], baseline: Branch[M]) -> tuple[float, float]:
    """How far one root branch beat another on the users that both met, and the standard error."""
    gaps = [ours - theirs for ours, theirs in zip(branch.returns, baseline.returns, strict=False)]
    count = len(gaps)
    mean = sum(gaps) / max(count, 1)
    if count < 2:
        return mean, math.inf
    return mean, math.sqrt(sum((gap - mean) ** 2 for gap in gaps) / (count - 1) / count)


class _Tree(Generic[S, M]):
    def __init__(self, world: World[S, M], config: TreeConfig) -> None:
        self._world = world
        self._config = config
        self._reward = config.rewards.of
        self._discount = config.rewards.discount

    def expand(self, state: S) -> list[Branch[M]]:
        branches = [Branch(move, prior) for move, prior in self._world.priors(state).items()]
        return sorted(branches, key=lambda branch: -branch.prior)

    def select(self, branches: Sequence[Branch[M]]) -> Branch[M]:
        """The untried branch with the best prior, else the best by UCT."""
        visits = [len(branch.returns) for branch in branches]
        if 0 in visits:
            return branches[visits.index(0)]
        reach = self._config.exploration * math.sqrt(2 * math.log(sum(visits)))
        bounds = [b.total / n + reach / math.sqrt(n) for b, n in zip(branches, visits, strict=True)]
        return branches[bounds.index(max(bounds))]

    def play(self, state: S, branch: Branch[M], user: int, depth: int) -> float:
        """The return from taking a branch, with `depth` turns left to play."""
        state, outcome = self._world.step(state, branch.move, user)
        if outcome.accepted:
            return self._reward(outcome)
        node = branch.children.get(state)
        if node is None:
            node = branch.children[state] = _Node()
        return self._reward(outcome) + self._discount * self._visit(state, node, user, depth - 1)

    def _visit(self, state: S, node: _Node[M], user: int, depth: int) -> float:
        if depth == 0 or node.rollouts < self._config.expand_after:
            node.rollouts += 1
            return self._rollout(state, user, depth)
        node.branches = node.branches or self.expand(state)
        branch = self.select(node.branches)
        value = self.play(state, branch, user, depth)
        branch.returns.append(value)
        branch.total += value
        return value

    def _rollout(self, state: S, user: int, depth: int) -> float:
        world, value, weight = self._world, 0.0, 1.0
        for _ in range(depth):
            state, outcome = world.step(state, world.rollout_move(state), user)
            value += weight * self._reward(outcome)
            if outcome.accepted:
                return value
            weight *= self._discount
        return value + weight * world.leaf_value(state, user)
