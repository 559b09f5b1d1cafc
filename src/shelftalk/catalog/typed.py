"""Typed columns: packed into arrays once, and opened from them at every start."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import (
    as_listed,
    as_text,
    is_missing,
    lacks_number,
    parse_amount,
    parse_number,
    read_amount,
    split_values,
)
from shelftalk.catalog.columns import Facet, Measure, Number, Role, Text
from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.table import LIST_MARK, report
from shelftalk.catalog.words import fold
from shelftalk.storage import Arrays, nest, part

_LONGEST_EXAMPLE = 40
_NEVER_NEGATIVE = (Measure.MINUTES, Measure.PRICE, Measure.POPULARITY)
_SIGNED = frozenset({"floor", "discount", "power", "score", "elevation", "altitude"})


def pack_numbers(cells: Sequence[str], column: Column) -> NDArray[np.float64]:
    numbers = {cell: parse_number(cell, column.measure, column.notation) for cell in set(cells)}
    values = np.fromiter(map(numbers.__getitem__, cells), np.float64, len(cells))
    negative = values < 0
    if column.measure in _NEVER_NEGATIVE or (_is_size(column) and (values[negative] == -1).all()):
        values[negative] = np.nan
    return values


def _is_size(column: Column) -> bool:
    """Whether -1 can only be a mark for "unknown", as it cannot for a temperature or a floor."""
    header = read_header(column.name)
    kinds = (Kind.QUANTITY, Kind.MINUTES, Kind.PRICE, Kind.POPULARITY, Kind.RATING, Kind.YEAR)
    is_sized = header.suggests(*kinds) or column.unit not in ("", "%")
    return is_sized and _SIGNED.isdisjoint(header.words)


def unread_numbers(
    column: Column, cells: Sequence[str], numbers: NDArray[np.float64], lines: Sequence[int]
) -> list[str]:
    """A warning for each reason that cells which say something gave no number."""
    rows = np.flatnonzero(np.isnan(numbers)).tolist()
    causes = {cell: _cause(cell, column) for cell in {cells[row] for row in rows}}
    faults: dict[str, list[int]] = {}
    for row in rows:
        if cause := causes[cells[row]]:
            faults.setdefault(cause, []).append(row)
    warnings = []
    for cause, faulty in faults.items():
        example = cells[faulty[0]].replace(LIST_MARK, " ").strip()[:_LONGEST_EXAMPLE]
        message = f"had {cause} in {column.name!r}, such as {example!r}; it is taken as empty"
        warnings += report([lines[row] for row in faulty], message)
    return warnings


def pack_text(cells: Sequence[str]) -> Arrays:
    texts = {cell: "" if is_missing(cell) else as_text(as_listed(cell)) for cell in set(cells)}
    return Strings.of(map(texts.__getitem__, cells)).arrays()


def pack_facet(cells: Sequence[str], separator: str) -> Arrays:
    """Values that differ only in case or accents share a code, and the first one's spelling."""
    codes: dict[str, int] = {}
    spellings: list[str] = []

    def code_of(value: str) -> int:
        code = codes.setdefault(fold(value), len(codes))
        if code == len(spellings):
            spellings.append(value)
        return code

    coded: dict[str, tuple[int, ...]] = dict.fromkeys(cells, ())
    missing = _missing_marks(coded)
    for cell in coded:
        if cell not in missing:
            coded[cell] = tuple(map(code_of, split_values(cell, separator)))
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


def _cause(cell: str, column: Column) -> str:
    if lacks_number(cell):
        return ""
    if parse_number(cell, column.measure, column.notation) < 0:
        return "a negative number"
    if column.measure is Measure.YEAR:
        return "no year or date"
    if read_amount(cell, column.measure, column.notation) is None:
        return "no number"
    return f"an amount that cannot be converted to {column.notation.unit}"


def _missing_marks(cells: Collection[str]) -> set[str]:
    """Among codes such as "EU" and "ZA", "NA" is a place. Among words, -1 is no value."""
    marks = set(filter(is_missing, cells))
    if "-1" in cells and not any(parse_amount(cell) for cell in cells if cell != "-1"):
        marks.add("-1")
    others = [cell for cell in cells if cell not in marks] if "NA" in marks else []
    codes = sum(len(cell) <= 4 and cell.isalpha() and cell.isupper() for cell in others)
    return marks - {"NA"} if codes > max(1, len(others) * 0.8) else marks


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
