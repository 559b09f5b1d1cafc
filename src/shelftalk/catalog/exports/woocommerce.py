"""WooCommerce's product export.

A variable product has a row that lists its attributes, and a row for each variation, which names
its parent by SKU or as `id:12`.
"""

import math
import re
from collections.abc import Iterator, Set
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

from shelftalk.catalog.cells.dates import today
from shelftalk.catalog.columns import SKU, Measure, Role
from shelftalk.catalog.exports.fields import Columns, Options, Public, arranged, describes, skus_of
from shelftalk.catalog.shops.availability import count_in, is_no
from shelftalk.catalog.shops.sheet import Hidden, Sheet, as_list, column, take
from shelftalk.catalog.shops.terms import mentioning
from shelftalk.catalog.table import LIST_MARK, Table, report
from shelftalk.errors import ShelftalkError

Attributes = dict[str, list[str]]

_PUBLIC = {
    "name": Public(Role.TITLE),
    "categories": Public(Role.FACET, "category"),
    "brands": Public(Role.FACET, "brand"),
    "description": Public(Role.TEXT),
    "short description": Public(Role.TEXT),
    "price": Public(Role.NUMBER, "price", Measure.PRICE),
    "images": Public(Role.IMAGE, "image"),
    "external url": Public(Role.LINK),
}
_OF_PARENT = {"id", "sku", "name", "categories", "tags", "brands", "description"}
_OF_VARIATION = {"regular price", "sale price"}
_ATTRIBUTE = re.compile(r"(attribute \d+) name")
_COMMA = re.compile(r"(?<!\\),")
_MOST_COMBINATIONS = 1000


def recognises(headers: Set[str]) -> bool:
    telling = {"visibility in catalog", "in stock?", "attribute 1 name", "parent"}
    return {"type", "name", "regular price"} <= headers and not headers.isdisjoint(telling)


def read(table: Table) -> Sheet:
    parents, orphans = _parents(table)
    offers = list(_offers(table, parents))
    rows = [row for row, _ in offers]
    options = Options(len(rows), [*table.columns, "price"])
    for at, (_, attributes) in enumerate(offers):
        for name, values in attributes.items():
            options.fill(at, name, as_list(values))
    sales = list(_sales(table))
    kept = take(replace(table, columns=_completed(table, parents, sales)), rows)
    keys = [parents[row] for row in rows]
    public = _id_column(table, keys) | _PUBLIC | options.public() | {"tags": Public(Role.FACET)}
    if "sku" in table.columns and "sku" not in public:
        skus = skus_of(parents, table.columns["sku"])
        kept.columns["sku"], public["sku"] = [skus[row] for row in rows], Public(Role.TEXT, SKU)
    added = [
        name for name in table.columns if name.isalpha() and name != "type" and describes(name)
    ]
    columns, defaults = arranged(kept.columns | options.columns, public, added, "product")
    unmatched = report(orphans, "named a parent that is not in the file, and stand alone")
    causes = _causes(table, parents, kept.columns["price"], rows)
    return Sheet(
        replace(kept, columns=columns, warnings=[*table.warnings, *unmatched]),
        {at: cause for at, cause in enumerate(causes) if cause},
        keys,
        defaults,
        keys,
        {day for sale in sales for day in sale} - {date.min, date.max},
    )


def _parents(table: Table) -> tuple[list[int], list[int]]:
    """Each row's parent or else itself, and the lines of variations whose parent is missing."""
    rows = {sku: row for row, sku in enumerate(column(table, "sku")) if sku}
    ids = {number: row for row, number in enumerate(column(table, "id")) if number}
    parents, orphans = list(range(len(table))), []
    for row, name in enumerate(column(table, "parent")):
        if "variation" in table.columns["type"][row].lower():
            parents[row] = rows.get(name, ids.get(name.removeprefix("id:").strip(), row))
            if parents[row] == row:
                orphans.append(table.lines[row])
    return parents, orphans


def _offers(table: Table, parents: list[int]) -> Iterator[tuple[int, Attributes]]:
    """Each thing that can be bought, as its row and its attributes."""
    slots = [found[1] for name in table.columns if (found := _ATTRIBUTE.fullmatch(name))]
    cells = [
        [column(table, f"{slot} {part}") for part in ("name", "value(s)", "visible")]
        for slot in slots
    ]

    def attributes(row: int, visible_only: bool = False) -> Attributes:
        return {
            names[row].lower(): _values(values[row])
            for names, values, visible in cells
            if names[row] and not (visible_only and visible[row] == "0")
        }

    varied = {parent for row, parent in enumerate(parents) if parent != row}
    for row, parent in enumerate(parents):
        if parent != row:
            own, shown = attributes(row), attributes(parent, visible_only=True)
            listed = {n: v for n, v in attributes(parent).items() if n in own or n in shown}
            yield from ((row, choice) for choice in _choices(own, listed))
        elif row not in varied:
            yield row, attributes(row, visible_only=True)


