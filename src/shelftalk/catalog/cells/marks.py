"""Cells that stand for "no value", "yes" or "no"."""

import re

from shelftalk.catalog.words import fold

_NOT_LISTED = re.compile(r"\(no \w+ listed\)|\(none\)|#(?:value|ref|div/0|num|null)!|#name\?")
_BLANKS = frozenset({"", *"-–—?.,()", "--", "[]", "n/a", "#n/a", "n.a.", "nan", "null", "\\n"})
_MISSING = _BLANKS | {"na", "<na>", "nat", "none", "nil", "undefined"}
_NO_NUMBER = _MISSING | {"unknown", "tba", "tbc", "tbd"}
_YES = frozenset({"yes", "y", "true", "1", "ja", "oui", "si", "sim", "wahr", "vrai", "✓", "✔"})
_NO = frozenset({"no", "n", "false", "0", "nein", "nee", "non", "nao", "falsch", "faux", "✗"})


def is_blank(value: str) -> bool:
    """Whether it means "no value" even inside a list, where "NA" and "None" are names."""
    return _is_among(value.lower(), _BLANKS)


def is_missing(cell: str) -> bool:
    """Whether the whole cell only says that there is no value."""
    return _is_among(cell.lower(), _MISSING)


def lacks_number(cell: str) -> bool:
    """Whether the cell only says that there is no number."""
    return _is_among(cell.lower(), _NO_NUMBER)


def is_yes(cell: str) -> bool:
    return fold(cell) in _YES


def is_yes_or_no(cell: str) -> bool:
    return is_yes(cell) or fold(cell) in _NO


def _is_among(text: str, marks: frozenset[str]) -> bool:
    return text in marks or _NOT_LISTED.fullmatch(text) is not None
