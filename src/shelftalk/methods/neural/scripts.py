"""Dialogues as the networks read them, in training and in chat alike: text and catalogue rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Dialogue, Recording, Training, Turn

_YEAR = r"\s*\(\d{4}\)"


@dataclass(frozen=True, slots=True)
class Line:
    by_system: bool
    text: str
    rows: tuple[int, ...] = ()
    """The items that it names, each once."""
    parts: tuple[str | int, ...] = ()
    """The text, with a row in place of each title. An item that it does not spell comes last."""


Script = tuple[Line, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """A recorded dialogue."""

    lines: Script
    liked: Mapping[int, bool]
    """By row, where the user said."""


@dataclass(frozen=True, slots=True)
class Example:
    """A line that names items, to be foreseen from the lines before it."""

    lesson: Lesson
    turn: int
    targets: tuple[int, ...]

    @property
    def context(self) -> Script:
        return self.lesson.lines[: self.turn]


@dataclass(frozen=True)
class Lessons:
    train: Sequence[Lesson]
    validation: Sequence[Lesson]

    @classmethod
    def of(cls, training: Training, catalog: Catalog) -> Self:
        splits = (training.dialogues, training.validation)
        return cls(*([_lesson(one, catalog) for one in split] for split in splits))


def script(dialogue: Dialogue, catalog: Catalog) -> Script:
    """An item that is not in the catalogue is left as text."""
    return tuple(_line(turn, catalog) for turn in dialogue)


def examples(
    lessons: Sequence[Lesson], *, repeats: bool = True, both_sides: bool = False
) -> list[Example]:
    """The system's lines that name an item, except a dialogue's first.

    Without `repeats`, items that were named before are no targets. With `both_sides`, the user's
    lines count too.
    """
    return [one for lesson in lessons for one in _examples(lesson, repeats, both_sides)]


def _examples(lesson: Lesson, repeats: bool, both_sides: bool) -> Iterator[Example]:
    named: set[int] = set()
    for turn, line in enumerate(lesson.lines):
        targets = tuple(row for row in line.rows if repeats or row not in named)
        if turn and targets and (line.by_system or both_sides):
            yield Example(lesson, turn, targets)
        named.update(line.rows)


def _lesson(recording: Recording, catalog: Catalog) -> Lesson:
    said = ((catalog.row(item), one.liked) for item, one in recording.opinions.items())
    liked = {row: liked for row, liked in said if row is not None and liked is not None}
    return Lesson(script(recording.turns, catalog), liked)


def _line(turn: Turn, catalog: Catalog) -> Line:
    # Tokenizers refuse half of a surrogate pair.
    text = " ".join(turn.text.encode(errors="ignore").decode().split())
    rows = tuple(dict.fromkeys(row for row in map(catalog.row, turn.items) if row is not None))
    parts: list[str | int] = [text]
    # The longest first, so that "Alien" takes nothing from "Alien 3".
    for row in sorted(rows, key=lambda row: -len(catalog.titles[row])):
        parts = [piece for part in parts for piece in _cut(part, catalog.titles[row], row)]
    parts += [row for row in rows if row not in parts]
    return Line(turn.speaker == "system", text, rows, tuple(part for part in parts if part != ""))


def _cut(part: str | int, title: str, row: int) -> Iterator[str | int]:
    if isinstance(part, int):
        yield part
        return
    for pattern in _spellings(title):
        if len(pieces := pattern.split(part)) > 1:
            break
    yield pieces[0]
    for piece in pieces[1:]:
        yield from (row, piece)


@lru_cache(20_000)
def _spellings(title: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """With its year first: "It (2017)" is surely the title, where "it" may be a word."""
    name = re.escape(" ".join(re.sub(f"{_YEAR}$", "", title).split()) or title)
    return (
        re.compile(rf"(?<!\w){name}{_YEAR}", re.IGNORECASE),
        re.compile(rf"(?<!\w){name}(?!\w)", re.IGNORECASE if " " in title else 0),
    )
