"""How each column writes its numbers, and a warning wherever that had to be guessed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from shelftalk.catalog.cells import Decimal, Notation
from shelftalk.catalog.cells.amounts import decimal_shown, is_ambiguous
from shelftalk.catalog.cells.dates import FIRST_SHORT_YEAR, has_short_year
from shelftalk.catalog.cells.numbers import CLOCK
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.inference.profile import Profile
from shelftalk.catalog.table import report

# Where these are spent, a comma groups thousands.
_POINT_CURRENCIES = frozenset({"$", "£", "¥", "₹", "₩", "A$", "NZ$", "HK$", "S$", "MX$"})
_LONG_TIMES = frozenset({"runtime", "running", "laufzeit", "total", "prep", "cook", "hh"})
# As minutes and seconds, a typical time under this is as likely hours and minutes.
_DOUBTFUL_MINUTES = 2


class Reading(NamedTuple):
    notation: Notation
    warnings: list[str]


def read_notations(
    measures: Mapping[Profile, Measure], decimal: Decimal | None, lines: Sequence[int]
) -> dict[Profile, Reading]:
    """A column that does not show its decimal mark takes that of the other columns of numbers."""
    shown = {c: _marks_shown(c) for c, measure in measures.items() if measure is not Measure.YEAR}
    in_file = _only({mark for marks in shown.values() for mark in marks})
    readings = {}
    for column, measure in measures.items():
        if measure is Measure.YEAR:
            readings[column] = _of_years(column, lines)
        elif mark := decimal or _only(shown[column]) or _implied(column, measure, in_file):
            readings[column] = _of_amounts(column, measure, mark, lines)
        else:
            readings[column] = _guessed(column, measure, shown[column], lines)
    return readings


def _marks_shown(column: Profile) -> Counter[Decimal]:
    marks = Counter(filter(None, map(decimal_shown, column.stated)))
    if (
        not marks
        and len(column.sample) < len(column.cells)
        and any(map(is_ambiguous, column.stated))
    ):
        return Counter(filter(None, map(decimal_shown, set(column.cells))))
    return marks


def _only(marks: Iterable[Decimal]) -> Decimal | None:
    found = list(marks)
    return found[0] if len(found) == 1 else None


def _implied(column: Profile, measure: Measure, in_file: Decimal | None) -> Decimal | None:
    has_commas = _has_commas(column)
    if measure is Measure.RATING:
        return "," if has_commas else "."
    if has_commas and (column.unit in _POINT_CURRENCIES or measure is Measure.POPULARITY):
        return "."
    return in_file


def _has_commas(column: Profile) -> bool:
    return any("," in cell for cell in filter(is_ambiguous, column.stated))


def _guessed(
    column: Profile, measure: Measure, shown: Counter[Decimal], lines: Sequence[int]
) -> Reading:
    is_continental = measure is Measure.PRICE and column.unit not in {"", *_POINT_CURRENCIES}
    # Prices seldom have three decimals, so "1.234 €" is more likely above a thousand.
    usual: Decimal = "," if is_continental and not _has_commas(column) else "."
    mark = max(shown, key=lambda mark: (shown[mark], mark), default=usual)
    notation, warnings = _of_amounts(column, measure, mark, lines)
    other = "," if mark == "." else "."
    doubt = (
        f"which can be read two ways; {mark!r} is taken as the decimal mark. "
        f'To settle it, set decimal = "{mark}" or decimal = "{other}" in the settings'
    )
    return Reading(notation, warnings + _doubt(column, is_ambiguous, lines, doubt))


def _of_years(column: Profile, lines: Sequence[int]) -> Reading:
    place = "first" if column.dates == "year first" else "last"
    doubt = (
        f"so the {place} two digits are taken as a year from {FIRST_SHORT_YEAR} to "
        f"{FIRST_SHORT_YEAR + 99}. If that is wrong, write years in full"
    )
    is_short = any(map(has_short_year, column.stated))
    warnings = _doubt(column, has_short_year, lines, doubt) if is_short else []
    return Reading(Notation(dates=column.dates), warnings)


def _of_amounts(column: Profile, measure: Measure, mark: Decimal, lines: Sequence[int]) -> Reading:
    if measure is not Measure.MINUTES:
        return Reading(Notation(mark, column.unit), [])
    named = column.header.unit
    minutes = [int(cell.partition(":")[0]) for cell in column.stated if _is_short_clock(cell)]
    in_hours = named == "h" or not _LONG_TIMES.isdisjoint(column.header.words)
    in_hours = in_hours and max(minutes, default=0) < 24
    notation = Notation(mark, "min", bare=named, clock_hours=in_hours)
    if in_hours or not minutes or median(minutes) >= _DOUBTFUL_MINUTES:
        return Reading(notation, [])
    doubt = "taken as minutes and seconds. For hours and minutes, write it like '1h 30m'"
    return Reading(notation, _doubt(column, _is_short_clock, lines, doubt))


def _is_short_clock(cell: str) -> bool:
    return cell.count(":") == 1 and CLOCK.fullmatch(cell) is not None


def _doubt(
    column: Profile, is_doubtful: Callable[[str], bool], lines: Sequence[int], doubt: str
) -> list[str]:
    doubtful = dict.fromkeys(filter(is_doubtful, dict.fromkeys(column.cells)))
    if not doubtful:
        return []
    faults = [line for cell, line in zip(column.cells, lines, strict=True) if cell in doubtful]
    return report(faults, f"had a value like {next(iter(doubtful))!r} in {column.name!r}, {doubt}")
