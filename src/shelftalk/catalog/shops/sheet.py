"""The one shape that every shop's file is brought into."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum

from shelftalk.catalog.settings import Settings
from shelftalk.catalog.table import LIST_MARK, Table


class Hidden(Enum):
    """Why a row is not for sale."""

    DRAFT = "a draft"
    UNLISTED = "archived or unpublished"
    SOLD_OUT = "sold out"
    UNPRICED = "unpriced"


@dataclass
class Sheet:
    """A table in which each row is one variant, complete in itself."""

    table: Table
    hidden: Mapping[int, Hidden] = field(default_factory=dict)
    keys: Sequence[object] | None = None
    """Rows with equal keys are one item. None if each row is."""
    defaults: Settings = field(default_factory=Settings)
    """What the layout of the file tells. The user's own settings go before these."""
    origins: Sequence[int] | None = None
    """Each row's position in the file, if rows were added or taken out."""
    sale_days: Collection[date] = ()
    """The days on which a price changes. The table has today's prices."""


def take(table: Table, rows: Sequence[int]) -> Table:
    columns = {name: [cells[row] for row in rows] for name, cells in table.columns.items()}
    return replace(table, columns=columns, lines=[table.lines[row] for row in rows])


def column(table: Table, *names: str) -> list[str]:
    """The first of these columns that the table has, else empty cells."""
    return next((table.columns[name] for name in names if name in table.columns), [""] * len(table))


def first_rows(keys: Iterable[object]) -> list[int]:
    """For each row, the first row with its key."""
    firsts: dict[object, int] = {}
    return [firsts.setdefault(key, row) for row, key in enumerate(keys)]


def inherited(cells: Sequence[str], donors: Sequence[int]) -> list[str]:
    return [cell or cells[donor] for cell, donor in zip(cells, donors, strict=True)]


def as_list(values: Iterable[str]) -> str:
    return "".join(LIST_MARK + value for value in dict.fromkeys(values) if value)
