"""From a figure and its relation to limits on a catalogue's numbers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from shelftalk.catalog import Catalog, Measure, Number
from shelftalk.catalog.words import words
from shelftalk.language.reading.labels import Relation
from shelftalk.language.reading.quantities import Quantity, exchange
from shelftalk.preferences import Range

_LEAST, _MOST = {"min", "minimum", "from"}, {"max", "maximum", "to"}
_BARE = {
    Measure.PRICE: Relation.AT_MOST,
    Measure.MINUTES: Relation.AT_MOST,
    Measure.RATING: Relation.AT_LEAST,
}
"""Nobody wants an exact price or time, or an exact score."""
_TURNED = {
    Relation.BELOW: Relation.ABOVE,
    Relation.AT_MOST: Relation.AT_LEAST,
    Relation.ABOVE: Relation.BELOW,
    Relation.AT_LEAST: Relation.AT_MOST,
}


def ranges(catalog: Catalog, column: str, figure: Quantity, relation: Relation) -> list[Range]:
    number = catalog.numbers[column]
    if number.measure is Measure.YEAR and figure.high < 100:
        figure, relation = _as_years(figure, relation)
    elif rate := exchange(figure.unit, number.unit):
        figure = replace(figure, low=round(figure.low * rate, 6), high=round(figure.high * rate, 6))
    if relation is Relation.EQUAL and figure.low == figure.high and not number.grades:
        relation = _BARE.get(number.measure, relation)
    if relation is Relation.EQUAL and _is_rounded(number, figure):
        return [Range(column, figure.low - 0.5, figure.high + 1, strict_high=True)]
    if (pair := _pair(catalog, column)) and relation in (Relation.EQUAL, Relation.AROUND):
        return [Range(pair[0], high=figure.low), Range(pair[1], low=figure.high)]
    if pair and column == pair[0] and relation in (Relation.ABOVE, Relation.AT_LEAST):
        number = catalog.numbers[pair[1]]
    return [bounded(number.name, figure, relation, _slack(number, figure.low))]


def bounded(column: str, figure: Quantity, relation: Relation, slack: float = 0) -> Range:
    low, high = figure.low, figure.high
    match relation:
        case Relation.AT_MOST:
            return Range(column, high=high)
        case Relation.BELOW:
            return Range(column, high=low if figure.period else high, strict_high=True)
        case Relation.AT_LEAST:
            return Range(column, low=low)
        case Relation.ABOVE:
            return Range(column, low=high if figure.period else low, strict_low=True)
        case Relation.AROUND if low == high:
            return Range(column, round(low - slack, 2), round(high + slack, 2), relative=True)
    return Range(column, low, high)


def for_age(catalog: Catalog, age: float) -> list[Range]:
    """The limits that suit someone of this age, if columns give the ages that an item is for."""
    limits = []
    for name, number in catalog.numbers.items():
        named = set(words(name))
        if named & {"age", "ages"} and (named & (_LEAST | _MOST) or not number.unit):
            limits.append(Range(name, low=age) if named & _MOST else Range(name, high=age))
    return limits


def opposite(limit: Range) -> Range:
    if limit.low is not None and limit.high is not None:
        return replace(limit, outside=True)
    if limit.low is not None:
        return Range(limit.column, high=limit.low, strict_high=not limit.strict_low)
    return Range(limit.column, low=limit.high, strict_low=not limit.strict_high)


def union(one: Range, other: Range) -> Sequence[Range]:
    """ "The 70s or the 90s": the whole stretch, less the gap between. Open ranges have none."""
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return ()
    whole = Range(one.column, min(one.low, other.low), max(one.high, other.high))
    gap_low, gap_high = min(one.high, other.high), max(one.low, other.low)
    if gap_high - gap_low <= 1:
        return [whole]
    return [whole, Range(one.column, gap_low + 1, gap_high - 1, outside=True)]


def _as_years(figure: Quantity, relation: Relation) -> tuple[Quantity, Relation]:
    """A small figure is an age ("under 5 years old") or a year without its century ("'95")."""
    today = date.today().year
    if exchange(figure.unit, "year") == 1:
        turned = _TURNED.get(relation, Relation.AROUND)
        return Quantity(today - figure.high, today - figure.low), turned
    low, high = (n + (2000 if 2000 + n <= today else 1900) for n in (figure.low, figure.high))
    return Quantity(min(low, high), max(low, high)), relation


def _pair(catalog: Catalog, column: str) -> tuple[str, str] | None:
    """The two columns, such as min players and max players, that this is one of."""
    stem = set(words(column)) - _LEAST - _MOST
    named = {name: set(words(name)) for name in catalog.numbers}
    ends = [
        next((name for name, own in named.items() if own & end and own - end == stem), None)
        for end in (_LEAST, _MOST)
    ]
    return (ends[0], ends[1]) if ends[0] and ends[1] and column in ends else None


def _is_rounded(number: Number, figure: Quantity) -> bool:
    """Whether a whole figure stands for fractions near it, as "17 inch" does for 17.3."""
    near = number.values[np.abs(number.values - figure.low) < 1]
    whole = figure.low == figure.high == round(figure.low)
    return whole and number.measure is Measure.OTHER and bool((near % 1).any()) and figure.low > 9


def _slack(number: Number, figure: float) -> float:
    return {Measure.YEAR: 3, Measure.RATING: figure / 20}.get(number.measure, figure / 5)
