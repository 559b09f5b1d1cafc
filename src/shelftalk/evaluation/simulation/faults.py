"""A method's errors in a conversation, going by what the user meant and not by their words."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action
from shelftalk.evaluation.simulation.conditions import holds
from shelftalk.evaluation.simulation.conversation import MOVES
from shelftalk.evaluation.simulation.episodes import Condition, Episode, Step

PE2_DEPTH = 5


class Faults:
    def __init__(self, episode: Episode, catalog: Catalog) -> None:
        self._task, self._catalog = episode.task, catalog
        self._steps = list(_with_conditions(episode.steps))

    def breaks_a_condition(self) -> bool:
        return any(self._breaks(step, in_force) for step, in_force in self._steps)

    def ignores_a_reason(self) -> bool:
        """FGE2. A reason is followed from its rejection up to the next list."""
        reasons: set[Condition] = set()
        for step, _ in self._steps:
            reasons = reasons.difference(step.said.withdrawn).union(step.said.reason)
            if self._breaks(step, reasons) or _question(step) in _settled(reasons):
                return True
            if step.action is Action.RECOMMEND:
                reasons = set()
        return False

    def misses_though_told(self) -> bool:
        """PE2. While the user's own mistake rules out every target, a miss is no error."""
        targets, wanted = self._task.targets, _settled(self._task.profile)
        return bool(wanted) and any(
            step.action is Action.RECOMMEND
            and wanted <= _settled(in_force)
            and set(step.ranking[:PE2_DEPTH]).isdisjoint(targets)
            and any(self._meets(target, in_force) for target in targets)
            for step, in_force in self._steps
        )

    def _breaks(self, step: Step, conditions: Collection[Condition]) -> bool:
        listed = step.items if step.action is Action.RECOMMEND else ()
        return not all(self._meets(item, conditions) for item in listed)

    def _meets(self, item: str, conditions: Iterable[Condition]) -> bool:
        row = self._catalog.row(item)
        return row is not None and all(holds(one, self._catalog, row) for one in conditions)


def repeats_a_question(steps: Sequence[Step]) -> bool:
    """Whether a question was asked before, or had been answered. A correction reopens it."""
    closed: set[str] = set()
    for step, in_force in _with_conditions(steps):
        closed -= {condition.column for condition in step.said.withdrawn}
        closed.update(step.said.unknown)
        if (column := _question(step)) is not None:
            if column in closed | _settled(in_force):
                return True
            closed.add(column)
    return False


def _with_conditions(steps: Iterable[Step]) -> Iterator[tuple[Step, frozenset[Condition]]]:
    """Each step, with what had been stated and not withdrawn when the method replied."""
    in_force: frozenset[Condition] = frozenset()
    for step in steps:
        in_force = in_force.difference(step.said.withdrawn).union(step.said.stated)
        yield step, in_force


def _question(step: Step) -> str | None:
    return step.asks if step.action in MOVES else None


def _settled(conditions: Iterable[Condition]) -> set[str]:
    """Their columns. "No horror" leaves open which genre is wanted, so it settles nothing."""
    return {condition.column for condition in conditions if not condition.negated}
