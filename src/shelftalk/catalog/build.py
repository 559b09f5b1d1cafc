"""From a table and its layout to the arrays that a `Catalog` opens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from shelftalk.catalog.cells import as_text, lacks_number
from shelftalk.catalog.columns import Facet, Measure, Role
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.table import Table, report
from shelftalk.catalog.titles import split_year, work_key
from shelftalk.catalog.typed import open_columns, pack_facet, pack_numbers
from shelftalk.catalog.works import find_works
from shelftalk.storage import Arrays, nest


def build_arrays(table: Table, layout: Layout, synonyms: Mapping[str, str]) -> Arrays:
    ids, titles = _ids(table, layout), _titles(table, layout)
    warnings = [*table.warnings, *layout.warnings]
    warnings += report(
        [line for line, title in zip(table.lines, titles, strict=True) if not title],
        "had no title, so the id stands in for it",
    )
    titles = [title or item_id for title, item_id in zip(titles, ids, strict=True)]
    arrays: Arrays = {}
    for position, column in enumerate(layout.columns):
        cells = table.columns.get(column.name) or [""] * len(table)
        packed = _pack(column, cells, titles)
        if "numbers" in packed:
            warnings += _unread_numbers(column, cells, packed["numbers"], table.lines)
        arrays |= nest(str(position), packed)
    facets, numbers, texts = open_columns(layout, arrays)
    warnings += _idle_synonyms(synonyms, [*facets.values()])
    counts = [numbers[column.name].values for column in layout.with_role(Role.POPULARITY)]
    popularity = _popularity(counts[0]) if counts else np.ones(len(table), np.float32)
    prose = next((texts[c.name] for c in layout.with_role(Role.TEXT) if c.main), None)
    years = [n.values for n in numbers.values() if n.measure is Measure.YEAR]
    return arrays | {
        **nest("ids", Strings.of(ids).arrays()),
        **nest("id_rows", Lookup.of(ids).arrays()),
        **nest("titles", Strings.of(titles).arrays()),
        "layout": replace(layout, warnings=tuple(warnings)).pack(),
        "popularity": popularity,
        "works": find_works(titles, [*facets.values()], [*numbers.values()], prose, popularity),
        "title_keys": _hashes([work_key(title) for title in titles]),
        "fact_keys": _fact_keys([*facets.values()], years, len(table)),
    }


def _ids(table: Table, layout: Layout) -> list[str]:
    for column in layout.with_role(Role.ID):
        return table.columns[column.name]
    return [str(number) for number in range(1, len(table) + 1)]


def _titles(table: Table, layout: Layout) -> list[str]:
    (column,) = layout.with_role(Role.TITLE)
    return [as_text(cell) for cell in table.columns[column.name]]


def _pack(column: Column, cells: Sequence[str], titles: Sequence[str]) -> Arrays:
    match column.role:
        case Role.FACET:
            return pack_facet(cells, column.separator)
        case Role.NUMBER | Role.POPULARITY:
            if column.measure is Measure.YEAR and column.main:
                pairs = zip(cells, titles, strict=True)
                cells = [cell or str(split_year(title)[1] or "") for cell, title in pairs]
            return {"numbers": pack_numbers(cells, column.measure)}
        case Role.TEXT | Role.IMAGE | Role.LINK:
            return Strings.of(map(as_text, cells)).arrays()
    return {}


def _unread_numbers(
    column: Column, cells: Sequence[str], numbers: NDArray[np.float64], lines: Sequence[int]
) -> list[str]:
    missing = np.flatnonzero(np.isnan(numbers)).tolist()
    unread = [lines[row] for row in missing if not lacks_number(cells[row])]
    return report(unread, f"had no number in {column.name!r}; that cell is taken as empty")


def _idle_synonyms(synonyms: Mapping[str, str], facets: Sequence[Facet]) -> list[str]:
    return [
        f"The synonym {phrase!r} means {value!r}, which no facet has. Correct it in the settings."
        for phrase, value in synonyms.items()
        if all(facet.code(value) is None for facet in facets)
    ]


def _popularity(counts: NDArray[np.float64]) -> NDArray[np.float32]:
    popularity = np.nan_to_num(counts).clip(0, np.finfo(np.float32).max).astype(np.float32)
    return popularity if popularity.any() else np.ones_like(popularity)


def _hashes(texts: Sequence[str] | Strings) -> NDArray[np.uint64]:
    return np.fromiter((xxh3_64_intdigest(t.encode(errors="replace")) for t in texts), np.uint64)


def _fact_keys(
    facets: Sequence[Facet], years: Sequence[NDArray[np.float64]], rows: int
) -> NDArray[np.uint64]:
    """A hash of each row's lasting facts. A sum, so that no order of rows or columns alters it."""
    keys = np.zeros(rows, np.uint64)
    for facet in facets:
        owners = np.repeat(np.arange(rows), np.diff(facet.row_offsets))
        np.add.at(keys, owners, _hashes(facet.values)[facet.row_codes])
    for values in years:
        keys += np.nan_to_num(values).view(np.uint64)
    return keys
