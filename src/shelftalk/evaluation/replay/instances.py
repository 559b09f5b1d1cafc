"""The turns of recorded dialogues at which a method is scored."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from shelftalk.datasets.recordings import merge
from shelftalk.dialogue import Dialogue, Recording, Turn
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.preferences import ItemRef
from shelftalk.storage import digest


@dataclass(frozen=True, slots=True)
class Instance:
    """A system turn that mentions items and does not open its dialogue."""

    recording: Recording
    """With merged turns."""
    turn: int
    mentions: tuple[str, ...]
    """The turn's distinct ids, in order."""
    earlier: frozenset[str]
    """The ids that either speaker mentioned before it."""
    history: tuple[tuple[str, ...], ...]
    """Those ids turn by turn. One that several messages of a turn name takes its latest place."""

    @property
    def key(self) -> str:
        return f"{self.recording.id}:{self.turn}"

    def targets(self, keep_repeats: bool) -> tuple[str, ...]:
        return tuple(item for item in self.mentions if keep_repeats or item not in self.earlier)

    def context(self, known: Container[str]) -> Dialogue:
        """All that a method sees. It is built anew, so nothing leads back to the recording."""
        return tuple(
            Turn(turn.speaker, turn.text, items=tuple(ItemRef(one) for one in ids if one in known))
            for turn, ids in zip(self.recording.turns[: self.turn], self.history, strict=True)
        )


Case = Sequence[Instance]
"""The instances of one dialogue, in order, those with nothing but repeats included."""


def instances_of(unmerged: Recording) -> Case:
    recording = merge(unmerged)
    runs = groupby(unmerged.turns, attrgetter("speaker"))
    history = tuple(_by_latest_mention(messages) for _, messages in runs)
    instances = []
    earlier: frozenset[str] = frozenset()
    for number, turn in enumerate(recording.turns):
        if mentions := tuple(dict.fromkeys(item.id for item in turn.items)):
            if number and turn.speaker == "system":
                instances.append(Instance(recording, number, mentions, earlier, history[:number]))
            earlier = earlier.union(mentions)
    return instances


def scored(cases: Iterable[Case], rules: Rules) -> list[Instance]:
    """The run's own instances: those that have a target under its rules."""
    return [instance for case in cases for instance in case if instance.targets(rules.keep_repeats)]


def select_cases(unmerged: Iterable[Recording], rules: Rules) -> list[Case]:
    cases = [case for case in map(instances_of, unmerged) if case]
    return cases if rules.limit is None else _sample(cases, rules, rules.limit)


def _by_latest_mention(messages: Iterable[Turn]) -> tuple[str, ...]:
    ids = [item.id for message in messages for item in message.items]
    return tuple(reversed(dict.fromkeys(reversed(ids))))


def _sample(cases: list[Case], rules: Rules, wanted: int) -> list[Case]:
    """Whole dialogues, which SR and RDL need, except that the last is cut to give the number."""
    lots = [digest(str(rules.sample_seed), case[0].recording.id) for case in cases]
    chosen: dict[int, Case] = {}
    for place in sorted(range(len(cases)), key=lots.__getitem__):
        case, own = cases[place], scored([cases[place]], rules)
        if len(own) > wanted:
            case = [instance for instance in case if instance.turn < own[wanted].turn]
        chosen[place] = case
        wanted -= len(own)
        if wanted <= 0:
            break
    return [chosen[place] for place in sorted(chosen)]
