"""The row of units that some tables have below their header."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from shelftalk.catalog.cells import is_missing, parse_amount
from shelftalk.catalog.formats.header import Row
from shelftalk.catalog.hints import read_header

_LONGEST_UNIT = 24
# What stands in a column that has no unit.
_FILLER = re.compile(r"[(\[].*[)\]]|text|string|name|units?|einheit(?:en)?|unités?|unidad(?:es)?")
_SHORT = re.compile(r"[(\[][^\d]+[)\]]|[^\W\d]{1,5}\.?|.*[/°].*")


def unit_in(cell: str) -> str:
    """The known unit or currency that a cell such as "in EUR" or "[kg]" names."""
    return read_header(cell.lower()).unit or next(
        filter(None, (read_header(word).unit for word in cell.lower().split())), ""
    )


def holds_units(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether the row has such as "kg" above columns of numbers, and no name or number."""
    columns = zip_longest(cells, *(row for _, row in below), fillvalue="")
    units, others = list[str](), list[str]()
    for cell, *under in ([text.strip() for text in column] for column in columns):
        if not is_missing(cell):
            (units if _are_numbers(under) else others).append(cell)
    if not all(_FILLER.fullmatch(cell.lower()) or _is_format(cell) for cell in others):
        return False
    if any(len(cell) > _LONGEST_UNIT or parse_amount(cell) for cell in units):
        return False
    return any(unit_in(cell) or (not others and _SHORT.fullmatch(cell)) for cell in units)


def _are_numbers(cells: Sequence[str]) -> bool:
    stated = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(parse_amount(cell) is not None for cell in stated) > len(stated)


def _is_format(cell: str) -> bool:
    """Such as "dd/mm/yyyy", "yes/no", or a unit above an empty column."""
    is_unit = len(cell) <= _LONGEST_UNIT and unit_in(cell) and not read_header(cell.lower()).words
    return bool(
        is_unit or re.fullmatch(r"(?i)[dmyjt]{2,4}(?:[-./][dmyjt]{2,4})+|y(?:es)?/no?", cell)
    )
