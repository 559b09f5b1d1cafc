"""Finding the row of column names among titles, comments and data."""

import re
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

from shelftalk.catalog.table import column_name

Row = tuple[int, Sequence[str]]
"""The line that a row starts on, and its cells."""

SAMPLE_ROWS = 100
NUMBER = re.compile(r"[-+$€£¥ ]*\d[\d.,' \xa0\u202f]*[%$€£¥]?")

_HIGHEST_HEADER = 30
_NAMING = r"title|name|titel|titre|t[ií]tulo|titolo|nom|nombre|nome|naam|handle"
_TITLE = re.compile(rf"(?:(?:product|item)[ _]?)?(?:{_NAMING})")
_USUAL_NAME = re.compile(
    rf"{_TITLE.pattern}|(?:\w+[ _]|product|item)?id|sku|isbn|price|description|category|brand|year"
)
_COMMENT = re.compile(r"(?:#+|//|--)(?:\s|$)|#[^\W\d]\w* \w")


class Header(NamedTuple):
    position: int
    """Among the rows of the sample."""
    named: bool
    """Whether that row has the names. If not, it is the first item."""


def is_title(name: str) -> bool:
    return _TITLE.fullmatch(column_name(name)) is not None


def is_comment(cells: Sequence[str]) -> bool:
    return _COMMENT.match(cells[0].lstrip()) is not None and cells[0].strip() not in ("#", "--")


def without_comment_mark(name: str) -> str:
    return name.strip().lstrip("#").strip() or name


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in map(str.strip, cells) if cell]


def usual_names(cells: Sequence[str]) -> int:
    names = (column_name(without_comment_mark(cell)) for cell in cells if len(cell) < 50)
    return sum(_USUAL_NAME.fullmatch(name) is not None for name in names)


def find_header(rows: Sequence[Row]) -> Header:
    """The header of a sample of rows, none of which is blank."""
    cells = [filled(row) for _, row in rows]
    if len(cells[0]) == 1 and is_title(cells[0][0]):
        return Header(0, named=True)
    widths = [len(row) for row in cells if len(row) > 1 and not is_comment(row)]
    width = median_high(widths) if widths else 1
    top = list(enumerate(cells[:_HIGHEST_HEADER]))
    for position, row in top:
        enough = len(row) >= width if is_comment(row) else 2 * len(row) > width
        if enough and usual_names(row) and not (len(row) < width and _has_number(row)):
            return Header(position, named=True)
    plain = [(position, row) for position, row in top if not is_comment(row)]
    for position, row in plain:
        # One name may be missing, as over the index of a data frame.
        if len(row) >= width or (2 < len(row) == width - 1 and not _has_number(row)):
            return Header(position, named=not _is_item(rows[position][1], rows[position + 1 :]))
    return Header(plain[0][0] if plain else 0, named=True)


def _has_number(cells: Sequence[str]) -> bool:
    return any(map(NUMBER.fullmatch, cells))


def _is_item(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether the row has numbers in just the columns where the next row does."""
    numeric = _numeric_columns(cells)
    return bool(numeric) and (not below or numeric == _numeric_columns(below[0][1]))


def _numeric_columns(cells: Sequence[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if NUMBER.fullmatch(cell.strip())]
