"""A catalogue in a few words, for a person who is checking how it was read."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.columns import Facet, Measure, Number, Role
from shelftalk.catalog.packed import Strings

_EXAMPLES = 3
_WIDTH = 60


class ColumnSummary(NamedTuple):
    name: str
    role: Role
    reading: str = ""
    filled: int | None = None
    """How many rows have a value; None for an ignored column, whose cells are not kept."""
    examples: str = ""


def summarize_rows(catalog: Catalog) -> str:
    size = len(catalog)
    return f"{catalog.name}: {size:,} {catalog.noun if size == 1 else catalog.plural}"


def summarize_repeats(catalog: Catalog) -> str:
    """Which items are listed more than once, if any are."""
    rows = np.flatnonzero(catalog.works != np.arange(len(catalog)))
    if not len(rows):
        return "No item is listed twice."
    titles = _examples(dict.fromkeys(catalog.titles[row] for row in rows[:_EXAMPLES].tolist()))
    count = "1 row repeats" if len(rows) == 1 else f"{len(rows):,} rows repeat"
    return f"{count} an item that is listed elsewhere, and will not be offered twice: {titles}"


def summarize_columns(catalog: Catalog) -> list[ColumnSummary]:
    """Every column of the file, then any that was worked out from the titles."""
    roles = dict(catalog.roles)
    roles |= {name: Role.NUMBER for name in catalog.numbers if name not in roles}
    return [
        ColumnSummary(name, role, *_details(catalog, name, role)) for name, role in roles.items()
    ]


def _details(catalog: Catalog, name: str, role: Role) -> tuple[str, int | None, str]:
    match role:
        case Role.IGNORED:
            return "", None, ""
        case Role.ID | Role.TITLE:
            return "", *_of_strings(catalog.ids if role is Role.ID else catalog.titles)
        case Role.FACET:
            return _of_facet(catalog.facets[name])
        case Role.NUMBER | Role.POPULARITY:
            reading, filled, span = _of_number(catalog.numbers[name])
            return (reading if name in catalog.roles else f"{reading}, from titles"), filled, span
    text = catalog.texts[name]
    reading = "other titles" if text.values in catalog.other_titles else ""
    return "description" if text is catalog.description else reading, *_of_strings(text.values)


def _of_strings(strings: Strings) -> tuple[int, str]:
    rows = np.flatnonzero(np.diff(strings.offsets))
    return len(rows), _examples(strings[row] for row in rows[:_EXAMPLES].tolist())


def _of_facet(facet: Facet) -> tuple[str, int, str]:
    traits = {"people": facet.people, "list": facet.multivalued, "yes or no": facet.flag}
    reading = ", ".join([facet.label, *(trait for trait, holds in traits.items() if holds)])
    commonest = np.argsort(-np.diff(facet.code_offsets), kind="stable")
    examples = _examples(facet.values[code] for code in commonest[:_EXAMPLES].tolist())
    filled = int(np.count_nonzero(np.diff(facet.row_offsets)))
    return reading, filled, f"{len(facet.values):,} distinct: {examples}"


def _of_number(number: Number) -> tuple[str, int, str]:
    known = number.values[~np.isnan(number.values)]
    style = ".0f" if number.measure is Measure.YEAR else ",.10g"
    span = f"{known.min():{style}} to {known.max():{style}}" if len(known) else ""
    return ", ".join(filter(None, (number.label, number.unit))), len(known), span


def _examples(values: Iterable[str]) -> str:
    text = " ".join(", ".join(values).split())
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"
