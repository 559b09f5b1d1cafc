"""A catalogue's columns, by role."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.words import fold

Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]

SKU = "SKU"
"""The label of a text that holds the codes of an item and its variants."""
_TOP_GRADE, _SAMPLED_ROWS = 7, 2000
_FEW_VALUES, _MANY_VALUES = 60, 300


class Role(StrEnum):
    ID = "id"
    TITLE = "title"
    FACET = "facet"
    NUMBER = "number"
    TEXT = "text"
    POPULARITY = "popularity"
    IMAGE = "image"
    LINK = "link"
    IGNORED = "ignored"


class Measure(StrEnum):
    """What a number measures, where that changes how it is read or written."""

    YEAR = "year"
    PRICE = "price"
    RATING = "rating"
    MINUTES = "minutes"
    POPULARITY = "popularity"
    OTHER = "other"


@dataclass(frozen=True, eq=False)
class Facet:
    """A column of named values, any number of them to a row."""

    name: str
    label: str
    """The singular noun used in replies: "genre" for `genres`."""
    people: bool
    """Whether the values are people, who may be named by surname."""
    multivalued: bool
    values: Strings
    """Each distinct value once. A value's position is its code."""
    lookup: Lookup
    """From a folded value to its code."""
    row_offsets: NDArray[np.int64]
    row_codes: NDArray[np.int32]
    code_offsets: NDArray[np.int64]
    code_rows: NDArray[np.int32]
    flag: bool = False
    """Whether the values only say yes or no, so that the label names what a yes means."""

    @cached_property
    def filled(self) -> float:
        """The share of rows that have a value."""
        return float(np.count_nonzero(np.diff(self.row_offsets)) / (len(self.row_offsets) - 1))

    @cached_property
    def loose(self) -> bool:
        """Whether the values are free labels, so that an item may lack one that suits it."""
        count, rows = len(self.values), len(self.row_offsets) - 1
        if self.people:
            return False
        if self.label in ("tag", "keyword"):
            return True
        return count > (_MANY_VALUES if self.multivalued else _FEW_VALUES) and 2 * count > rows

    def code(self, value: str) -> int | None:
        return self.lookup.first(fold(value))

    def codes_of(self, row: int) -> NDArray[np.int32]:
        return self.row_codes[self.row_offsets[row] : self.row_offsets[row + 1]]

    def values_of(self, row: int) -> list[str]:
        return [self.values[code] for code in self.codes_of(row).tolist()]

    def rows_with(self, code: int) -> NDArray[np.int32]:
        return self.code_rows[self.code_offsets[code] : self.code_offsets[code + 1]]


@dataclass(frozen=True, eq=False)
class Number:
    """A column of numbers, NaN where a cell is empty."""

    name: str
    label: str
    measure: Measure
    unit: str
    """A currency sign for prices, else a word such as "kg"; empty if unknown."""
    values: NDArray[np.float64]
    parts: tuple[str, ...] = ()
    """The columns that this is the sum of, if it is not in the file."""

    @cached_property
    def grades(self) -> frozenset[float]:
        """The few small whole numbers that a class such as stars has; empty for other columns."""
        sample = self.values[:_SAMPLED_ROWS]
        held = frozenset(sample[~np.isnan(sample)].tolist())
        return (
            held if len(held) <= _TOP_GRADE and held <= set(range(_TOP_GRADE + 1)) else frozenset()
        )


@dataclass(frozen=True, eq=False)
class Text:
    """A column of prose, pictures or links, empty where a cell is."""

    name: str
    label: str
    role: Role
    values: Strings

    @property
    def is_prose(self) -> bool:
        return self.role is Role.TEXT and self.label != SKU
