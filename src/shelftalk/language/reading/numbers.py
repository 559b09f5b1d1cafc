"""Finding limits ("under $50", "the late 90s") and counts ("five more")."""

from collections.abc import Iterator

import numpy as np

from shelftalk.catalog.columns import Measure, Number
from shelftalk.dialogue import Action
from shelftalk.language.lexicon import Attribute
from shelftalk.language.reading.mentions import Count, Limit, Unrecorded
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.quantities import Quantity, quantity_at
from shelftalk.preferences import Range

_RELATIONS = ("at_most", "below", "at_least", "above", "around")
_GLUE = {"the", "a", "of", "year", "like", "say", "about", "around", "maybe"}
_LONGER_LIST = 8
_BEFORE_COUNT = {"top", "me", "us", "just", "only", "another", "next", "best", "get", "want"}
_LIMITED = ("year", "price", "rating", "running time", "page count", "weight", "calories")
"""Attributes that a number near their name limits, even where no column holds them."""


def find_numbers(message: Message) -> Iterator[Span[Limit | Count | Unrecorded]]:
    at = 0
    while at < len(message):
        if longer := message.cue_from(at, "longer_list"):
            yield Span(at, longer.end, Count(_LONGER_LIST))
        if several := _several(message, at):
            yield several
        quantity = quantity_at(message, at)
        if quantity is None:
            at += 1
            continue
        found = _count(message, quantity) or _limit(message, quantity)
        if found:
            yield found
        at = quantity.end


def _several(message: Message, at: int) -> Span[Count] | None:
    if message.words[at : at + 3] == ["half", "a", "dozen"]:
        return Span(at, at + 3, Count(6))
    count = {"dozen": 12, "couple": 2}.get(message.word(at + 1))
    if message.words[at : at + 3] == ["a", "pair", "of"] and message.word(at + 3) in (
        "others",
        "more",
    ):
        return Span(at, at + 2, Count(2))
    counts = count == 12 or message.word(at + 2) in ("of", "more", ".", "please")
    timed = message.word(at + 3) in ("years", "hours", "days", "weeks", "times")
    if count and message.word(at) == "a" and counts and not timed:
        return (
            None
            if message.word(at - 1) in ("half", "about", "for")
            else Span(at, at + 2, Count(count))
        )
    return None


def _count(message: Message, quantity: Quantity) -> Span[Count] | None:
    start, end, value = quantity.start, quantity.end, quantity.high
    if quantity.units or quantity.period or not (1 <= value <= 100 and value == int(value)):
        return None
    before, after = message.word(start - 1), message.word(end)
    of_items = bool(message.cue_from(end, "noun", "item")) or (
        after == "of" and bool(message.cue_from(end + 1, "plural_pronoun"))
    )
    limited = _relation_before(message, start) or _relation_after(message, end)
    if (limited and not of_items) or after in ("times", "plus", "minus") or before == "times":
        return None
    if message.word(start) == "one":
        counts = (
            (before in ("just", "only") and after not in ("with", "that"))
            or (after == "more" and message.word(end + 1) != "thing")
            or (before == "me" and of_items)
        )
    else:
        ordered = before in _BEFORE_COUNT or message.words[start - 2 : start] == ["list", "of"]
        plural = any(word.endswith("s") and len(word) > 3 for word in message.words[end : end + 3])
        measures = attributes(message.aspects.ending(start), "leads", "nouns") or before == "for"
        counts = (
            ordered
            or bool(message.cue_until(start, "order"))
            or after in ("more", "other")
            or (of_items and before != "all")
            or (plural and not measures and before not in ("the", "all", "my"))
        )
    return Span(start, end, Count(int(value))) if counts else None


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
    if message.word(end) in ("on", "up") and message.word(end + 1) in (".", ",", "please"):
        return Span(end, end + 1, "at_least")
    return None


def _limit(message: Message, quantity: Quantity) -> Span[Limit | Unrecorded] | None:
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
    earlier = [limit for limit in message.context.state.of(Range) if limit.column == column.name]
    if (
        relation is None
        and earlier
        and column.measure is not Measure.YEAR
        and quantity.low == quantity.high
    ):
        relation = (
            "at_most"
            if earlier[-1].low is None
            else "at_least"
            if earlier[-1].high is None
            else None
        )
    for trailing in message.aspects.starting(end):
        if trailing.meaning.attribute == attribute and trailing.meaning.use in ("units", "nouns"):
            end = max(end, trailing.end)
    return Span(start, end, Limit(_range(column, quantity, relation)))


def _attribute(
    message: Message, quantity: Quantity, start: int, end: int, relation: str | None
) -> Attribute | None:
    """What a number limits: by its unit, the words near it, its size, or the talk so far."""
    numbers = message.catalog.numbers
    years = message.catalog.number(Measure.YEAR)
    year = Attribute("year", years.name if years else None)
    if quantity.period:
        return year
    nearby = _attributes_near(message, start, quantity.start, end)
    if units := [u for u in quantity.units if u.column in numbers or u.column is None]:
        # "Rating" and "ratings" are one word here, so the size of the number decides.
        if len(units) > 1 and quantity.high <= 10:
            units = [u for u in units if not _is_popularity(message, u)] or units
        return next((unit for unit in units if unit in nearby and unit.column), units[0])
    yearlike = quantity.could_be_years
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
    likely = [numbers[name] for name in discussed if name and name in numbers]
    if quantity.low < quantity.high <= len(context.listed) and not relation:
        # "Between 1 and 2" means places in the list.
        return None
    if relation or quantity.low < quantity.high:
        likely += sorted(numbers.values(), key=lambda column: column.measure is not Measure.PRICE)
    elif context.asked not in numbers and not _adjusts(message, quantity):
        return None
    for column in likely:
        if column.measure not in (Measure.YEAR, Measure.POPULARITY) and _is_near(column, quantity):
            return Attribute(column.label, column.name)
    return None


def _is_popularity(message: Message, attribute: Attribute) -> bool:
    column = message.catalog.numbers.get(attribute.column or "")
    return column is not None and column.measure is Measure.POPULARITY


def _adjusts(message: Message, quantity: Quantity) -> bool:
    """Whether a bare number moves an earlier limit: "make it 80", "raise that to 80"."""
    stuck = message.context.action is Action.NO_MATCH
    turning = message.has_cue(0, len(message), "replacing", "correcting")
    return stuck or turning or message.word(quantity.start - 1) == "to"


def _attributes_near(message: Message, start: int, figure: int, end: int) -> list[Attribute]:
    uses = ("leads", "nouns", "asks", "more", "less")
    found = attributes(message.aspects.starting(end), "nouns", "units")
    for at in range(figure, max(start - 4, 0), -1):
        if at < start and (not message.tokens[at].is_word or message.word(at)[0].isdigit()):
            break
        found += attributes(message.aspects.ending(at), *uses)
    numbers = message.catalog.numbers
    return [a for a in found if a.column in numbers or (a.column is None and a.label in _LIMITED)]


def _is_near(column: Number, quantity: Quantity) -> bool:
    if column.measure is Measure.PRICE:
        return True
    return bool(np.nanmin(column.values) / 2 <= quantity.high <= np.nanmax(column.values) * 2)


def _range(column: Number, quantity: Quantity, relation: str | None) -> Range:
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
            return Range(name, round(low - slack, 2), round(high + slack, 2), relative=True)
    return Range(name, low, high)
