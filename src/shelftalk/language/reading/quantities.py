"""Reading one amount or period: "$20 to $40", "an hour and a half", "the late 90s"."""

from dataclasses import dataclass, replace
from datetime import date

from shelftalk.catalog.columns import Measure
from shelftalk.language.lexicon import Attribute
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.numerals import amount, cardinal, decade, ordinal

_CURRENCIES = set("$£€¥₹")
_PARTS_OF_DECADE = {"early": (0.0, 0.45), "mid": (0.3, 0.7), "late": (0.55, 1.0)}
_MINUTES_IN = {"hour": 60, "hours": 60, "h": 60}


@dataclass(frozen=True)
class Quantity:
    """A number or a period, with the attributes that its unit allows."""

    start: int
    end: int
    low: float
    high: float
    units: tuple[Attribute, ...] = ()
    period: bool = False

    @property
    def could_be_years(self) -> bool:
        return 1000 <= self.low <= self.high <= 2200 and self.low % 1 == 0


def quantity_at(message: Message, at: int) -> Quantity | None:
    first = _period(message, at) or _measured(message, at)
    return first and _spanning(message, first)


def _period(message: Message, at: int) -> Quantity | None:
    word, after = message.word(at), message.word(at + 1)
    today = date.today().year
    if word in _PARTS_OF_DECADE and (whole := _period(message, at + 1)):
        first, last = (
            whole.low + round(share * (whole.high - whole.low)) for share in _PARTS_OF_DECADE[word]
        )
        return replace(whole, start=at, low=first, high=last)
    if (start := decade(word)) is not None:
        # "The 1800s" is a century, but "the 2000s" a decade.
        length = 100 if start % 100 == 0 and start < 2000 else 10
        return Quantity(at, at + 1, start, start + length - 1, period=True)
    if after == "century" and (century := {"this": 21, "last": 20}.get(word) or ordinal(word)):
        return Quantity(at, at + 2, century * 100 - 100, century * 100 - 1, period=True)
    if word in ("last", "past"):
        years = {"few": 5, "couple": 2}.get(after) or cardinal(after)
        if after == "decade" or (years and message.word(at + 2) == "years"):
            return Quantity(at, at + 2 + bool(years), today - (years or 10), today, period=True)
    if word in ("this", "last") and after == "year" and message.word(at - 1) in ("from", "out"):
        year = today - (word == "last")
        return Quantity(at, at + 2, year, year, period=True)
    return None


def _measured(message: Message, at: int) -> Quantity | None:
    words = message.words
    if words[at : at + 3] == ["half", "an", "hour"]:
        found: tuple[float, int] | None = 0.5, at + 2
    elif words[at : at + 4] == ["quarter", "of", "an", "hour"]:
        found = 0.25, at + 3
    elif words[at : at + 2] == ["an", "hour"]:
        found = 1, at + 1
    else:
        found = amount(words, at) if at < len(words) else None
    if found is None or words[found[1] : found[1] + 2] in (["year", "old"], ["years", "old"]):
        return None
    value, end = found
    start = at - (message.word(at - 1) in _CURRENCIES)
    following = [s for s in message.aspects.starting(end) if s.meaning.use in ("units", "nouns")]
    units = attributes(message.aspects.starting(start), "units") if start < at else []
    if start < at and not units:
        price = message.catalog.number(Measure.PRICE)
        units = [Attribute("price", price.name if price else None)]
    if following and (not units or following[0].meaning.attribute in units):
        units = attributes(following, "units", "nouns")
        units = [unit for unit in units if unit.column not in message.catalog.facets]
        if units:
            value *= _MINUTES_IN.get(words[end], 1) if _in_minutes(message, units[0]) else 1
            end = following[0].end
    if words[end : end + 3] == ["and", "a", "half"] and words[end - 1] in _MINUTES_IN:
        value, end = value + 30, end + 3
    return Quantity(start, end, value, value, tuple(units))


def _in_minutes(message: Message, unit: Attribute) -> bool:
    column = message.catalog.numbers.get(unit.column or "")
    return column is not None and column.measure is Measure.MINUTES


def _spanning(message: Message, first: Quantity) -> Quantity:
    """Join "20 to 40", "between 1990 and 1995" and "the 80s or 90s" into one quantity."""
    link, between = message.word(first.end), message.word(first.start - 1) == "between"
    at = first.end + 1
    while message.word(at) in _CURRENCIES | {"the"}:
        at += 1
    second = _period(message, at) or (_measured(message, at) if at < len(message) else None)
    if second is None:
        return first
    adjoining = first.period and second.period and link in ("and", "or", ",")
    adjoining = adjoining and 1 in (second.low - first.high, first.low - second.high)
    if not (link in ("to", "through", "until") or (between and link == "and") or adjoining):
        return first
    if first.could_be_years and second.high < 100 and not second.units:
        century = first.low // 100 * 100
        second = replace(second, low=century + second.low, high=century + second.high)
    joined = Quantity(
        first.start - between,
        second.end,
        min(first.low, second.low),
        max(first.high, second.high),
        first.units or second.units,
        first.period or second.period,
    )
    return _spanning(message, joined) if adjoining else joined
