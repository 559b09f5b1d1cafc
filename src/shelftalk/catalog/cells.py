"""Reading one cell: as a number, a year, a list or text."""

import math
import re
from typing import NamedTuple

from shelftalk.catalog.columns import Measure
from shelftalk.catalog.table import LIST_MARK
from shelftalk.catalog.words import fold

CURRENCY_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹", "krw": "₩"}

_QUANTITY = re.compile(
    r"(?P<before>[A-Z]{0,2}[$€£¥₹₩]|USD|EUR|GBP|JPY|INR|KRW|CHF)?\s?"
    r"(?P<number>[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?)"
    r"(?:\s?(?P<after>[$€£¥₹₩%]|[^\W\d_][^\W\d_]{0,6}(?:[ /][a-z]{1,2}|2)?)\.?)?"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DATE = re.compile(
    r"(\d{4})[-/]\d\d?[-/]\d\d?(?:[T ][\d:.+Z-]+)?"
    r"|(?:\d\d?[-/.]\d\d?[-/.]|(?:\d\d? )?[A-Za-z]{3,9}\.? (?:\d\d?, ))(\d{4})"
    r"|\d\d? [A-Za-z]{3,9}\.? (\d{4})"
)
_HOURS = re.compile(r"(\d{1,3}) ?h(?:ours?|rs?)?(?: ?(\d\d?) ?(?:m|mins?|minutes?)?)?", re.I)
_NAME_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|ph\.? ?d|m\.?d|inc|ltd|llc)\.?", re.I)
_BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "nan", "null", "\\n"})
_NO_NUMBER = _BLANKS | {"na", "none", "unknown", "tba", "tbd", "nv"}
_NOT_LISTED = re.compile(r"\(no \w+ listed\)")


class Quantity(NamedTuple):
    value: float
    unit: str


def is_blank(cell: str) -> bool:
    """Whether a facet's cell only says that it has no value."""
    return cell.lower() in _BLANKS or _NOT_LISTED.fullmatch(cell) is not None


def lacks_number(cell: str) -> bool:
    return cell.lower() in _NO_NUMBER


def is_currency(unit: str) -> bool:
    return unit[-1:] in CURRENCY_SIGNS.values() or unit.lower() in ("chf", "kr", "zł")


def parse_quantity(cell: str) -> Quantity | None:
    """A number with its currency or unit, if any: "$1,200", "12,50 €", "3.5 kg", "2h 10m"."""
    if match := _HOURS.fullmatch(cell):
        if match[2]:
            return Quantity(60.0 * int(match[1]) + int(match[2]), "min")
        return Quantity(float(match[1]), "h")
    if not (match := _QUANTITY.fullmatch(cell)):
        return None
    digits = match["number"]
    value = float(digits.replace(",", "" if _THOUSANDS.match(digits) else "."))
    unit = match["before"] or match["after"] or ""
    return Quantity(value, CURRENCY_SIGNS.get(unit.lower(), unit)) if math.isfinite(value) else None


def year_of_date(cell: str) -> int | None:
    match = _DATE.fullmatch(cell)
    return int(match[1] or match[2] or match[3]) if match else None


def parse_number(cell: str, measure: Measure) -> float:
    """The cell's number, or NaN. A date counts as its year."""
    if measure is Measure.YEAR and (year := year_of_date(cell)):
        return year
    if (quantity := parse_quantity(cell)) is None:
        return 0.0 if measure is Measure.PRICE and cell.lower() == "free" else math.nan
    in_hours = measure is Measure.MINUTES and quantity.unit == "h"
    return quantity.value * (60 if in_hours else 1)


def split_values(cell: str, separator: str) -> list[str]:
    """The distinct values of a facet's cell, in order."""
    if cell.startswith(LIST_MARK):
        parts = cell.split(LIST_MARK)
    else:
        parts = _split(cell, separator) if separator else [cell]
    values: dict[str, str] = {}
    for part in parts:
        if not is_blank(value := " ".join(part.split())):
            values.setdefault(fold(value), value)
    return list(values.values())


def _split(cell: str, separator: str) -> list[str]:
    parts: list[str] = []
    for part in cell.split(separator):
        if parts and separator == "," and _NAME_SUFFIX.fullmatch(part.strip()):
            parts[-1] += separator + part
        else:
            parts.append(part)
    return parts


def as_text(cell: str) -> str:
    """A cell for showing whole, even if its source gave a list."""
    return cell[1:].replace(LIST_MARK, ", ") if cell.startswith(LIST_MARK) else cell
