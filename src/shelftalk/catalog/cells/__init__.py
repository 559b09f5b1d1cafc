"""Reading one cell: as a number, a date, a list or text."""

from shelftalk.catalog.cells.values import (
    as_text,
    is_yes,
    is_yes_or_no,
    lacks_number,
    parse_number,
    parse_quantity,
    split_values,
)

__all__ = [
    "as_text",
    "is_yes",
    "is_yes_or_no",
    "lacks_number",
    "parse_number",
    "parse_quantity",
    "split_values",
]
