"""WooCommerce's headers in English. It translates them, but not its cells or their order."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from shelftalk.catalog.hints import listed
from shelftalk.catalog.shops.terms import plain
from shelftalk.catalog.table import Table
from shelftalk.errors import ShelftalkError

_TYPE = re.compile(r"(?:simple|variable|variation|grouped|external)(?:, ?\w+)*")
_VISIBILITY = re.compile(r"visible|catalog|search|hidden")
_TAX = re.compile(r"taxable|shipping|none")
_FLAG = re.compile(r"[01]")
_ATTRIBUTE = re.compile(r"at+r[iy]bu|eigenschap|egenskap|vlastnost|атрибут|属性")
_VISIBLE = "visibility in catalog"
# In an export of all columns, how far each is from the visibility.
_PLACES = {
    "name": -3, "published": -2, _VISIBLE: 0, "short description": 1, "description": 2,
    "date sale price starts": 3, "date sale price ends": 4, "in stock?": 7, "stock": 8,
    "backorders allowed?": 10, "sale price": 18, "regular price": 19, "categories": 20,
    "tags": 21, "images": 23, "parent": 26,
}  # fmt: skip
_LANDMARKS = {-1: _FLAG, 5: _TAX, 11: _FLAG, 16: _FLAG}


def in_english(table: Table) -> Table:
    """Any other table is returned as it is."""
    headers = list(table.columns)
    kind = next((name for name in headers[:3] if _holds(table.columns[name], _TYPE)), None)
    if kind is None:
        return table
    english = {name: _english()[plain(name)] for name in headers if plain(name) in _english()}
    shown = next((name for name in headers if _holds(table.columns[name], _VISIBILITY)), None)
    if shown and english.get(shown) != shown:
        english = _by_place(table, headers.index(shown), headers.index(kind)) | english
        english.setdefault(shown, _VISIBLE)
    english[kind] = "type"
    if not {"name", "regular price"} <= set(english.values()):
        if shown and not {"name", "published"} <= set(headers):
            raise ShelftalkError(
                "This looks like a WooCommerce export, but its headers do not show which products "
                "are drafts. Export all of its columns, or export it in English."
            )
        return table
    english |= _attributes(headers)
    columns: dict[str, list[str]] = {}
    for name, cells in table.columns.items():
        is_free = english.get(name) not in (*table.columns, *columns)
        columns[english.get(name, name) if is_free else name] = cells
    return replace(table, columns=columns)


def _holds(cells: Sequence[str], pattern: re.Pattern[str]) -> bool:
    return any(cells) and all(map(pattern.fullmatch, filter(None, cells)))


def _by_place(table: Table, visibility: int, kind: int) -> dict[str, str]:
    headers, cells = list(table.columns), list(table.columns.values())
    if visibility + min(_PLACES.values()) <= kind + 1:
        return {}
    if visibility + max(_PLACES.values()) >= len(headers):
        return {}
    if not all(_holds(cells[visibility + at], mark) for at, mark in _LANDMARKS.items()):
        return {}
    placed = {headers[visibility + at]: name for name, at in _PLACES.items()}
    return placed | {headers[kind + 1]: "sku"}


def _attributes(headers: Sequence[str]) -> dict[str, str]:
    slots = defaultdict(list)
    for name in headers:
        number = re.search(r"\d+", name)
        if number and _ATTRIBUTE.search(name) and not name.startswith(("meta", "méta")):
            slots[number[0]].append(name)
    return {
        name: f"attribute {number} {part}"
        for number, names in slots.items()
        for name, part in zip(names, ("name", "value(s)", "visible"), strict=False)
    }


@cache
def _english() -> dict[str, str]:
    text = files("shelftalk.catalog").joinpath("data/woocommerce.toml").read_text("utf-8")
    return {
        plain(other): name
        for name, others in tomllib.loads(text).items()
        for other in (name, *listed(others))
    }
