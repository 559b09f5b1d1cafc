"""How each column writes its numbers, going by its cells. What they leave open is refused."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from shelftalk.catalog.cells import Decimal, Notation, parse_number
from shelftalk.catalog.cells.amounts import decimal_shown, is_ambiguous
from shelftalk.catalog.cells.dates import has_short_year, parse_year, today
from shelftalk.catalog.cells.numbers import CLOCK
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.inference.profile import Profile
from shelftalk.catalog.table import Table, report
from shelftalk.errors import ShelftalkError

# Where these are spent, a comma groups thousands.
_POINT_CURRENCIES = frozenset({"$", "£", "¥", "₹", "₩", "A$", "NZ$", "HK$", "S$", "MX$"})
_LONG_TIMES = frozenset({"runtime", "running", "laufzeit", "total", "prep", "cook", "hh"})
# As minutes and seconds, a typical time under this is as likely hours and minutes.
_DOUBTFUL_MINUTES = 2
_OTHER_MARK: dict[Decimal, Decimal] = {".": ",", ",": "."}
# Amounts within this factor are alike, and so are years within this distance.
_NEAR = 10
_LONGEST_GAP = 50


class Reading(NamedTuple):
    notation: Notation
    warnings: list[str]


def read_notations(
    measures: Mapping[Profile, Measure], decimal: Decimal | None, table: Table
) -> dict[Profile, Reading]:
    """A column that does not show its decimal mark may take that of the other columns."""
    shown = {c: _marks_shown(c) for c, measure in measures.items() if measure is not Measure.YEAR}
    in_file = _only({mark for marks in shown.values() for mark in marks})
    readings = {}
    for column, measure in measures.items():
        if measure is Measure.YEAR:
            readings[column] = _of_years(column, table.lines)
        else:
            mark = decimal or _decimal_mark(column, measure, shown[column], in_file, table)
            readings[column] = Reading(_of_amounts(column, measure, mark, table.lines), [])
    return readings


def _marks_shown(column: Profile) -> set[Decimal]:
    marks = set(filter(None, map(decimal_shown, column.stated)))
    if not marks and len(column.sample) < len(column.cells):
        return set(filter(None, map(decimal_shown, set(column.cells))))
    return marks


def _only(marks: Iterable[Decimal]) -> Decimal | None:
    found = list(marks)
    return found[0] if len(found) == 1 else None


def _decimal_mark(
    column: Profile, measure: Measure, shown: Set[Decimal], in_file: Decimal | None, table: Table
) -> Decimal:
    """The mark that makes sense of cells such as "1.299"."""
    doubtful = [cell for cell in dict.fromkeys(column.cells) if is_ambiguous(cell)]
    proven = _only(shown)
    if not doubtful:
        return proven or in_file or "."
    if written := _only({mark for cell in doubtful for mark in _OTHER_MARK if mark in cell}):
        as_mark = {True: _OTHER_MARK[written], False: written, None: None}
        by_size = as_mark[_groups_thousands(column, measure, doubtful, written)]
        is_price = measure is Measure.PRICE
        # Beside 899.50, a price of 1.299 is at odds with itself.
        if proven and not (is_price and proven == written and by_size == _OTHER_MARK[written]):
            return proven
        usual = None if shown else _usual(column, measure, written, in_file, table.semicolons)
        if not proven and (mark := by_size or usual if is_price else in_file or by_size or usual):
            return mark
    elif mark := proven or (None if shown else in_file):
        return mark
    raise _refusal(
        column,
        is_ambiguous,
        table.lines,
        "which may or may not be over a thousand. In the settings, give the decimal mark: "
        'decimal = "," or decimal = "."',
    )


def _groups_thousands(
    column: Profile, measure: Measure, doubtful: Sequence[str], written: Decimal
) -> bool | None:
    """Going by the size of the column's other numbers, if that tells."""
    if measure in (Measure.RATING, Measure.POPULARITY):
        return measure is Measure.POPULARITY
    notation = Notation(written, column.unit)
    others = (cell for cell in column.stated if not is_ambiguous(cell))
    plain = [n for cell in others if (n := parse_number(cell, measure, notation)) > 0]
    small = [n for cell in doubtful if (n := parse_number(cell, measure, notation)) > 0]
    if not plain or not small:
        return None
    if measure is Measure.PRICE and all(map(float.is_integer, plain)):
        # Where no price has cents, none has tenths of a cent.
        return True if max(plain) >= _NEAR else None
    ratio = median(plain) / median(small)
    return True if ratio >= 1000 / _NEAR else False if ratio <= _NEAR else None


def _usual(
    column: Profile, measure: Measure, written: Decimal, in_file: Decimal | None, semicolons: bool
) -> Decimal | None:
    """Going by the currency, the other columns and the delimiter."""
    if column.unit in _POINT_CURRENCIES and written == ",":
        return "."
    if in_file:
        return in_file
    if measure is Measure.PRICE and written == ".":
        return "," if column.unit not in {"", *_POINT_CURRENCIES} else None
    return None if semicolons else "."


def _of_years(column: Profile, lines: Sequence[int]) -> Reading:
    notation = Notation(dates=column.dates)
    if not any(map(has_short_year, column.stated)):
        return Reading(notation, [])
    years, now = sorted(set(column.numbers(Measure.YEAR, 0))), today().year
    short = {parse_year(cell, column.dates) for cell in column.stated if has_short_year(cell)}
    # Such as 25 and 28: years that would be neighbours, but fall on both sides of today.
    is_split = len(years) > 1 and years[0] in short and years[-1] - years[0] >= 100 - _NEAR
    if is_split and max(later - year for year, later in pairwise(years)) > _LONGEST_GAP:
        remedy = "and the other dates do not settle its century. Write the years in full"
        raise _refusal(column, has_short_year, lines, remedy)
    place = "first" if column.dates == "year first" else "last"
    doubt = (
        f"so the {place} two digits are taken as a year from {now - 99} to {now}. "
        "If that is wrong, write years in full"
    )
    return Reading(notation, _doubt(column, has_short_year, lines, doubt))


def _of_amounts(column: Profile, measure: Measure, mark: Decimal, lines: Sequence[int]) -> Notation:
    if measure is not Measure.MINUTES:
        return Notation(mark, column.unit)
    named = column.header.unit
    minutes = [int(cell.partition(":")[0]) for cell in column.stated if _is_short_clock(cell)]
    in_hours = named == "h" or not _LONG_TIMES.isdisjoint(column.header.words)
    in_hours = in_hours and max(minutes, default=0) < 24
    if minutes and not (in_hours or named) and median(minutes) < _DOUBTFUL_MINUTES:
        remedy = "which may be in hours or in minutes. End the header with (h) or (min)"
        raise _refusal(column, _is_short_clock, lines, remedy)
    return Notation(mark, "min", bare=named, clock_hours=in_hours)


def _refusal(
    column: Profile, is_doubtful: Callable[[str], bool], lines: Sequence[int], remedy: str
) -> ShelftalkError:
    return ShelftalkError(*_doubt(column, is_doubtful, lines, remedy))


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
