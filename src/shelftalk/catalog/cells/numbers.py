"""A cell as the number that its column holds."""

import math
import re
from typing import NamedTuple

from shelftalk.catalog.cells.amounts import Amount, Decimal, parse_amount
from shelftalk.catalog.cells.dates import Dates, counted_year, is_counted, parse_year
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import load_hints

CLOCK = re.compile(r"(?:(\d\d?):)?(\d{1,3}):([0-5]\d)(?:\.\d+)?")
_FREE = frozenset({"free", "gratis", "gratuit", "kostenlos"})
_LATEST_YEAR = 3000


class Notation(NamedTuple):
    """How one column writes its numbers."""

    decimal: Decimal = "."
    unit: str = ""
    """What amounts in other units are converted to. Empty leaves each as it is."""
    bare: str = ""
    """The unit of a number without one, if it is not `unit`."""
    dates: Dates = "written"
    clock_hours: bool = False
    """Whether "1:30" is an hour and a half, and not a minute and a half."""


_USUAL = Notation()


def parse_number(cell: str, measure: Measure, notation: Notation = _USUAL) -> float:
    """The cell's number in the column's unit, or NaN. As a year, a date gives its year."""
    if measure is Measure.YEAR:
        return _year(cell, notation)
    unit = "min" if measure is Measure.MINUTES else notation.unit
    if (amount := read_amount(cell, measure, notation)) is None:
        return math.nan
    written = amount.unit or notation.bare
    if not unit or written in ("", unit):
        return amount.value
    # Rounded, so that 3:20 and 200000 ms are one number.
    digits = 2 if measure is Measure.MINUTES else 6
    value = round(amount.value * load_hints().ratio(written, unit), digits)
    return value if math.isfinite(value) else math.nan


def read_amount(cell: str, measure: Measure, notation: Notation = _USUAL) -> Amount | None:
    """The cell's amount in its own unit, with the forms that make sense only for that measure."""
    if measure is Measure.MINUTES and (clock := CLOCK.fullmatch(cell)):
        minutes = 60 * int(clock[1] or 0) + int(clock[2]) + int(clock[3]) / 60
        in_hours = notation.clock_hours and not clock[1]
        return Amount(round(minutes * 60 if in_hours else minutes, 2), "min")
    abbreviated = measure in (Measure.PRICE, Measure.POPULARITY)
    if (amount := parse_amount(cell, notation.decimal, abbreviated)) is None:
        return Amount(0.0) if measure is Measure.PRICE and cell.lower() in _FREE else None
    is_minutes = measure is Measure.MINUTES and amount.unit == "m"
    return Amount(amount.value, "min") if is_minutes else amount


def _year(cell: str, notation: Notation) -> float:
    amount = parse_amount(cell, notation.decimal)
    if amount and not amount.unit and is_counted(notation.dates):
        return counted_year(amount.value, notation.dates) or math.nan
    if (year := parse_year(cell, notation.dates)) is not None:
        return year or math.nan
    # A year is whole, so the mark in "1,995" or "1.995" can only group thousands.
    amounts = (amount, parse_amount(cell, "."), parse_amount(cell, ","))
    years = (a.value for a in amounts if a and not a.unit and a.value.is_integer())
    return next((year for year in years if 0 < abs(year) < _LATEST_YEAR), math.nan)
