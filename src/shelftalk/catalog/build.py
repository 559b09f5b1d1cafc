"""From a table and its layout to the arrays that a `Catalog` opens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import as_text
from shelftalk.catalog.columns import Facet, Measure, Role
from shelftalk.catalog.item_keys import key_arrays
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.listing import Listing
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.publicity import unvetted_columns
from shelftalk.catalog.shops.links import check_link
from shelftalk.catalog.table import Table, report
from shelftalk.catalog.titles import split_year
from shelftalk.catalog.typed import (
    open_columns,
    pack_facet,
    pack_numbers,
    pack_text,
    unread_numbers,
)
from shelftalk.catalog.variant_arrays import item_arrays, open_variants, variant_layout
from shelftalk.catalog.variants import Variants
from shelftalk.catalog.works import find_works
from shelftalk.storage import Arrays, nest


def build_arrays(listing: Listing, layout: Layout) -> Arrays:
    table, synonyms = listing.items, listing.settings.synonyms
    if listing.settings.link:
        check_link(listing.settings.link, layout)
    ids, titles = _ids(listing, layout), _titles(table, layout)
    warnings = [*table.warnings, *layout.warnings]
    warnings += report(
        [line for line, title in zip(table.lines, titles, strict=True) if not title],
        "had no title, so the id stands in for it",
    )
    titles = [title or item_id for title, item_id in zip(titles, ids, strict=True)]
    variants, unread = _pack_variants(listing, layout)
    arrays, also_unread = _pack_columns(table, layout, titles, open_variants(variants))
    warnings += unread + also_unread
    facets, numbers, texts = open_columns(layout, arrays)
    warnings += _idle_synonyms(synonyms, [*facets.values()])
    counts = [numbers[column.name].values for column in layout.with_role(Role.POPULARITY)]
    popularity = _popularity(counts[0]) if counts else np.ones(len(table), np.float32)
    prose = next((texts[c.name] for c in layout.with_role(Role.TEXT) if c.main), None)
    unvetted = unvetted_columns(layout.columns, listing.settings.publish)
    prices = (c for c in layout.with_role(Role.NUMBER) if c.main and c.measure is Measure.PRICE)
    # Visitors see an item's key, and could test guesses about a column against it.
    arrays |= key_arrays(
        titles,
        [facet for name, facet in facets.items() if name not in unvetted],
        [number for name, number in numbers.items() if name not in unvetted],
        [text for name, text in texts.items() if name not in unvetted],
        next((numbers[column.name] for column in prices), None),
        open_variants(variants),
        ids if layout.with_role(Role.ID) else None,
        listing.origins,
    )
    return arrays | {
        **nest("variants", variants),
        **nest("ids", Strings.of(ids).arrays()),
        **nest("id_rows", Lookup.of(ids).arrays()),
        **nest("titles", Strings.of(titles).arrays()),
        "layout": replace(
            layout, warnings=tuple(warnings), hides_sold_out=listing.hides_sold_out
        ).pack(),
        "unvetted": np.array([column.name in unvetted for column in layout.columns]),
        "sale_days": np.array([day.toordinal() for day in listing.sale_days], np.int64),
        "popularity": popularity,
        "works": find_works(titles, [*facets.values()], [*numbers.values()], prose, popularity),
    }


def _pack_columns(
    table: Table, layout: Layout, titles: Sequence[str], variants: Variants | None = None
) -> tuple[Arrays, list[str]]:
    """Each column's arrays under its position, and the warnings."""
    arrays: Arrays = {}
    warnings = []
    for position, column in enumerate(layout.columns):
        if variants and variants.differ_in(column.name):
            arrays |= nest(str(position), item_arrays(variants, column.name))
            continue
        cells = table.columns.get(column.name) or [""] * len(table)
        packed = _pack(column, cells, titles)
        if "numbers" in packed:
            warnings += unread_numbers(column, cells, packed["numbers"], table.lines)
        arrays |= nest(str(position), packed)
    return arrays, warnings


def _pack_variants(listing: Listing, layout: Layout) -> tuple[Arrays, list[str]]:
    own = variant_layout(layout, list(listing.variants.columns))
    if not own.columns:
        return {}, []
    arrays, warnings = _pack_columns(listing.variants, own, [""] * len(listing.variants))
    offsets = np.cumsum([0, *listing.variant_counts], dtype=np.int64)
    return arrays | {"layout": own.pack(), "offsets": offsets}, warnings


def _ids(listing: Listing, layout: Layout) -> list[str]:
    for column in layout.with_role(Role.ID):
        return listing.items.columns[column.name]
    return [str(row + 1) for row in listing.origins]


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
            return {"numbers": pack_numbers(cells, column)}
        case Role.TEXT | Role.IMAGE | Role.LINK:
            return pack_text(cells)
    return {}


def _idle_synonyms(synonyms: Mapping[str, str], facets: Sequence[Facet]) -> list[str]:
    return [
        f"The synonym {phrase!r} means {value!r}, which no facet has. Correct it in the settings."
        for phrase, value in synonyms.items()
        if all(facet.code(value) is None for facet in facets)
    ]


def _popularity(counts: NDArray[np.float64]) -> NDArray[np.float32]:
    popularity = np.nan_to_num(counts).clip(0, np.finfo(np.float32).max).astype(np.float32)
    return popularity if popularity.any() else np.ones_like(popularity)
