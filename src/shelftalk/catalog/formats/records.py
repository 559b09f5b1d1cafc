"""From items given as objects to a table: nested values become columns and lists."""

import datetime
import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from shelftalk.catalog.formats.builder import TableBuilder, clean_text
from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.options import Limits
from shelftalk.catalog.table import LIST_MARK, Table, column_name, column_names, report

_NAMING_KEYS = ("name", "title", "label", "value", "text", "url", "src")
_PANDAS_GAPS = ("NAType", "NaTType")
_LISTS = (list, tuple, set, frozenset)

_Path = tuple[str, ...]


def read_records(records: Iterable[tuple[int, object]], limits: Limits) -> Table:
    """Each record comes with the line that it starts on."""
    builder, flattener = TableBuilder(limits), _Flattener(limits)
    empty = []
    for line, record in records:
        if record is None:
            empty.append(line)
        elif isinstance(record, Mapping):
            builder.add(line, flattener.cells(line, record))
        else:
            raise UnreadableError('an item must be an object, such as {"title": "Emma"}.', line)
    names = flattener.names()
    table = builder.finish(names)
    for name in names:
        # Where `spec` is null in one item and an object in another, only `spec.pages` is a column.
        if not any(table.columns[name]) and any(other.startswith(f"{name}.") for other in names):
            del table.columns[name]
    table.warnings += report(empty, "held null in place of an item; left out")
    return table


def scalar_text(value: object) -> str:
    """A single value as a person would write it. Every kind of gap is the empty string."""
    match value:
        case str():
            return clean_text(value)
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() | Decimal() if not math.isfinite(value):
            return ""
        case float():
            # A column of ids or years turns to floats as soon as it has a gap.
            return str(value).removesuffix(".0")
        case datetime.datetime():
            text = str(value).removesuffix(" 00:00:00")
        case bytes():
            return clean_text(value.decode(errors="replace"))
        case _:
            text = clean_text(str(value))
    return "" if type(value).__name__ in _PANDAS_GAPS else text


class _Flattener:
    """Gives each path of keys a column, in the order in which they are first met."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._line = 0
        self._columns: dict[tuple[_Path, int], int] = {}
        self._keys: dict[object, str] = {}

    def cells(self, line: int, record: Mapping[Any, object]) -> list[str]:
        self._line = line
        cells: dict[int, str] = {}
        for path, text in self._flatten(record, (), 1):
            # Keys that differ only in case would otherwise overwrite each other.
            copy = 0
            while (column := self._column(path, copy)) in cells:
                copy += 1
            cells[column] = text
        return [cells.get(column, "") for column in range(len(self._columns))]

    def names(self) -> list[str]:
        paths = [path for path, _ in self._columns]
        # A wrapper around every item, such as GraphQL's "node", is no part of the names.
        while paths and all(len(path) > 1 and path[0] == paths[0][0] for path in paths):
            paths = [path[1:] for path in paths]
        return column_names(map(".".join, paths))

    def _column(self, path: _Path, copy: int) -> int:
        column = self._columns.get((path, copy))
        if column is None:
            column = self._columns[path, copy] = len(self._columns)
            self._limits.check_shape(0, len(self._columns))
        return column

    def _flatten(self, value: object, path: _Path, depth: int) -> Iterator[tuple[_Path, str]]:
        value = _plain(value)
        if not isinstance(value, (Mapping, *_LISTS)):
            yield path, scalar_text(value)
        elif depth > self._limits.depth:
            raise self._limits.too_deep(self._line)
        elif isinstance(value, Mapping):
            for key, inner in value.items():
                name = self._keys.get(key) or self._keys.setdefault(key, _key_name(key))
                if type(inner) is str:
                    yield (*path, name), clean_text(inner)
                else:
                    yield from self._flatten(inner, (*path, name), depth + 1)
        else:
            entries = value if isinstance(value, list | tuple) else sorted(value, key=str)
            yield from self._flatten_list(entries, path, depth + 1)

    def _flatten_list(
        self, entries: Iterable[object], path: _Path, depth: int
    ) -> Iterator[tuple[_Path, str]]:
        lists: dict[_Path, list[str]] = {}
        for entry in entries:
            if type(entry) is str:
                found = [(path, clean_text(entry))]
            else:
                found = _by_name(list(self._flatten(entry, path, depth)), path)
            for inner, text in found:
                if text:
                    lists.setdefault(inner, []).append(text.removeprefix(LIST_MARK))
        for inner, texts in (lists or {path: []}).items():
            yield inner, "".join(LIST_MARK + text for text in texts)


def _by_name(cells: list[tuple[_Path, str]], path: _Path) -> list[tuple[_Path, str]]:
    """What an entry of a list stands for: its name if it has one, or else all its values."""
    named = {inner[-1]: text for inner, text in cells if inner[:-1] == path and text}
    values = named.get("value") or named.get("values") or named.get("options")
    if values and (label := named.get("name") or named.get("key")):
        # An attribute, such as {"name": "Colour", "value": "Red"}.
        return [((*path, column_name(label)), values)]
    if "price" not in named:
        for key in _NAMING_KEYS:
            if key in named:
                return [(path, named[key])]
    return cells


def _key_name(key: object) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return column_name(".".join(filter(None, map(scalar_text, parts))))


def _plain(value: Any) -> Any:
    """A value of numpy, pandas or polars as one of Python's own."""
    if hasattr(value, "to_list"):
        return value.to_list()
    if not hasattr(value, "tolist"):
        return value
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if kind == "M":
        return value.astype("datetime64[s]").tolist()
    if kind == "f" and not value.ndim:
        # By way of its text, a 32-bit 19.99 does not become 19.989999771118164.
        return float(str(value))
    return list(value) if getattr(value, "ndim", 0) else value.tolist()
