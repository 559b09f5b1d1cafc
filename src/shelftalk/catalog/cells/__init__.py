"""Reading one cell: as a number, a date, a list or text."""

from shelftalk.catalog.cells.amounts import Decimal, parse_amount
from shelftalk.catalog.cells.lists import as_listed, as_text, split_values
from shelftalk.catalog.cells.marks import is_missing, is_yes, is_yes_or_no, lacks_number
from shelftalk.catalog.cells.numbers import Notation, parse_number, read_amount

__all__ = [
    "Decimal",
    "Notation",
    "as_listed",
    "as_text",
    "is_missing",
    "is_yes",
    "is_yes_or_no",
    "lacks_number",
    "parse_amount",
    "parse_number",
    "read_amount",
    "split_values",
]
