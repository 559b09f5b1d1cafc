"""The year in a date. Whether the day or the month comes first makes no difference to it."""

import re
import time
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median
from typing import Literal

from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.words import fold

Dates = Literal["written", "year first", "serial", "seconds", "milliseconds"]
"""How a column gives dates. "year first" is 99-12-31; the last three count from an epoch."""

_TIME = re.compile(
    r"(?:(?<=\d)t|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt|[a-z]{1,3}[sd]t|cet))?(?: ?[-+]\d\d(?::?\d\d)?)?"
)
_TOKEN = re.compile(r"\d+|[^\W\d_]+|[^-\s/.,'’()]")
_YEAR = re.compile(r"\(?(?:ca?\.? ?|~)?(\d{4})(?: ?[-–] ?(?:\d{4}|\d\d|present)?)?\)?")
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)(?:0[1-9]|1[0-2])[0-3]\d(?:t?\d{6}z?)?")
_LONGEST_DATE = 64
_DAYS_IN_MONTH = 31
_EPOCHS = {
    "serial": (date(1899, 12, 30), 1),
    "seconds": (date(1970, 1, 1), 86_400),
    "milliseconds": (date(1970, 1, 1), 86_400_000),
}
_TYPICAL_COUNTS: dict[Dates, tuple[float, float]] = {
    "serial": (3_000, 75_000),
    "seconds": (3e7, 5e9),
    "milliseconds": (3e10, 5e12),
}


def parse_year(cell: str, dates: Dates = "written") -> int | None:
    """The year of a date that is spelled out, in figures or with the month's name."""
    if len(cell) > _LONGEST_DATE:
        return None
    if match := _YEAR.fullmatch(text := fold(cell)) or _COMPACT.fullmatch(text):
        return int(match[1])
    if not (figures := _figures(text)):
        return None
    year = max(figures, key=len)
    if len(year) != 4:
        year = figures[0 if dates == "year first" and len(figures) == 3 else -1]
    if len(year) not in (2, 4):
        return None
    # Two digits are the last year that ended in them, as a catalogue lists what exists.
    now = today().year
    return int(year) if len(year) == 4 else now - (now - int(year)) % 100


def today() -> date:
    return date.fromtimestamp(time.time())


def counted_year(count: float, dates: Dates) -> int | None:
    """The year of a spreadsheet's serial number or of a Unix timestamp."""
    epoch, per_day = _EPOCHS[dates]
    try:
        return (epoch + timedelta(days=count // per_day)).year
    except OverflowError:
        return None


def is_counted(dates: Dates) -> bool:
    return dates in _EPOCHS


def has_short_year(cell: str) -> bool:
    figures = _figures(fold(cell)) if len(cell) <= _LONGEST_DATE else []
    return bool(figures) and max(map(len, figures)) == 2


def dates_of(cells: Sequence[str], may_count: bool) -> Dates:
    """How these cells give dates. Only a column that is named as a date `may_count`."""
    counts = [_count(cell) for cell in cells if not _COMPACT.fullmatch(cell)]
    known = [abs(count) for count in counts if count is not None]
    if may_count and len(known) > len(cells) / 2:
        for dates, (low, high) in _TYPICAL_COUNTS.items():
            if low <= median(known) <= high:
                return dates
    firsts = (int(_figures(fold(cell))[0]) for cell in cells if has_short_year(cell))
    return "written" if all(0 < first <= _DAYS_IN_MONTH for first in firsts) else "year first"


def _count(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"-?\d{1,15}(?:[.,]\d+)?", cell) else None


def _figures(text: str) -> list[str]:
    """The day, month and year that are in figures, in order; none if the text is no date."""
    text = _TIME.sub("", text)
    tokens, lists = _TOKEN.findall(text), load_hints()
    figures = [token for token in tokens if token.isdecimal()]
    others = [token for token in tokens if not token.isdecimal()]
    months = sum(token in lists.months for token in others)
    if not all(token in lists.months or token in lists.date_words for token in others):
        return []
    short = [int(figure) for figure in figures if len(figure) <= 2]
    is_full = any(len(figure) == 4 for figure in figures)
    if len(short) + is_full != len(figures) or sum(n > _DAYS_IN_MONTH for n in short) + is_full > 1:
        return []
    if months:
        # "Mar-99" has a year; "3 March" has none.
        return figures if len(figures) == 2 or (len(figures) == 1 and text[-2:].isdigit()) else []
    # "05.1995" is a month, and "1995.5" a number.
    is_month_and_year = len(figures) == 2 and is_full and not re.search(r"[, ]|\d{4}\.", text)
    has_month = any(0 < number <= 12 for number in short)
    return figures if has_month and (is_month_and_year or _is_spaced(figures, text)) else []


def _is_spaced(figures: list[str], text: str) -> bool:
    """Whether three figures are set apart as a date's are, and not as a list's: "8, 10, 12"."""
    return len(figures) == 3 and not re.search(r"\d, ?\d", text)
