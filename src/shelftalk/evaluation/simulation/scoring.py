"""From a conversation to its measures. docs/reference/simulating.md defines each."""

from collections.abc import Mapping, Sequence

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action
from shelftalk.evaluation.runs import Result
from shelftalk.evaluation.simulation.conversation import MOVES
from shelftalk.evaluation.simulation.episodes import Episode, Step
from shelftalk.evaluation.simulation.faults import Faults, repeats_a_question

RECALLS = {"R@1": 1, "R@5": 5, "R@10": 10}
METRICS = (
    *("SR", *RECALLS, "turns", "cost", "CGE2", "FGE2", "PE2", "judged_FGE2", "judged_PE2"),
    *("broken", "repeated", "seconds", "calls", "leaks", "errors"),
)
TESTED = ("SR", "cost", "R@1")

_REJECTED_LIST = 0.5
"""What reading a useless list costs, in turns."""


def score(
    episode: Episode,
    catalog: Catalog,
    *,
    turns: int,
    list_size: int,
    exact: bool = True,
    verdict: Mapping[str, float] | None = None,
) -> Result:
    """`exact` says that the user's utterances carry their meaning. `verdict` is a judge's."""
    task, steps = episode.task, episode.steps
    tags = {"persona": task.persona, "kind": task.kind}
    if episode.is_void:
        mishaps = {"leaks": float(episode.leaked), "errors": 1.0}
        return Result(task.key, task.group, episode.seed, mishaps, tags)
    values, weights = _outcome(episode, turns), {}
    if moves := [step for step in steps if step.action in MOVES]:
        mistimed = sum(_is_mistimed(step, task.targets, list_size) for step in moves)
        values["CGE2"], weights["CGE2"] = mistimed / len(moves), float(len(moves))
    if exact:
        faults = Faults(episode, catalog)
        values["FGE2"] = float(faults.ignores_a_reason())
        values["PE2"] = float(faults.misses_though_told())
        values["broken"] = float(faults.breaks_a_condition())
    for name, value in (verdict or {}).items():
        values[f"judged_{name}"] = value
        values.setdefault(name, value)
    values["repeated"] = float(repeats_a_question(steps))
    if steps:
        values["seconds"] = sum(step.seconds for step in steps) / len(steps)
        values["calls"] = sum(step.calls for step in steps) / len(steps)
        weights["seconds"] = weights["calls"] = float(len(steps))
    values["leaks"] = float(episode.leaked)
    values["errors"] = float(episode.error is not None)
    return Result(task.key, task.group, episode.seed, values, tags, weights)


def _outcome(episode: Episode, limit: int) -> dict[str, float]:
    steps, targets = episode.steps, episode.task.targets
    final = steps[-1].ranking if steps and episode.error is None else ()
    values = {"SR": float(episode.succeeded)}
    values |= {name: float(_has_target(final[:k], targets)) for name, k in RECALLS.items()}
    taken = episode.last_word.accepted if episode.last_word else None
    rejected = sum(step.action is Action.RECOMMEND and taken not in step.items for step in steps)
    if episode.succeeded:
        values["turns"] = float(len(steps))
    values["cost"] = values.get("turns", limit + 1) + _REJECTED_LIST * rejected
    return values


def _is_mistimed(step: Step, targets: Sequence[str], list_size: int) -> bool:
    if step.action is Action.ASK:
        return _has_target(step.ranking[:list_size], targets)
    return not _has_target(step.items, targets)


def _has_target(items: Sequence[str], targets: Sequence[str]) -> bool:
    return any(item in targets for item in items)
