"""Shopify's product export, with the classic headers or the newer ones.

A product's first row describes it. Later rows repeat the handle, and add a variant or a picture.
"""

import re
from collections.abc import Set
from dataclasses import replace

from shelftalk.catalog.columns import SKU, Measure, Role
from shelftalk.catalog.exports.fields import (
    Options,
    Public,
    arranged,
    describes,
    is_private,
    skus_of,
)
from shelftalk.catalog.shops.availability import count_in, is_no
from shelftalk.catalog.shops.sheet import (
    Hidden,
    Sheet,
    as_list,
    column,
    first_rows,
    inherited,
    take,
)
from shelftalk.catalog.table import LIST_MARK, Table

_HANDLE = ("handle", "url handle")
_PRICE = ("variant price", "price")
_SKU = ("variant sku", "sku")
_IMAGE = ("image src", "product image url")
_VARIANT_IMAGE = ("variant image", "variant image url")
_PUBLISHED = ("published", "published on online store")
_TRACKER = ("variant inventory tracker", "inventory tracker")
_QUANTITY = ("variant inventory qty", "inventory quantity")
_POLICY = ("variant inventory policy", "continue selling when out of stock")
_CATEGORY = ("product category", "standardized product type", "standard product type")
_SLOTS = ("option1", "option2", "option3")

_PUBLIC = {
    **dict.fromkeys(_HANDLE, Public(Role.ID)),
    "title": Public(Role.TITLE),
    "type": Public(Role.FACET, "category"),
    "vendor": Public(Role.FACET, "brand"),
    **dict.fromkeys(("body (html)", "description"), Public(Role.TEXT, "description")),
    **dict.fromkeys(_PRICE, Public(Role.NUMBER, "price", Measure.PRICE)),
    **dict.fromkeys(_IMAGE, Public(Role.IMAGE, "image")),
    **dict.fromkeys(_CATEGORY, Public(Role.TEXT)),
    **dict.fromkeys(_SKU, Public(Role.TEXT, SKU)),
}
_OF_VARIANT = re.compile(
    r"variant |option\d value|inventory |continue selling|(compare.at )?price|cost |sku|barcode"
)
_METAFIELD = re.compile(r"(.+?) \((?:product|variant)\.metafields\.([^.]+)\.(.+)\)")


def recognises(headers: Set[str]) -> bool:
    telling = {"option1 value", "variant price", "body (html)", "published on online store"}
    return "title" in headers and not (headers.isdisjoint(_HANDLE) or headers.isdisjoint(telling))


def read(table: Table) -> Sheet:
    table = _variant_rows(table)
    columns, options = dict(table.columns), _options(table)
    offered = options.public()
    _add_metafields(table, options, "custom")
    if not columns.keys().isdisjoint(_CATEGORY):
        paths = zip(column(table, "type"), column(table, *_CATEGORY), strict=True)
        columns["type"] = [kind or path.rpartition(">")[2].strip() for kind, path in paths]
    pictures = zip(column(table, *_VARIANT_IMAGE), column(table, *_IMAGE), strict=True)
    if image := next((name for name in _IMAGE if name in columns), None):
        columns[image] = [own or shared for own, shared in pictures]
    columns |= {n: skus_of(column(table, *_HANDLE), columns[n]) for n in _SKU if n in columns}
    if "tags" in columns:
        columns["tags"] = [_split(cell, ",") for cell in columns["tags"]]
    added = [name for name in columns if " " not in name and describes(name)]
    public = _PUBLIC | options.public(on_shop_front=False) | offered | {"tags": Public(Role.FACET)}
    columns, defaults = arranged(columns | options.columns, public, added, "product")
    return Sheet(replace(table, columns=columns), _hidden(table), column(table, *_HANDLE), defaults)


def _variant_rows(table: Table) -> Table:
    """Each variant with its product's cells, and no row that only adds a picture."""
    handles = _handles(table)
    firsts = first_rows(handles)
    titled = {
        firsts[row]: row for row in reversed(range(len(table))) if table.columns["title"][row]
    }
    heads = [titled.get(first, first) for first in firsts]
    columns = {
        name: cells if _OF_VARIANT.match(name) else inherited(cells, heads)
        for name, cells in table.columns.items()
    }
    columns |= {name: [columns[name][head] for head in heads] for name in _IMAGE if name in columns}
    columns |= {name: handles for name in _HANDLE if name in columns}
    marks = [column(table, *names) for names in (_PRICE, _SKU, ("option1 value",))]
    rows = [row for row, head in enumerate(heads) if row == head or any(m[row] for m in marks)]
    return take(replace(table, columns=columns), rows)


def _handles(table: Table) -> list[str]:
    """As on import, a missing handle comes from the title, or else from the row above."""
    handles: list[str] = []
    for handle, title in zip(column(table, *_HANDLE), table.columns["title"], strict=True):
        above = handles[-1] if handles else "untitled"
        handles.append(handle or "-".join(re.findall(r"\w+", title.lower())) or above)
    return handles


def _options(table: Table) -> Options:
    """The options, and Shopify's own metafields. An option goes before those."""
    options = Options(len(table), table.columns)
    for slot in _SLOTS:
        names = [
            "option" if name.lower() == "title" else name for name in column(table, f"{slot} name")
        ]
        values = ["" if v.lower() == "default title" else v for v in column(table, f"{slot} value")]
        options.fill_all(names, values)
    _add_metafields(table, options, "shopify")
    return options


def _add_metafields(table: Table, options: Options, wanted: str) -> None:
    for header, cells in table.columns.items():
        if (field := _METAFIELD.fullmatch(header)) and not is_private(header):
            name, namespace, _ = field.groups()
            if namespace == wanted and (namespace == "shopify" or describes(name)):
                options.fill_all([name] * len(table), [_split(cell, ";") for cell in cells])


def _split(cell: str, separator: str) -> str:
    return cell if LIST_MARK in cell else as_list(map(str.strip, cell.split(separator)))


def _hidden(table: Table) -> dict[int, Hidden]:
    # A file without the tracker column is taken to count all its stock.
    untold = ["shopify"] * len(table)
    tracked = untold if table.columns.keys().isdisjoint(_TRACKER) else column(table, *_TRACKER)
    cells = (column(table, *names) for names in (("status",), _PUBLISHED, _QUANTITY, _POLICY))
    causes = map(_cause, *cells, tracked)
    return {row: cause for row, cause in enumerate(causes) if cause}


def _cause(status: str, published: str, quantity: str, policy: str, tracker: str) -> Hidden | None:
    if status.lower() == "draft":
        return Hidden.DRAFT
    if status.lower() not in ("", "active") or is_no(published):
        return Hidden.UNLISTED
    oversold = policy.lower() in ("continue", "true", "yes")
    return Hidden.SOLD_OUT if tracker and not oversold and count_in(quantity) <= 0 else None
