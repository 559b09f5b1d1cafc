"""The tree and the rewards, in small worlds whose best moves are known."""

import math
import random

import pytest

from shelftalk.methods.dreams.search.rewards import Outcome, Rewards
from shelftalk.methods.dreams.search.tree import Branch, TreeConfig, advantage, search

PLAIN = Rewards(explore=1, retrieve=0, attitude=0, cost=0, acceptance=0, discount=1)


class Maze:
    """A state is the moves made so far. The prior and the rollouts always go left."""

    def __init__(self, prizes, luck=lambda user: 0.0, leaf=0.0):
        self.prizes, self.luck, self.leaf = prizes, luck, leaf
        self.steps = []

    def priors(self, state):
        return {"R": 0.2, "L": 0.8}

    def rollout_move(self, state):
        return "L"

    def step(self, state, move, user):
        path = state + move
        self.steps.append((path, user))
        return path, Outcome(explore=self.prizes.get(path, 0.0) + self.luck(user))

    def leaf_value(self, state, user):
        return self.leaf


def test_a_reward_weighs_every_term():
    rewards = Rewards(explore=1, retrieve=10, attitude=100, cost=1000, acceptance=10000)
    outcome = Outcome(explore=2, retrieve=3, attitude=-4, cost=5, accepted=True)
    assert rewards.of(outcome) == 2 + 30 - 400 - 5000 + 10000


@pytest.mark.parametrize("expand_after", [0, 5])
def test_a_return_is_the_discounted_rewards_and_then_the_leaf(expand_after):
    world = Maze({"L": 1, "LL": 2, "LLL": 99}, leaf=8)
    rewards = PLAIN.model_copy(update={"discount": 0.5})
    config = TreeConfig(rollouts=1, depth=2, expand_after=expand_after, rewards=rewards)
    assert search(world, "", config)[0].returns == [1 + 0.5 * 2 + 0.25 * 8]


def test_acceptance_ends_a_rollout():
    class Shop(Maze):
        def step(self, state, move, user):
            return state + move, Outcome(accepted=state == "L")

    config = TreeConfig(rollouts=1, depth=9, rewards=Rewards(acceptance=5))
    assert search(Shop({}, leaf=-99), "", config)[0].returns == [-1 - 1 + 5]


@pytest.mark.parametrize("paired", [True, False])
def test_the_tree_finds_a_prize_that_no_rollout_would(paired):
    world = Maze({"L": 0.3, "RRR": 1})
    config = TreeConfig(rollouts=300, depth=3, exploration=0.5, paired=paired, rewards=PLAIN)
    left, right = search(world, "", config)
    assert advantage(right, left)[0] > 0.4
    assert left.visits + right.visits == config.rollouts


def test_uct_spends_most_visits_on_the_better_move_and_some_on_the_other():
    config = TreeConfig(rollouts=100, depth=1, rewards=PLAIN)
    left, right = search(Maze({"R": 1}), "", config)
    assert right.visits > 80
    assert left.visits > 1


def test_a_handful_of_rollouts_tries_each_move_in_order_of_prior():
    world = Maze({})
    search(world, "", TreeConfig(rollouts=2, depth=1, rewards=PLAIN))
    assert [path for path, _ in world.steps] == ["L", "R"]


def test_meeting_the_same_users_cancels_their_luck():
    world = Maze({"R": 0.01}, luck=lambda user: random.Random(user).gauss(0, 100))
    left, right = search(world, "", TreeConfig(rollouts=40, depth=1, paired=True, rewards=PLAIN))
    assert advantage(right, left) == pytest.approx((0.01, 0), abs=1e-9)


def test_an_advantage_counts_only_shared_users():
    baseline = Branch("L", 0.5, returns=[0, 0, 50])
    assert advantage(Branch("R", 0.5, returns=[1, 3]), baseline) == (2, 1)
    assert advantage(Branch("R", 0.5, returns=[1]), baseline) == (1, math.inf)
