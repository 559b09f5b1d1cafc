"""Products that hold a list of `variants`, as JSON does, spread out into a row for each.

The table has such a list as columns like `variants.price`, with one entry for each variant.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from shelftalk.catalog.shops.sheet import take
from shelftalk.catalog.shops.terms import named
from shelftalk.catalog.table import LIST_MARK, Table, report

_NESTED = re.compile(
    r"(?:variants|variations|skus)\.(?:(?:options|selected_?options|attributes)\.)?(.+?)(?:\.amount)?"
)
_SLOT = re.compile(r"option\d")
_OF_PRODUCT = ("id", "sku", "title", "name", "handle", "slug", "description")


def unnested(table: Table) -> tuple[Table, list[int] | None]:
    """The table with a row for each variant, and the row that each came from, if it has any."""
    nested = {
        found[1]: [cell.split(LIST_MARK)[1:] for cell in cells]
        for name, cells in table.columns.items()
        if (found := _NESTED.fullmatch(name))
    }
    counts = [max(1, *map(len, lists)) for lists in zip(*nested.values(), strict=True)]
    if not any(map(any, nested.values())):
        return table, None
    owners = [row for row, count in enumerate(counts) for _ in range(count)]
    kept = {name: cells for name, cells in table.columns.items() if not _NESTED.fullmatch(name)}
    spread = take(replace(table, columns=kept, warnings=list(table.warnings)), owners)
    for name, lists in nested.items():
        pairs = list(zip(lists, counts, strict=True))
        cells = [
            c for found, count in pairs for c in (found if len(found) == count else [""] * count)
        ]
        uneven = [table.lines[row] for row, (found, n) in enumerate(pairs) if 0 < len(found) < n]
        spread.warnings += report(
            uneven, f"gave {name!r} for only some variants, so it is left out; give it for all"
        )
        _add(spread, name, cells)
    return spread, owners


def _add(table: Table, name: str, cells: Sequence[str]) -> None:
    """A variant's cell goes before its product's."""
    if name in _OF_PRODUCT or named("own", [name]):
        name = f"variant {name}"
    for row, cell in enumerate(cells):
        if cell and cell != "Default Title":
            header = _option_name(table, row, cell) or name if _SLOT.fullmatch(name) else name
            if header not in table.columns:
                table.columns[header] = [""] * len(table)
            table.columns[header][row] = cell


def _option_name(table: Table, row: int, value: str) -> str | None:
    """Shopify's `option1` is whichever of the product's `options` lists the value."""
    options = (name for name in table.columns if name.startswith("options."))
    holders = (name for name in options if value in table.columns[name][row].split(LIST_MARK))
    return next((name.removeprefix("options.") for name in holders), None)
