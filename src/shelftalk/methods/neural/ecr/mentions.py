"""The emotions with which the user met each entity of a dialogue."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from shelftalk.methods.neural.ecr.emotions.labeller import NO_FEELING, Feeling, Labeller
from shelftalk.methods.neural.scripts import Line, Script

Link = Callable[[Line], Sequence[int]]


class Mention(NamedTuple):
    entity: int
    feeling: Feeling


def mentions(script: Script, link: Link, labeller: Labeller) -> list[Mention]:
    """In order. The user's entity takes that line's emotions, and the system's those of the answer.

    Nothing is read beyond `script`, so an entity that was not answered yet has no emotion.
    """
    found: list[Mention] = []
    waiting: list[int] = []
    for line in script:
        waiting += link(line)
        if waiting and not line.by_system:
            feeling = labeller.feeling(line)
            found += (Mention(entity, feeling) for entity in waiting)
            waiting.clear()
    return found + [Mention(entity, NO_FEELING) for entity in waiting]


def feelings(mentioned: Sequence[Mention]) -> dict[int, Feeling]:
    """By entity, the latest emotions that were shown."""
    return {entity: feeling for entity, feeling in mentioned if any(feeling)}
