"""Cells as lists of values, or as text."""

import ast
import json
import re
import warnings

from shelftalk.catalog.cells.marks import is_blank
from shelftalk.catalog.cells.markup import without_markup
from shelftalk.catalog.table import LIST_MARK
from shelftalk.catalog.words import fold

_BRACKETS = {"[": "]", "{": "}", "(": ")"}
_NAME_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|ph\.? ?d|m\.?d|inc|ltd|llc)\.?", re.I)
_PLAIN_QUOTED = re.compile(r"\[(?:'[^'\\]*', ?)*'[^'\\]*'\]")
_LONGEST_LITERAL = 100_000


def as_text(cell: str) -> str:
    """A cell for showing whole, even if its source gave a list or HTML."""
    return without_markup(cell[1:].replace(LIST_MARK, ", ") if cell[:1] == LIST_MARK else cell)


def as_listed(cell: str) -> str:
    """A list that is written out in brackets, as if its source had given a real one."""
    entries = _written_entries(cell) if _BRACKETS.get(cell[:1]) == cell[-1:] else None
    return cell if entries is None else "".join(LIST_MARK + entry for entry in entries)


def split_values(cell: str, separator: str) -> list[str]:
    """The distinct values of a facet's cell, in order, without those that mean "no value"."""
    if (cell := as_listed(cell)).startswith(LIST_MARK):
        parts = list(map(without_markup, cell.split(LIST_MARK)))
    else:
        # Entities go first, as "&amp;" holds a separator.
        cell = without_markup(cell)
        parts = _split(cell, separator) if separator and not is_blank(cell) else [cell]
    values: dict[str, str] = {}
    for part in parts:
        if not is_blank(value := " ".join(part.split())):
            values.setdefault(fold(value), value)
    return list(values.values())


def _split(cell: str, separator: str) -> list[str]:
    """Commas and slashes are also punctuation: "Downey, Jr." and "flour (wheat/rye)" are whole."""
    if separator.strip() not in (",", "/"):
        return cell.split(separator)
    groups: list[list[str]] = []
    depth, is_balanced = 0, cell.count("(") == cell.count(")")
    for part in cell.split(separator):
        if groups and (depth > 0 or (separator == "," and _NAME_SUFFIX.fullmatch(part.strip()))):
            groups[-1].append(part)
        else:
            groups.append([part])
        depth += is_balanced * (part.count("(") - part.count(")"))
    return list(map(separator.join, groups))


def _written_entries(cell: str) -> list[str] | None:
    if _PLAIN_QUOTED.fullmatch(cell):
        # The commonest form, and many times faster than Python's parser.
        return cell.split("'")[1::2]
    if cell[0] != "{" and isinstance(value := _literal(cell), list | tuple):
        return [text for entry in value if (text := _entry_text(entry))]
    # "[a, b]" and PostgreSQL's {a,"b c"}; but "[Rec]" and "(untitled)" are names.
    inner = cell[1:-1]
    if cell[0] == "(" or (cell[0] == "[" and "," not in inner) or set(inner) & set("[]{}:"):
        return None
    return [part.strip(" '\"") for part in re.findall(r' *"[^"]*"|[^,]+', inner)]


def _literal(cell: str) -> object:
    if len(cell) > _LONGEST_LITERAL:
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, OverflowError):
        return None


def _entry_text(entry: object) -> str:
    match entry:
        case {"name": name}:
            return _entry_text(name)
        case list() | tuple():
            return ", ".join(map(_entry_text, entry))
        case dict():
            return _entry_text(list(entry.values()))
    return "" if entry is None else str(entry).strip()
