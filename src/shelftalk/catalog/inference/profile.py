"""What a column's cells look like. Nearly all of it is measured on a sample."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from statistics import fmean, median
from typing import TypeVar

from shelftalk.catalog.cells import (
    as_text,
    is_yes_or_no,
    lacks_number,
    parse_number,
    parse_quantity,
    split_values,
)
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import Kind, load_hints, read_header
from shelftalk.catalog.table import LIST_MARK
from shelftalk.catalog.words import fold, words

T = TypeVar("T")

MOST = 0.8
"""The share of cells that must look one way for the column to count as that."""

_SAMPLE_SIZE = 3000
_UNSPACED_SCRIPT = re.compile(r"[\u3040-\u9fff]{2}")
_SENTENCE_END = re.compile(r"\w{4}[.!?]$|。$")


def share(test: Callable[[T], object], values: Sequence[T]) -> float:
    return sum(1 for value in values if test(value)) / len(values) if values else 0.0


class Profile:
    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name = name
        self.header = read_header(name)
        self.cells = cells
        filled = [cell for cell in cells if cell]
        self.filled = len(filled) / len(cells)
        many = len(filled) > _SAMPLE_SIZE
        self.sample = random.Random(0).sample(filled, _SAMPLE_SIZE) if many else filled
        self._stated = [cell for cell in self.sample if not lacks_number(cell)]

    def matching(self, pattern: re.Pattern[str]) -> float:
        return share(lambda cell: pattern.search(as_text(cell)), self._stated)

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
        spellings = set(self._stated)
        return all(map(is_yes_or_no, spellings)) and spellings not in (set(), {"0"}, {"1"})

    def numbers(self, measure: Measure = Measure.OTHER, least: float = MOST) -> list[float]:
        """The sample's numbers, or none if under `least` of the cells can be read as such."""
        parsed = (parse_number(cell, measure) for cell in self._stated)
        numbers = [number for number in parsed if not math.isnan(number)]
        return numbers if len(numbers) >= least * len(self._stated) else []

    @cached_property
    def units(self) -> list[str]:
        """The units written in the cells, the commonest first."""
        quantities = filter(None, map(parse_quantity, self._stated))
        return [unit for unit, _ in Counter(q.unit for q in quantities if q.unit).most_common()]

    @property
    def unit(self) -> str:
        return self.units[0] if self.units else self.header.unit

    @cached_property
    def length(self) -> float:
        """Words in an average cell."""
        return _mean_length(map(as_text, self.sample))

    @cached_property
    def separator(self) -> str:
        """What would split the cells if they are lists; empty if nothing would."""
        cells = [cell for cell in self._stated if not cell.startswith(LIST_MARK)]
        for mark in "|;\n":
            # One stray mark among many commas is punctuation.
            if _holding(mark, cells) > _holding(",", cells) / 4:
                return mark
        if _holding(",", cells) and not self._has_inverted_names(cells):
            return ","
        repeats = _distinct(_split(cells, "/")) < _distinct(cells) * MOST
        return "/" if _holding("/", cells) > 1 - MOST and repeats else ""

    @cached_property
    def values(self) -> list[str]:
        """The sample as facet values."""
        return _split(self.sample, self.separator)

    @cached_property
    def value_length(self) -> float:
        """Words in an average value. Of a path such as "Men > Shoes", only the end counts."""
        return _mean_length(value.rpartition(">")[2] for value in self.values)

    @property
    def is_list(self) -> bool:
        return len(self.values) > len(self.sample) * (2 - MOST)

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

    def _has_inverted_names(self, cells: Sequence[str]) -> bool:
        """Whether the commas are those of "Austen, Jane"."""
        names = [parts for cell in cells if len(parts := split_values(cell, ",")) > 1]
        if len(names) <= len(cells) / 2 or any(len(parts) > 2 for parts in names):
            return False
        given = load_hints().given_names
        inverted = share(lambda parts: fold(parts[1]).split(" ")[0] in given, names) >= 1 / 3
        surname_first = median(len(parts[0].split()) for parts in names) < 2
        return surname_first and (inverted or self.header.suggests(Kind.PEOPLE))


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
