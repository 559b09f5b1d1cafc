"""Reading one cell: as a number, a year, a list or text."""

import math
import re
from typing import NamedTuple

from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.table import LIST_MARK
from shelftalk.catalog.words import fold

_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_QUANTITY = re.compile(
    r"(?P<before>[A-Z]?[$€£¥₹₩₽]|[A-Z]{3} )? ?"
    rf"(?P<sign>[-+]?)(?:(?P<grouped>{_GROUPED})|(?P<plain>(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?))"
    r"(?:/(?:5|10|100)| ?(?P<after>[^\d\s.,][^.,]{0,11})\.?)?"
)
_DATE = re.compile(
    r"(\d{4})[-/]\d\d?[-/]\d\d?(?:[T ][\d:.+Z-]+)?"
    r"|(?:\d\d?[-/.]\d\d?[-/.]|\d\d? [A-Za-z]{3,9}\.? |[A-Za-z]{3,9}\.? \d\d?, )(\d{4})"
)
_HOURS_AND_MINUTES = re.compile(r"(\d{1,3}) ?h(?:ours?|rs?)? ?(\d\d?) ?(?:m|mins?|minutes?)?", re.I)
_CLOCK = re.compile(r"(?:(\d\d?):)?(\d{1,3}):([0-5]\d)")
_NAME_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|iv|ph\.? ?d|m\.?d|inc|ltd|llc)\.?", re.I)
_NOT_LISTED = re.compile(r"\(no \w+ listed\)")
_BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "nan", "null", "\\n"})
_NO_NUMBER = _BLANKS | {"na", "none", "unknown", "tba", "tbd"}
_YES = frozenset({"yes", "y", "true", "1", "ja", "oui", "si", "sim"})
_NO = frozenset({"no", "n", "false", "0", "nein", "nee", "non", "nao"})


class Quantity(NamedTuple):
    value: float
    unit: str


def lacks_number(cell: str) -> bool:
    """Whether the cell only says that there is no number."""
    return cell.lower() in _NO_NUMBER


def is_yes(cell: str) -> bool:
    return fold(cell) in _YES


def is_yes_or_no(cell: str) -> bool:
    return is_yes(cell) or fold(cell) in _NO


def parse_quantity(cell: str) -> Quantity | None:
    """A number with its currency or unit, if any: "$1,200", "12,50 €", "3.5 kg", "2h 10m"."""
    if match := _HOURS_AND_MINUTES.fullmatch(cell):
        return Quantity(60.0 * int(match[1]) + int(match[2]), "min")
    if not (match := _QUANTITY.fullmatch(cell)):
        return None
    digits = match["grouped"].replace(",", "") if match["grouped"] else match["plain"]
    value = float(match["sign"] + digits.replace(",", "."))
    written = (match["before"] or match["after"] or "").strip()
    # Only known units count: "4K" and "32B" are names.
    unit = load_hints().units.get(fold(written)) if written else ""
    return Quantity(value, unit) if unit is not None and math.isfinite(value) else None


def parse_number(cell: str, measure: Measure) -> float:
    """The cell's number, or NaN. As a year, a date gives its year; as minutes, "3:45" is 3.75."""
    if measure is Measure.YEAR and (date := _DATE.fullmatch(cell)):
        return float(date[1] or date[2])
    if measure is Measure.MINUTES and (clock := _CLOCK.fullmatch(cell)):
        return round(60 * int(clock[1] or 0) + int(clock[2]) + int(clock[3]) / 60, 2)
    if (quantity := parse_quantity(cell)) is None:
        return 0.0 if measure is Measure.PRICE and cell.lower() == "free" else math.nan
    in_hours = measure is Measure.MINUTES and quantity.unit == "h"
    return quantity.value * (60 if in_hours else 1)


def split_values(cell: str, separator: str) -> list[str]:
    """The distinct values of a facet's cell, in order, without those that mean "no value"."""
    if cell.startswith(LIST_MARK):
        parts = cell.split(LIST_MARK)
    else:
        parts = _split(cell, separator) if separator and not _is_blank(cell) else [cell]
    values: dict[str, str] = {}
    for part in parts:
        if not _is_blank(value := " ".join(part.split())):
            values.setdefault(fold(value), value)
    return list(values.values())


def as_text(cell: str) -> str:
    """A cell for showing whole, even if its source gave a list."""
    return cell[1:].replace(LIST_MARK, ", ") if cell.startswith(LIST_MARK) else cell


def _is_blank(value: str) -> bool:
    return value.lower() in _BLANKS or _NOT_LISTED.fullmatch(value) is not None


def _split(cell: str, separator: str) -> list[str]:
    parts: list[str] = []
    for part in cell.split(separator):
        if parts and separator == "," and _NAME_SUFFIX.fullmatch(part.strip()):
            parts[-1] += separator + part
        else:
            parts.append(part)
    return parts
