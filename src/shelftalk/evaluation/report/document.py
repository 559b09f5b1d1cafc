"""What a report holds, whatever its protocol and format. Every string is plain text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

MISSING = "–"


@dataclass(frozen=True)
class Number:
    """A figure in a table. `doubt` says why it should not be trusted."""

    value: float
    style: str = ".4f"
    interval: tuple[float, float] | None = None
    spread: float | None = None
    best: bool = False
    doubt: str | None = None

    @property
    def text(self) -> str:
        return format(self.value, self.style)

    @property
    def details(self) -> list[str]:
        """The spread and the interval, as far as they are known."""
        details = []
        if self.spread is not None:
            details.append(f"± {self.spread:{self.style}}")
        if self.interval:
            low, high = self.interval
            details.append(f"[{low:{self.style}}, {high:{self.style}}]")
        return details


Cell = Number | str | None


@dataclass(frozen=True)
class Row:
    """A name and its cells. Consecutive rows of one `group` stand under it as a heading."""

    name: str
    cells: tuple[Cell, ...]
    group: str = ""


@dataclass(frozen=True)
class Table:
    """`conditions` says what was measured, so that the table can be copied out on its own."""

    title: str
    conditions: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()

    @property
    def marks(self) -> dict[str, str]:
        """A letter for each doubt, in order of reading."""
        doubts = dict.fromkeys(
            cell.doubt
            for row in self.rows
            for cell in row.cells
            if isinstance(cell, Number) and cell.doubt
        )
        return {doubt: chr(ord("a") + place) for place, doubt in enumerate(doubts)}

    @property
    def numeric(self) -> list[bool]:
        """For each column after the names, whether it holds figures."""
        return [
            any(isinstance(row.cells[place], Number) for row in self.rows)
            for place in range(len(self.columns) - 1)
        ]


@dataclass(frozen=True)
class Series:
    name: str
    points: tuple[tuple[float, float], ...]
    dashed: bool = False


@dataclass(frozen=True)
class Plot:
    """With `categories`, x is a place among them; without, a positive value on a log scale."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    categories: tuple[str, ...] = ()
    top: float = 0
    """The y axis reaches at least this high, so that plots can share a scale."""


@dataclass(frozen=True)
class Figure:
    """Plots that share a legend: a series has one colour in all of them."""

    title: str
    caption: str
    conditions: str
    plots: tuple[Plot, ...]


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


Facts = tuple[tuple[str, str], ...]
"""Labelled lines."""


@dataclass(frozen=True)
class Speech:
    """What one side said. Line breaks in `text` are kept, and `asides` tell what lay behind it."""

    speaker: str
    text: str
    asides: Facts = ()
    by_user: bool = False


@dataclass(frozen=True)
class Round:
    """Some speeches, and beside them what the system knew and weighed."""

    title: str
    speeches: tuple[Speech, ...]
    facts: Facts = ()
    tables: tuple[Table, ...] = ()


@dataclass(frozen=True)
class Transcript:
    """`outcome` and `title` are all that shows until it is opened."""

    outcome: str
    title: str
    failed: bool
    facts: Facts
    rounds: tuple[Round, ...]


@dataclass(frozen=True)
class Transcripts:
    """`caption` says how they were chosen, and where the others are."""

    title: str
    caption: str
    shown: tuple[Transcript, ...]


Block = Table | Figure | Note | Transcripts


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]

    @property
    def has_text(self) -> bool:
        """Whether a format without figures and transcripts has anything to show here."""
        return any(isinstance(block, Table | Note) for block in self.blocks)


@dataclass(frozen=True)
class Document:
    title: str
    sections: tuple[Section, ...]

    def blocks(self) -> Iterator[Block]:
        for section in self.sections:
            yield from section.blocks


def sections_of(blocks: Mapping[str, Iterable[Block]]) -> list[Section]:
    """A section for each title that has any blocks."""
    built = (Section(title, tuple(content)) for title, content in blocks.items())
    return [section for section in built if section.blocks]
