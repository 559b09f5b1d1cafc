"""What a column's cells look like. Nearly all of it is measured on a sample."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean, median
from typing import TypeVar

from shelftalk.catalog.cells import (
    Notation,
    as_listed,
    as_text,
    is_yes_or_no,
    lacks_number,
    parse_amount,
    parse_number,
    split_values,
)
from shelftalk.catalog.cells.dates import Dates, dates_of
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import Kind, load_hints, read_header
from shelftalk.catalog.table import LIST_MARK
from shelftalk.catalog.words import fold, singular, words

T = TypeVar("T")

MOST = 0.8
"""The share of cells that must look one way for the column to count as that."""

_SAMPLE_SIZE = 3000
_YEAR_WORDS = frozenset({"year", "yr", "vintage", "jahr", "annee", "ano", "anno"})
_UNSPACED_SCRIPT = re.compile(r"[\u3040-\u9fff]{2}")
_FRACTION = re.compile(r"\b\d/\d\b|://")
_SENTENCE_END = re.compile(r"\w{4}[.!?]$|。$")


def share(test: Callable[[T], object], values: Sequence[T]) -> float:
    return sum(1 for value in values if test(value)) / len(values) if values else 0.0


class Profile:
    def __init__(self, name: str, cells: Sequence[str], unit: str = "") -> None:
        self.name = name
        header = read_header(name)
        self.header = replace(header, unit=header.unit or unit)
        self.cells = cells
        filled = [cell for cell in cells if cell]
        self.filled = len(filled) / len(cells)
        many = len(filled) > _SAMPLE_SIZE
        sample = random.Random(0).sample(filled, _SAMPLE_SIZE) if many else filled
        self.sample = list(map(as_listed, sample))
        self.stated = [cell for cell in self.sample if cell and not lacks_number(cell)]
        """The sample without marks such as "N/A"."""
        self._texts = list(map(as_text, self.stated))
        self._numbers: dict[Measure, list[float]] = {}

    def matching(self, pattern: re.Pattern[str]) -> float:
        return share(pattern.search, self._texts)

    @cached_property
    def is_unique(self) -> bool:
        """Whether every row of the whole column has a value of its own."""
        return self.filled == 1 and len(set(self.cells)) == len(self.cells)

    @cached_property
    def distinct(self) -> float:
        return _distinct(self.sample)

    @cached_property
    def is_flag(self) -> bool:
        """Whether the cells say yes or no. A column of nothing but 1 is a number."""
        spellings = set(self.stated)
        return all(map(is_yes_or_no, spellings)) and spellings not in (set(), {"0"}, {"1"})

    def numbers(self, measure: Measure = Measure.OTHER, least: float = MOST) -> list[float]:
        """The sample's numbers, or none if under `least` of the cells can be read as such."""
        if measure not in self._numbers:
            notation = Notation(dates=self.dates) if measure is Measure.YEAR else Notation()
            parsed = {cell: parse_number(cell, measure, notation) for cell in set(self.stated)}
            self._numbers[measure] = [
                n for n in map(parsed.__getitem__, self.stated) if not math.isnan(n)
            ]
        numbers = self._numbers[measure]
        return numbers if len(numbers) >= least * len(self.stated) else []

    @cached_property
    def dates(self) -> Dates:
        # 42,000 is a day in "release date", but an amount in "rent per year".
        is_date = self.header.suggests(Kind.YEAR) and _YEAR_WORDS.isdisjoint(self.header.words)
        return dates_of(self.stated, may_count=is_date)

    @cached_property
    def units(self) -> list[str]:
        """The units written in the cells, the commonest first."""
        amounts = filter(None, map(parse_amount, self.stated))
        counts = Counter(amount.unit for amount in amounts if amount.unit)
        return sorted(counts, key=lambda unit: (-counts[unit], unit))

    @property
    def unit(self) -> str:
        """The header's unit, unless the cells have another kind."""
        named = self.header.unit
        return self.units[0] if self.units and not _converts(self.units[0], named) else named

    def is_in(self, unit: str) -> bool:
        """Whether every unit in the cells can be converted to this one."""
        return all(_converts(written, unit) for written in self.units)

    @cached_property
    def length(self) -> float:
        """Words in an average cell."""
        return _mean_length(self._texts)

    @cached_property
    def separator(self) -> str:
        """What would split the cells if they are lists; empty if nothing would."""
        cells = [as_text(cell) for cell in self.stated if not cell.startswith(LIST_MARK)]
        for mark in "|;\n":
            # One stray mark among many commas is punctuation.
            if _holding(mark, cells) > _holding(",", cells) / 4:
                return mark
        if _holding(",", cells) and not self._has_inverted_names(cells):
            return ","
        return "/" if self._has_slashed_lists(cells) else ""

    @cached_property
    def values(self) -> list[str]:
        """The sample as facet values."""
        return _split(self.stated, self.separator)

    @cached_property
    def value_length(self) -> float:
        """Words in an average value. Of a path such as "Men > Shoes", only the end counts."""
        return _mean_length(value.rpartition(">")[2] for value in self.values)

    @property
    def is_list(self) -> bool:
        return len(self.values) > len(self.stated) * (2 - MOST)

    @property
    def values_distinct(self) -> float:
        return _distinct(self.values)

    @property
    def has_sentences(self) -> bool:
        return self.length >= 3 and self.matching(_SENTENCE_END) > 1 / 2

    @cached_property
    def names_people(self) -> bool:
        names = [words(value) for value in set(self.values)]
        given = load_hints().given_names
        return share(lambda name: 1 < len(name) < 5 and name[0] in given, names) >= 1 / 3

    def _has_slashed_lists(self, cells: Sequence[str]) -> bool:
        """Whether the slashes are those of "Action/Comedy", and not of "AC/DC" or "1/2"."""
        slashed = {cell for cell in cells if "/" in cell}
        if not slashed or share(_FRACTION.search, [*slashed]) > 1 / 2:
            return False
        counts = Counter(_split(set(cells), "/"))
        if share(lambda part: counts[part] > 1, _split(slashed, "/")) >= 1 / 3:
            return _holding("/", cells) > 1 / 10
        is_plural = any(singular(word) != word for word in self.header.words[-1:])
        return _holding("/", cells) > 1 / 2 and (is_plural or _holding(" / ", cells) > 1 / 2)

    def _has_inverted_names(self, cells: Sequence[str]) -> bool:
        """Whether the commas are those of "Austen, Jane"."""
        names = [parts for cell in cells if len(parts := split_values(cell, ",")) > 1]
        if len(names) <= len(cells) / 2 or any(len(parts) > 2 for parts in names):
            return False
        given = load_hints().given_names
        inverted = share(lambda parts: fold(parts[1]).split(" ")[0] in given, names) >= 1 / 3
        surname_first = median(len(parts[0].split()) for parts in names) < 2
        return surname_first and (inverted or self.header.suggests(Kind.PEOPLE))


def _converts(unit: str, other: str) -> bool:
    return not math.isnan(load_hints().ratio(unit, other))


def _holding(mark: str, cells: Sequence[str]) -> float:
    return share(lambda cell: mark in cell, cells)


def _split(cells: Iterable[str], separator: str) -> list[str]:
    return [value for cell in cells for value in split_values(cell, separator)]


def _distinct(values: Sequence[str]) -> float:
    return len(set(values)) / len(values) if values else 0.0


def _mean_length(texts: Iterable[str]) -> float:
    # Chinese and Japanese have no spaces, and about two characters to a word.
    lengths = [len(_UNSPACED_SCRIPT.sub(" x ", text).split()) for text in texts]
    return fmean(lengths) if lengths else 0.0
