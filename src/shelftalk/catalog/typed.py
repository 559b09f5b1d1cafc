"""Typed columns: packed into arrays once, and opened from them at every start."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import parse_number, split_values
from shelftalk.catalog.columns import Facet, Measure, Number, Role, Text
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.words import fold
from shelftalk.storage import Arrays, nest, part


def pack_numbers(cells: Sequence[str], measure: Measure) -> NDArray[np.float64]:
    numbers = {cell: parse_number(cell, measure) for cell in set(cells)}
    return np.fromiter(map(numbers.__getitem__, cells), np.float64, len(cells))


def pack_facet(cells: Sequence[str], separator: str) -> Arrays:
    """Values that differ only in case or accents share a code, and the first one's spelling."""
    codes: dict[str, int] = {}
    spellings: list[str] = []

    def code_of(value: str) -> int:
        code = codes.setdefault(fold(value), len(codes))
        if code == len(spellings):
            spellings.append(value)
        return code

    coded = {
        cell: tuple(map(code_of, split_values(cell, separator))) for cell in dict.fromkeys(cells)
    }
    rows = [coded[cell] for cell in cells]
    counts = np.fromiter(map(len, rows), np.int64, len(rows))
    row_codes = np.fromiter(chain.from_iterable(rows), np.int32)
    owners = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
    return {
        **nest("values", Strings.of(spellings).arrays()),
        **nest("lookup", Lookup.of(codes).arrays()),
        "multivalued": np.array([counts.max() > 1]),
        "row_offsets": _offsets(counts),
        "row_codes": row_codes,
        "code_offsets": _offsets(np.bincount(row_codes, minlength=len(codes))),
        "code_rows": owners[np.argsort(row_codes, kind="stable")],
    }


def open_columns(
    layout: Layout, arrays: Arrays
) -> tuple[dict[str, Facet], dict[str, Number], dict[str, Text]]:
    """Each column's arrays are nested under its position in the layout."""
    facets, numbers, texts = {}, {}, {}
    for position, column in enumerate(layout.columns):
        own, name, label = part(str(position), arrays), column.name, column.label
        match column.role:
            case Role.FACET:
                facets[name] = _open_facet(column, own)
            case Role.NUMBER | Role.POPULARITY:
                numbers[name] = Number(name, label, column.measure, column.unit, own["numbers"])
            case Role.TEXT | Role.IMAGE | Role.LINK:
                texts[name] = Text(name, label, column.role, Strings(**own))
    return facets, numbers, texts


def _open_facet(column: Column, arrays: Arrays) -> Facet:
    return Facet(
        name=column.name,
        label=column.label,
        people=column.people,
        multivalued=bool(arrays["multivalued"][0]),
        values=Strings(**part("values", arrays)),
        lookup=Lookup(**part("lookup", arrays)),
        row_offsets=arrays["row_offsets"],
        row_codes=arrays["row_codes"],
        code_offsets=arrays["code_offsets"],
        code_rows=arrays["code_rows"],
        flag=column.flag,
    )


def _offsets(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate(([0], np.cumsum(counts)), dtype=np.int64)
