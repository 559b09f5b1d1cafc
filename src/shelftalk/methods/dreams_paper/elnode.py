"""ELNode: the next move, by the paper's blend of the tree's visits and the model's prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from shelftalk.dialogue import Weighed
from shelftalk.methods.dreams.search.tree import search
from shelftalk.methods.dreams_paper.config import OPENING_TURNS, TREE_WEIGHT, PaperConfig
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.state import Move, State
from shelftalk.methods.dreams_paper.world import ModelWorld


@dataclass(frozen=True, slots=True)
class Choice:
    move: Move
    reason: str
    weighed: tuple[Weighed, ...] = ()


def choose(mind: Mind, state: State, config: PaperConfig) -> Choice:
    prior = mind.prior(state, mind.subject.moves(state))
    if not config.ablation.searches_actions:
        return _likeliest(prior, list(prior), "The model chose, with no search.")
    if len(state.replies) < OPENING_TURNS:
        missing = mind.subject.missing(state.preferences)
        if new := [m for m in prior if m.column in missing and m not in state.moves_made]:
            return _likeliest(prior, new, "An opening turn asks the likeliest new question.")
    if sum(share > 0 for share in prior.values()) == 1:
        return _likeliest(prior, list(prior), "No other move had a chance, so none was searched.")
    return _searched(mind, state, prior, config)


def _likeliest(prior: Mapping[Move, float], among: list[Move], reason: str) -> Choice:
    chosen = max(among, key=prior.__getitem__)
    weighed = (Weighed(move.name, 0.0, move == chosen, share, 0) for move, share in prior.items())
    return Choice(chosen, reason, tuple(weighed))


def _searched(mind: Mind, state: State, prior: Mapping[Move, float], config: PaperConfig) -> Choice:
    world = ModelWorld(mind, state, prior, config.breadth)
    branches = search(world, state, config.tree, mind.calls.each)
    chosen = max(
        branches,
        key=lambda branch: (
            TREE_WEIGHT * branch.visits / config.rollouts + (1 - TREE_WEIGHT) * prior[branch.move]
        ),
    )
    verdict = "kept" if chosen is branches[0] else "overruled"
    reason = (
        f'The search {verdict} the prior, "{branches[0].move.name}": "{chosen.move.name}" had '
        f"{chosen.visits} of {config.rollouts} visits and a mean return of "
        f"{fmean(chosen.returns):.2f}."
    )
    weighed = (
        Weighed(b.move.name, fmean(b.returns), b is chosen, prior[b.move], b.visits)
        for b in branches
    )
    return Choice(chosen.move, reason, tuple(weighed))
