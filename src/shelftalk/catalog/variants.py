"""The forms that an item is sold in, such as red in size M at $40."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Facet, Number, Text


@dataclass(frozen=True, eq=False)
class Variants:
    """The columns that differ within some item, with a row for each variant.

    Every item has at least one variant, and an item's variants are next to each other. The
    catalogue's own column of the same name holds all their values, or their lowest number.
    """

    offsets: NDArray[np.int64]
    facets: Mapping[str, Facet]
    numbers: Mapping[str, Number]
    texts: Mapping[str, Text]

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def of(self, row: int) -> range:
        return range(self.offsets[row], self.offsets[row + 1])

    def differ_in(self, column: str) -> bool:
        return column in self.facets or column in self.numbers


@dataclass(frozen=True)
class Offer:
    """What one item offers a user: its cells, going only by the variants that suit them."""

    row: int
    values: Mapping[str, list[str]]
    """For each facet."""
    spans: Mapping[str, tuple[float, float] | None]
    """For each number, its lowest and highest; None where it is unknown."""
    texts: Mapping[str, str]

    def narrowed(self, part: "Offer") -> "Offer":
        return Offer(
            self.row,
            {**self.values, **part.values},
            {**self.spans, **part.spans},
            {**self.texts, **{name: text for name, text in part.texts.items() if text}},
        )


def offer_of(
    row: int,
    places: Sequence[int],
    facets: Mapping[str, Facet],
    numbers: Mapping[str, Number],
    texts: Mapping[str, Text],
) -> Offer:
    """What these places in some columns hold between them. A text is that of the first."""
    return Offer(
        row,
        {
            name: list(dict.fromkeys(value for at in places for value in facet.values_of(at)))
            for name, facet in facets.items()
        },
        {name: _span(number, places) for name, number in numbers.items()},
        {name: text.values[places[0]] for name, text in texts.items()},
    )


def _span(number: Number, places: Sequence[int]) -> tuple[float, float] | None:
    known = [value for at in places if not math.isnan(value := float(number.values[at]))]
    return (min(known), max(known)) if known else None