def _choices(own: Attributes, listed: Attributes) -> list[Attributes]:
    """A variation that leaves an attribute open is sold in each value that its parent lists."""
    whole = listed | {name: values for name, values in own.items() if values}
    chosen = {*own, *mentioning("option", listed)}
    names = [name for name, values in whole.items() if name in chosen and len(values) > 1]
    if math.prod(len(whole[name]) for name in names) > _MOST_COMBINATIONS:
        return [whole]
    return [
        whole | {name: [value] for name, value in zip(names, values, strict=True)}
        for values in product(*(whole[name] for name in names))
    ]


def _values(cell: str) -> list[str]:
    parts = cell.split(LIST_MARK) if LIST_MARK in cell else _COMMA.split(cell)
    return [value for part in parts if (value := part.replace("\\,", ",").strip())]


def _completed(table: Table, parents: list[int], sales: list[tuple[date, date]]) -> Columns:
    """Variations with their parents' cells, and cells without WooCommerce's own notation."""
    columns = dict(table.columns)
    for name, cells in table.columns.items():
        if name in _OF_PARENT:
            columns[name] = [cells[parent] or cells[row] for row, parent in enumerate(parents)]
        elif name not in _OF_VARIATION:
            columns[name] = [cells[row] or cells[parent] for row, parent in enumerate(parents)]
    columns |= {n: [table.columns[n][p] for p in parents] for n in ("id", "sku") if n in columns}
    for name in columns.keys() & {"categories", "tags", "brands"}:
        columns[name] = [as_list(_levels(cell)) for cell in columns[name]]
    for name in columns.keys() & {"description", "short description"}:
        columns[name] = [re.sub(r"(?<!\\)\\n", "\n", cell).strip() for cell in columns[name]]
    if "images" in columns:
        columns["images"] = ["".join(_values(cell)[:1]) for cell in columns["images"]]
    now = today()
    prices = zip(column(table, "sale price"), sales, columns["regular price"], strict=True)
    return columns | {
        "price": [sale if sale and a <= now < b else regular for sale, (a, b), regular in prices]
    }


def _sales(table: Table) -> Iterator[tuple[date, date]]:
    """For each row, the first day of its sale price and the first day after it."""
    names = ("sale price", "date sale price starts", "date sale price ends")
    for line, price, start, end in zip(
        table.lines, *(column(table, n) for n in names), strict=True
    ):
        try:
            first = date.fromisoformat(start[:10]) if price and start else date.min
            after = date.fromisoformat(end[:10]) + timedelta(1) if price and end else date.max
        except (ValueError, OverflowError):
            raise ShelftalkError(
                f"The dates of the sale on line {line} cannot be read, so its price is unknown. "
                "Write them like 2030-12-31, as WooCommerce does."
            ) from None
        yield first, after


def _levels(cell: str) -> Iterator[str]:
    """What is in "Clothing > Dresses" is a dress, and also clothing."""
    for path in _values(cell):
        if path != "Uncategorized":
            yield from map(str.strip, reversed(path.split(">")))


def _id_column(table: Table, products: list[int]) -> dict[str, Public]:
    """A file that is meant for import may have no ids yet."""
    for name in ("id", "sku"):
        cells = column(table, name)
        if len({cells[row] for row in products} - {""}) == len(set(products)):
            return {name: Public(Role.ID)}
    return {}


def _causes(
    table: Table, parents: list[int], prices: list[str], rows: list[int]
) -> Iterator[Hidden | None]:
    published, visibility = column(table, "published"), column(table, "visibility in catalog")
    in_stock, stock = column(table, "in stock?"), column(table, "stock")
    backorders = column(table, "backorders allowed?")
    for row, price in zip(rows, prices, strict=True):
        parent = parents[row]
        states = {published[at].lstrip("'").lower() for at in (row, parent)}
        counted = parent if stock[row] == "parent" else row
        on_order = in_stock[row] == "backorder" or backorders[counted] in ("1", "notify")
        if states & {"-1", "2"}:
            yield Hidden.DRAFT
        elif any(map(is_no, states)) or visibility[parent] == "hidden":
            yield Hidden.UNLISTED
        elif not on_order and (is_no(in_stock[row]) or count_in(stock[counted]) <= 0):
            yield Hidden.SOLD_OUT
        else:
            # The shop itself does not sell a variation until it has a price.
            yield Hidden.UNPRICED if parent != row and not price else None
