"""What a catalogue's file looked like, as far as it takes to see that a new version is damaged."""

import json
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import is_missing
from shelftalk.catalog.columns import Role
from shelftalk.catalog.listing import Listing
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.shops.availability import availability_columns
from shelftalk.catalog.table import Table
from shelftalk.storage import digest


@dataclass(frozen=True)
class Outline:
    """It holds no cell, since those of ignored columns must not reach the cache."""

    rows: int = 0
    """Hidden rows count, so that selling out is no loss."""
    unlisted: int = 0
    """The rows that became no item or variant."""
    filled: list[str] = field(default_factory=list)
    """The file's columns that say something in some row."""
    blank: list[str] = field(default_factory=list)
    """The columns that say nothing about any listed item."""
    sparse: list[str] = field(default_factory=list)
    """The columns with no more filled cells than there are unlisted rows."""
    availability: dict[str, list[str]] = field(default_factory=dict)
    """For each column of status or stock, digests of what it says about the listed items."""
    chosen: list[str] = field(default_factory=list)
    """The columns that the settings ask for by name."""
    unended: bool = False
    """Whether the last row lacks its line break."""
    lacks_cells: bool = False
    """Whether that row also has fewer cells than the header."""
    ends_short: bool = False
    """Whether the very last cell is shorter than any above it."""
    last_length: int = 0
    last_row: str = ""
    """A digest of the last row's other cells."""

    @classmethod
    def of(cls, table: Table, listing: Listing, settings: Settings) -> Self:
        *others, last = table.columns.values()
        above = islice(last, len(last) - 1)
        shortest = min(map(len, filter(None, above) if last[-1] else above), default=0)
        unlisted = len(table) - (sum(listing.variant_counts) or len(listing.items))
        counts = {name: len(cells) - cells.count("") for name, cells in table.columns.items()}
        gates = sorted(availability_columns(table))
        asked = [n for n in settings.columns if settings.roles.get(n) is not Role.IGNORED]
        return cls(
            rows=len(table),
            unlisted=unlisted,
            filled=[name for name, count in counts.items() if count],
            blank=[n for n, cells in listing.items.columns.items() if all(map(is_missing, cells))],
            sparse=[name for name, count in counts.items() if count <= unlisted],
            availability={
                name: sorted(map(digest, set(listing.items.columns.get(name, ()))))
                for name in gates
            },
            chosen=asked + gates * settings.show_unavailable,
            unended=table.unended_cells > 0,
            lacks_cells=0 < table.unended_cells < len(table.columns),
            ends_short=len(last[-1]) < shortest,
            last_length=len(last[-1]),
            last_row=digest(*(cells[-1] for cells in others)),
        )

    def pack(self) -> NDArray[np.uint8]:
        return np.frombuffer(json.dumps(asdict(self)).encode(), np.uint8)

    @classmethod
    def unpack(cls, array: NDArray[np.uint8]) -> Self:
        return cls(**json.loads(array.tobytes()))
