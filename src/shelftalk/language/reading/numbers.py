"""Finding limits ("under $50", "the late 90s"), degrees ("cheaper") and counts ("five more")."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from shelftalk.catalog.columns import Measure, Number
from shelftalk.language.lexicon import Attribute
from shelftalk.language.reading.mentions import Count, Degree, Limit, Unrecorded
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.numerals import amount, cardinal, decade, ordinal
from shelftalk.language.reading.phrases import Span
from shelftalk.preferences import Range

_DEGREES = ("more", "less", "high", "low", "most", "least")
_RELATIONS = ("at_most", "below", "at_least", "above", "around")
_CURRENCIES = set("$£€¥₹")
_PARTS_OF_DECADE = {"early": (0.0, 0.45), "mid": (0.3, 0.7), "late": (0.55, 1.0)}
_MINUTES_IN = {"hour": 60, "hours": 60, "h": 60}
_GLUE = {"the", "a", "of", "year", "like", "say", "about", "around", "maybe"}
_YEARS = (1000, 2200)
_LONGER_LIST = 8


@dataclass(frozen=True)
class _Quantity:
    """A number or a period, with the attributes that its unit allows."""

    start: int
    end: int
    low: float
    high: float
    units: tuple[Attribute, ...] = ()
    period: bool = False


def find_numbers(message: Message) -> Iterator[Span[Limit | Count | Unrecorded]]:
    at = 0
    while at < len(message):
        if longer := message.cue_from(at, "longer_list"):
            yield Span(at, longer.end, Count(_LONGER_LIST))
        quantity = _period(message, at) or _measured(message, at)
        if quantity is None:
            at += 1
            continue
        quantity = _spanning(message, quantity)
        found = _count(message, quantity) or _limit(message, quantity)
        if found:
            yield found
        at = quantity.end


def find_degrees(message: Message) -> Iterator[Span[Degree | Unrecorded]]:
    for span in message.aspects.within(0, len(message)):
        attribute, use = span.meaning.attribute, span.meaning.use
        if use not in _DEGREES:
            continue
        same = [s for s in message.aspects.starting(span.start) if s.end == span.end]
        if attribute != attributes(same, *_DEGREES)[0] or _is_idle(message, span.start, span.end):
            continue
        if attribute.column in message.catalog.numbers:
            yield Span(span.start, span.end, Degree(attribute.column, use))
        elif attribute.column is None and (use not in ("high", "low") or span.end > span.start + 1):
            yield Span(span.start, span.end, Unrecorded(attribute))


def _is_idle(message: Message, start: int, end: int) -> bool:
    """Whether an adjective is not about a number here: "how old", "a new jacket", "my budget"."""
    word, before = message.word(start), message.word(start - 1)
    if end - start > 1:
        return False
    if word == "new":
        return not message.cue_from(end, "noun") or cardinal(before) is not None
    if word in ("recently", "earlier"):
        return message.has_cue(max(start - 3, 0), min(end + 1, len(message)), "title_lead", "order")
    return (
        before in ("how", "year", "years", "my", "the")
        and word in ("old", "long", "budget")
        or (before in ("how", "as") or (word == "budget" and message.word(end) in ("is", "of")))
    )


def _period(message: Message, at: int) -> _Quantity | None:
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
        return _Quantity(at, at + 1, start, start + length - 1, period=True)
    if after == "century" and (century := 21 if word == "this" else ordinal(word)):
        return _Quantity(at, at + 2, century * 100 - 100, century * 100 - 1, period=True)
    if word in ("last", "past"):
        years = {"few": 5, "couple": 2}.get(after) or cardinal(after)
        if after == "decade" or (years and message.word(at + 2) == "years"):
            return _Quantity(at, at + 2 + bool(years), today - (years or 10), today, period=True)
    if word in ("this", "last") and after == "year" and message.word(at - 1) in ("from", "out"):
        year = today - (word == "last")
        return _Quantity(at, at + 2, year, year, period=True)
    return None


def _measured(message: Message, at: int) -> _Quantity | None:
    words = message.words
    if words[at : at + 3] == ["half", "an", "hour"]:
        found: tuple[float, int] | None = 0.5, at + 2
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
        units = attributes(following, "units") or attributes(following, "nouns")
        units = [unit for unit in units if unit.column not in message.catalog.facets]
        if units:
            value *= _MINUTES_IN.get(words[end], 1) if _in_minutes(message, units[0]) else 1
            end = following[0].end
    if words[end : end + 3] == ["and", "a", "half"] and words[end - 1] in _MINUTES_IN:
        value, end = value + 30, end + 3
    return _Quantity(start, end, value, value, tuple(units))


def _in_minutes(message: Message, unit: Attribute) -> bool:
    column = message.catalog.numbers.get(unit.column or "")
    return column is not None and column.measure is Measure.MINUTES


def _spanning(message: Message, first: _Quantity) -> _Quantity:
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
    high = second.high
    if first.low >= _YEARS[0] and high < 100 and not second.units:
        high += first.low // 100 * 100
    joined = _Quantity(
        first.start - between,
        second.end,
        min(first.low, max(second.low, high if high != second.high else second.low)),
        max(first.high, high),
        first.units or second.units,
        first.period or second.period,
    )
    return _spanning(message, joined) if adjoining else joined


def _count(message: Message, quantity: _Quantity) -> Span[Count] | None:
    start, end, value = quantity.start, quantity.end, quantity.high
    if quantity.units or quantity.period or not (1 <= value <= 100 and value == int(value)):
        return None
    before, after = message.word(start - 1), message.word(end)
    if _relation_before(message, start) and not message.cue_from(end, "noun", "item"):
        return None
    if message.word(start) == "one":
        counted = (
            before in ("just", "only")
            and after != "with"
            or (after == "more" and message.word(end + 1) != "thing")
        )
        counted = counted or (before == "me" and bool(message.cue_from(end, "noun", "item")))
    else:
        ordered = before in ("top", "me", "just", "only", "another", "next", "of", "best")
        ordered = ordered and before != "of" or before == "of" and message.word(start - 2) == "list"
        ordered = ordered or bool(message.cue_until(start, "order"))
        plural = any(word.endswith("s") and len(word) > 3 for word in message.words[end : end + 3])
        led = attributes(message.aspects.ending(start), "leads", "nouns")
        counted = ordered or after in ("more", "other") or (plural and not led and before != "for")
    return Span(start, end, Count(int(value))) if counted else None


def _relation_before(message: Message, start: int) -> Span[str] | None:
    """The comparison that leads up to a number. "Newer than" counts as "above"."""
    for at in range(start, max(start - 3, 0), -1):
        if message.word(at - 1) == "than":
            for span in message.aspects.ending(at - 1):
                if span.meaning.use in ("more", "less"):
                    return Span(span.start, at, "above" if span.meaning.use == "more" else "below")
        relation = message.cue_until(at, *_RELATIONS)
        if relation and (
            relation.meaning != "around" or not message.cue_until(at - 1, *_RELATIONS)
        ):
            return None if message.cue_until(at, "not_subject_lead") else relation
        if message.word(at - 1) not in _GLUE:
            break
    return None


def _relation_after(message: Message, end: int) -> Span[str] | None:
    if cue := message.cue_from(end, "and_up", "and_down"):
        return Span(end, cue.end, "at_least" if cue.meaning == "and_up" else "at_most")
    if message.word(end) in ("or", "and"):
        for span in message.aspects.starting(end + 1):
            if span.meaning.use in ("more", "less"):
                return Span(end, span.end, "at_least" if span.meaning.use == "more" else "at_most")
    if message.word(end) == "on" and message.word(end + 1) in (".", ",", "please"):
        return Span(end, end + 1, "at_least")
    return None


def _limit(message: Message, quantity: _Quantity) -> Span[Limit | Unrecorded] | None:
    before, after = (
        _relation_before(message, quantity.start),
        _relation_after(message, quantity.end),
    )
    start, end = before.start if before else quantity.start, after.end if after else quantity.end
    relation = next((found.meaning for found in (after, before) if found), None)
    attribute = _attribute(message, quantity, start, end, relation)
    if attribute is None:
        return None
    if attribute.column is None:
        return Span(start, end, Unrecorded(attribute))
    column = message.catalog.numbers[attribute.column]
    for trailing in message.aspects.starting(end):
        if trailing.meaning.attribute == attribute and trailing.meaning.use in ("units", "nouns"):
            end = max(end, trailing.end)
    return Span(start, end, Limit(_range(column, quantity, relation)))


def _attribute(
    message: Message, quantity: _Quantity, start: int, end: int, relation: str | None
) -> Attribute | None:
    """What a number limits: by its unit, the words near it, its size, or the talk so far."""
    numbers = message.catalog.numbers
    years = message.catalog.number(Measure.YEAR)
    year = Attribute("year", years.name if years else None)
    if quantity.period:
        return year
    nearby = _attributes_near(message, start, quantity.start, end)
    if units := [u for u in quantity.units if u.column in numbers or u.column is None]:
        return next((unit for unit in units if unit in nearby and unit.column), units[0])
    yearlike = _YEARS[0] <= quantity.low <= quantity.high <= _YEARS[1] and quantity.low % 1 == 0
    if message.word(quantity.start) == "one":
        return None
    if named := [a for a in nearby if a.column and (a != year or yearlike)]:
        return named[0]
    temporal = message.word(start) not in ("under", "over", "below", "above", "less", "up", "max")
    if yearlike and years and (temporal or not message.catalog.number(Measure.PRICE)):
        return year
    if nearby and relation and not nearby[0].column:
        return nearby[0]
    if yearlike and temporal and quantity.low >= 1900:
        return year
    context = message.context
    discussed = [context.asked, *(limit.column for limit in reversed(context.state.of(Range)))]
    likely = [numbers[name] for name in discussed if name in numbers]
    if relation or quantity.low < quantity.high:
        likely += sorted(numbers.values(), key=lambda column: column.measure is not Measure.PRICE)
    elif not message.has_cue(0, len(message), "replacing") and context.asked not in numbers:
        return None
    for column in likely:
        if column.measure not in (Measure.YEAR, Measure.POPULARITY) and _is_near(column, quantity):
            return Attribute(column.label, column.name)
    return None


def _attributes_near(message: Message, start: int, figure: int, end: int) -> list[Attribute]:
    uses = ("leads", "nouns", "asks", "more", "less")
    found = attributes(message.aspects.starting(end), "nouns", "units")
    for at in range(figure, max(start - 4, 0), -1):
        if at < start and (not message.tokens[at].is_word or message.word(at)[0].isdigit()):
            break
        found += attributes(message.aspects.ending(at), *uses)
    numbers = message.catalog.numbers
    return [a for a in found if a.column in numbers or (a.column is None and a.label in _LIMITED)]


_LIMITED = ("year", "price", "rating", "running time", "page count", "weight", "calories")


def _is_near(column: Number, quantity: _Quantity) -> bool:
    if column.measure is Measure.PRICE:
        return True
    return bool(np.nanmin(column.values) / 2 <= quantity.high <= np.nanmax(column.values) * 2)


def _range(column: Number, quantity: _Quantity, relation: str | None) -> Range:
    low, high, name = quantity.low, quantity.high, column.name
    if relation is None and low == high:
        # A bare price or time is a budget, and a bare rating a floor.
        budgets = {Measure.PRICE: "at_most", Measure.MINUTES: "at_most", Measure.RATING: "at_least"}
        relation = budgets.get(column.measure)
    match relation:
        case "at_most":
            return Range(name, high=high)
        case "below":
            return Range(name, high=low if quantity.period else high, strict_high=True)
        case "at_least":
            return Range(name, low=low)
        case "above":
            return Range(name, low=high if quantity.period else low, strict_low=True)
        case "around" if low == high:
            slack = {Measure.YEAR: 3, Measure.RATING: low / 20}.get(column.measure, low / 5)
            return Range(name, round(low - slack, 2), round(high + slack, 2))
    return Range(name, low, high)
