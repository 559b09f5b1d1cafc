"""A catalogue as it was written: named columns of text, before any meaning is given to them."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

LIST_MARK = "\x1f"
"""Comes before each entry of a cell that its source gave as a real list."""


@dataclass
class Table:
    """What every reader returns. Cells are trimmed, and a missing cell is empty."""

    columns: dict[str, list[str]] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)
    """Where each row starts in its source, from 1."""
    warnings: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    """For the columns whose unit is given in a row below the header."""
    is_grid: bool = False
    """Whether it comes from rows that a person may have laid out, and not from records."""
    semicolons: bool = False
    """Whether they split the cells, as is usual where the comma is the decimal mark."""
    unended_cells: int = 0
    """How many cells the last row had, if no line break ended it."""

    def __len__(self) -> int:
        return len(self.lines)


def column_name(header: str) -> str:
    return " ".join(unicodedata.normalize("NFC", header).split()).lower()


def column_names(headers: Iterable[str]) -> list[str]:
    """A distinct name for each header, also where it is blank or repeated."""
    names: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = base = column_name(header) or f"column {position}"
        copies = 1
        while name in names:
            copies += 1
            name = f"{base} {copies}"
        names[name] = None
    return list(names)


def report(lines: Sequence[int], cause: str) -> list[str]:
    """The warning for a fault on these lines, if there are any."""
    if not lines:
        return []
    if len(lines) == 1:
        return [f"1 row (line {lines[0]}) {cause}."]
    return [f"{len(lines):,} rows (first on line {lines[0]}) {cause}."]
