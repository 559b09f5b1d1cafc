"""JSON documents and JSON Lines."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from shelftalk.catalog.formats.decoding import Text
from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.frames import from_columns
from shelftalk.catalog.formats.json_cursor import FILLER, Cursor
from shelftalk.catalog.formats.json_survey import find_items
from shelftalk.catalog.formats.options import FileOptions, Limits
from shelftalk.catalog.formats.records import read_records
from shelftalk.catalog.table import Table, column_name

_OPENING = re.compile(FILLER + r'(?:\{\s*["}]|\[\s*[\[{"\]])', re.DOTALL)
_OBJECT_A_LINE = re.compile(FILLER + r"\{[^\n]*\}[ \t]*\n\s*\{")
_SUFFIXES = (".json", ".jsonl", ".ndjson")

_Records = Iterator[tuple[int, object]]


def is_json(text: Text, suffix: str) -> bool:
    named = suffix in _SUFFIXES and text.head.lstrip().startswith(("{", "[", "//", "/*"))
    return named or _OPENING.match(text.head) is not None


def read_json(text: Text, options: FileOptions) -> Table:
    if _OBJECT_A_LINE.match(text.head) and not options.items_key:
        return read_records(_lines(text, options.limits), options.limits)
    document = text.whole()
    records, warnings = _document(Cursor(document, options.limits), options.items_key)
    if document.find("\n", 0, len(document) - 2) < 0:
        # On a single line, only its place among the items can point to one.
        records = zip(count(1), (record for _, record in records))
    table = read_records(records, options.limits)
    table.warnings += warnings
    return table


def _lines(text: Text, limits: Limits) -> _Records:
    for number, line in enumerate(text.lines(), 1):
        yield from _sequence(Cursor(line, limits, number))


def _sequence(cursor: Cursor) -> _Records:
    """Values one after another, as `jq` writes them, or lists of them."""
    while opening := cursor.peek():
        if opening == "[":
            yield from _collection(cursor)
        else:
            yield cursor.line(), cursor.value()
        if cursor.peek() == ",":
            cursor.position += 1


def _document(cursor: Cursor, items_key: str | None) -> tuple[_Records, list[str]]:
    if cursor.peek() != "{":
        return _sequence(cursor), []
    items, warnings = find_items(cursor, items_key)
    more, cursor.position = cursor.peek(), items.position if items else 0
    if more and items_key:
        raise UnreadableError("it holds several documents. Remove items_key, or split the file.")
    if more:
        cursor.position = 0
        return _sequence(cursor), []
    if items:
        return _collection(cursor), warnings
    return enumerate(_without_list(cursor.value()), 1), []


def _collection(cursor: Cursor) -> _Records:
    keyed = cursor.peek() == "{"
    for key in cursor.entries():
        line, record = cursor.line(), cursor.value()
        yield line, _with_id(key, record) if keyed and isinstance(record, dict) else record


def _with_id(key: str, record: dict[str, Any]) -> dict[str, Any]:
    has_id = any(column_name(name) == "id" for name in record if len(name) < 5)
    return record if has_id else {"id": key, **record}


def _without_list(document: dict[str, Any]) -> Iterator[object]:
    """The items of an object that holds columns, titles under ids, or just one item."""
    values = document.values()
    if isinstance(names := document.get("columns"), list) and isinstance(
        rows := document.get("data"), list
    ):
        names = list(map(str, names))
        return (dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in rows)
    if all(isinstance(value, list | dict) for value in values):
        return from_columns(document)
    if all(map(str.isdigit, document)):
        return ({"id": key, "title": title} for key, title in document.items())
    return iter([document])
