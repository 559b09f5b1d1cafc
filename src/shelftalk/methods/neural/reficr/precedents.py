"""The moments of training dialogues among which the most similar one is found."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict

from shelftalk.methods.neural.scripts import Example, Lesson, Line, examples
from shelftalk.methods.neural.training.judges import spread


class Precedent(BaseModel):
    """All that is kept of such a moment, besides its vector."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rows: tuple[int, ...]
    """What the system recommended."""
    lines: tuple[Line, ...] = ()

    @classmethod
    def of(cls, moment: Example, lines: int) -> Self:
        return cls(rows=moment.targets, lines=moment.context[-lines:] if lines else ())


def moments(lessons: Sequence[Lesson], most: int | None) -> Sequence[Example]:
    return spread(examples(lessons, repeats=False) or examples(lessons), most)
