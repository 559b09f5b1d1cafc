"""Runs the search for one turn, and reports what it chose and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Weighed
from shelftalk.errors import ShelftalkError
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.moves import Move
from shelftalk.methods.dreams.search.questions import Question, worthwhile_questions
from shelftalk.methods.dreams.search.reflection import Doubt, reflect
from shelftalk.methods.dreams.search.situation import Situation
from shelftalk.methods.dreams.search.tree import Branch, advantage, search
from shelftalk.methods.dreams.search.world import CatalogWorld
from shelftalk.preferences import Range, Value, Want

# A standard error from fewer users than this is itself too uncertain to overrule the prior.
_MIN_VISITS = 20


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    """ASK, RECOMMEND or EXPLAIN."""
    column: str | None = None
    """What the question or the follow-up is about. An open question has none."""
    options: tuple[Want | Range, ...] = ()
    """Up to four answers to offer. Each fits a candidate that is not in `rows`."""
    rows: tuple[int, ...] = ()
    """The items to recommend. An explanation is of the list that stands, so it has none."""
    doubted: Value | None = None
    """What reflection blamed for the rejection."""
    weighed: tuple[Weighed, ...] = ()
    notes: tuple[str, ...] = ()


Policy = Callable[[Catalog, Situation, SearchConfig, int], Decision]
"""Chooses the action of a turn. The last argument is a seed."""


def decide(catalog: Catalog, situation: Situation, config: SearchConfig, seed: int) -> Decision:
    """Choose the next action. The same arguments give the same decision."""
    check(catalog, situation, config)
    belief = Belief.of(catalog, situation, config)
    doubt = reflect(catalog, situation, belief, config)
    if doubt:
        belief = doubt.lower(belief)
    questions = worthwhile_questions(catalog, situation, belief, config)
    world = CatalogWorld(situation, belief, questions, doubt, config, seed)
    branches = search(world, world.start, config.tree)
    chosen = _choose(branches, config.standard_errors)

    move = chosen.move
    doubted = doubt.value if doubt and move.reflects else None
    shown = world.shown(move)
    question = None if move.question is None else questions[move.question]
    options = question.options(belief.scaled(shown, 0.0), doubted) if question else ()
    return Decision(
        move.action,
        column=question.column if question and options else None,
        options=options,
        rows=tuple(belief.rows[shown].tolist()),
        doubted=doubted,
        weighed=_weighed(branches, chosen, questions),
        notes=_notes(branches, chosen, questions, doubt),
    )


def check(catalog: Catalog, situation: Situation, config: SearchConfig) -> None:
    if len(situation.rows) == 0:
        raise ValueError("The search needs at least one candidate.")
    columns = [*catalog.facets, *catalog.numbers]
    if unknown := sorted(config.knows.keys() - columns):
        raise ShelftalkError(
            f"The option `search.knows` names {unknown[0]!r}, which is not a facet or number "
            f"column. Use one of: {', '.join(columns)}."
        )


def _choose(branches: Sequence[Branch[Move]], standard_errors: float) -> Branch[Move]:
    """The prior's favourite, unless another move beat it by more than chance would."""
    favourite = chosen = branches[0]
    best_margin = 0.0
    for branch in branches[1:]:
        gain, error = advantage(branch, favourite)
        margin = gain - standard_errors * error
        if branch.visits >= _MIN_VISITS and margin > best_margin:
            chosen, best_margin = branch, margin
    return chosen


def _weighed(
    branches: Sequence[Branch[Move]], chosen: Branch[Move], questions: Sequence[Question]
) -> tuple[Weighed, ...]:
    """Values are set against the favourite's, so that the luck of a move's users cancels out."""
    favourite = branches[0]
    level = fmean(favourite.returns or [0.0])
    return tuple(
        Weighed(
            _name(branch.move, questions),
            value=level + advantage(branch, favourite)[0],
            chosen=branch is chosen,
            prior=branch.prior,
            visits=branch.visits,
        )
        for branch in branches
    )


def _name(move: Move, questions: Sequence[Question]) -> str:
    steps = ["reflect"] if move.reflects else []
    if move.action is not Action.ASK:
        steps.append(move.action.value)
    if move.question is not None:
        steps.append(f"ask about {questions[move.question].label}")
    elif move.action is Action.ASK:
        steps.append("ask what else matters")
    return ", then ".join(steps)


def _notes(
    branches: Sequence[Branch[Move]],
    chosen: Branch[Move],
    questions: Sequence[Question],
    doubt: Doubt | None,
) -> tuple[str, ...]:
    notes = []
    if doubt:
        notes.append(
            f"Every rejected item had {doubt.value.name} under {doubt.value.column}, "
            "which was not asked for."
        )
    if chosen is not branches[0]:
        gain, error = advantage(chosen, branches[0])
        notes.append(
            f'The search overruled the prior, "{_name(branches[0].move, questions)}", '
            f"by {gain:.2f} ± {error:.2f} over {chosen.visits} imagined users."
        )
    return tuple(notes)
