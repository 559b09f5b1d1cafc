"""Numbers, items and wishes as a person would say them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from shelftalk.catalog import Catalog, Measure, Number
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.words import name_key
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Order,
    Prefer,
    Range,
    Topic,
    Value,
    Want,
    Wish,
)

_EXTREMES = {
    Measure.YEAR: ("oldest", "newest"),
    Measure.PRICE: ("cheapest", "most expensive"),
    Measure.RATING: ("lowest rated", "best rated"),
    Measure.MINUTES: ("shortest", "longest"),
    Measure.POPULARITY: ("least known", "most popular"),
}


LEADS = {
    "director": "directed by",
    "cast": "with",
    "author": "by",
    "brand": "by",
    "artist": "by",
    "ingredients": "with",
}
"""How a value is introduced, by the label in attributes.toml that its column answers to."""
SELF_EVIDENT = {"genre", "category", "colour", "material", "cuisine", "course", "diet", "tags"}
"""Columns whose values need no label."""


def joined(parts: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(parts) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?", "…", ":")) else ".")


def shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0].rstrip(",;:.") + "…"


def counted(catalog: Catalog, count: int) -> str:
    return f"{count:,} {catalog.noun if count == 1 else catalog.plural}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def figure(number: Number, value: float) -> str:
    if number.measure is Measure.YEAR:
        return f"{value:.0f}" if value >= 0 else f"{-value:.0f} BC"
    if number.measure is Measure.PRICE:
        digits = f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"
        return f"{digits} {number.unit}" if number.unit.isalpha() else number.unit + digits
    digits = f"{value:,.6f}".rstrip("0").removesuffix(".")
    unit = number.unit or ("minutes" if number.measure is Measure.MINUTES else "")
    return f"{digits} {unit}".strip()


def labelled_figure(number: Number, value: float) -> str:
    """A figure that can stand alone: "$40", "rated 4.5", "pages: 300"."""
    shown = figure(number, value)
    if number.measure is Measure.RATING:
        return f"rated {shown}"
    plain = shown[0].isdigit() and shown[-1].isdigit() and number.measure is not Measure.YEAR
    return f"{number.label} {shown}" if plain else shown


def spanning(number: Number, span: tuple[float, float], labelled: bool = True) -> str:
    """One figure, or the reach of an item's variants: "from $20", "2 kg to 3 kg"."""
    low, high = span
    shown = (labelled_figure if labelled else figure)(number, low)
    if low == high:
        return shown
    if labelled and number.measure is Measure.PRICE:
        return f"{'' if number.unit else f'{number.label} '}from {figure(number, low)}"
    return f"{shown} to {figure(number, high)}"


def item_name(catalog: Catalog, row: int) -> str:
    """The title, with the year where there is one to add."""
    title, years = " ".join(catalog.titles[row].split()), catalog.number(Measure.YEAR)
    if years is None or math.isnan(years.values[row]):
        return title
    year = f"({figure(years, years.values[row])})"
    return title if year in title else f"{title} {year}"


def newest_names(catalog: Catalog, rows: Sequence[int], most: int) -> list[str]:
    """The names of the last rows, and a count of the rest: a ratings file brings hundreds."""
    if len(rows) <= most + 1:
        return [item_name(catalog, row) for row in rows]
    return [*(item_name(catalog, row) for row in rows[-most:]), f"{len(rows) - most:,} others"]


def item_names(catalog: Catalog, rows: Sequence[int]) -> str:
    return joined(item_name(catalog, row) for row in rows)


def extreme(catalog: Catalog, order: Order) -> str:
    number = catalog.numbers.get(order.column)
    label = number.label if number else order.column
    pair = _EXTREMES.get(number.measure if number else Measure.OTHER)
    return (pair or (f"lowest in {label}", f"highest in {label}"))[order.descending]


def value_name(catalog: Catalog, value: Value) -> str:
    """A yes/no column's value is said by the column's name: "vegan", "not vegan"."""
    facet = catalog.facets.get(value.column)
    if facet and facet.flag:
        return facet.label if is_yes(value.name) else f"not {facet.label}"
    return value.name


def phrase(catalog: Catalog, wish: Wish) -> str:
    """A wish in a few words, to stand in a list of wishes."""
    match wish:
        case Want(options):
            names = list(dict.fromkeys(value_name(catalog, option) for option in options))
            shortest = min(names, key=len)
            # "Silver" says it all of "Silver/Black" and "Sterling Silver".
            if all(name_key(shortest) in name_key(name) for name in names):
                return shortest
            return joined([*names[:3], "similar"] if len(names) > 4 else names, "or")
        case Avoid(value):
            name = value_name(catalog, value)
            return f"no {name}" if name == value.name else f"not {name}"
        case AvoidText(text):
            return f"no {text}"
        case Topic(text):
            return f'"{text}"'
        case Audience(who, age):
            return f"for {who}" if age is None else f"for age {age:g}"
        case Prefer(preferred):
            return f"ideally {phrase(catalog, preferred)}"
        case Order():
            return f"{extreme(catalog, wish)} first"
        case Range():
            number = catalog.numbers.get(wish.column)
            return _range_phrase(number, wish) if number else f"a limit on {wish.column}"


def phrases(catalog: Catalog, wishes: Iterable[Wish]) -> list[str]:
    """Each wish once. Excluding a word covers the values that have it."""
    wishes = _merged(list(wishes))
    words = [wish.text.casefold() for wish in wishes if isinstance(wish, AvoidText)]
    avoided = {wish.value.name.casefold() for wish in wishes if isinstance(wish, Avoid)}
    said = []
    for wish in wishes:
        if isinstance(wish, AvoidText) and any(wish.text.casefold() in name for name in avoided):
            said.append(f"no {wish.text}")
        elif not (isinstance(wish, Avoid) and any(w in wish.value.name.casefold() for w in words)):
            said.append(phrase(catalog, wish))
    return list(dict.fromkeys(said))


def _merged(wishes: list[Wish]) -> list[Wish]:
    """Several limits on one number are said as the one range that they leave."""
    merged: dict[object, Wish] = {}
    for wish in wishes:
        if not isinstance(wish, Range) or wish.outside:
            merged[wish] = wish
            continue
        earlier = merged.get(wish.column)
        if isinstance(earlier, Range):
            if earlier.low is not None and (wish.low is None or wish.low < earlier.low):
                wish = replace(wish, low=earlier.low, strict_low=earlier.strict_low)
            if earlier.high is not None and (wish.high is None or wish.high > earlier.high):
                wish = replace(wish, high=earlier.high, strict_high=earlier.strict_high)
        merged[wish.column] = wish
    return list(merged.values())


def quoted(catalog: Catalog, wishes: Iterable[Wish]) -> str:
    return joined(text if '"' in text else f'"{text}"' for text in phrases(catalog, wishes))


def _range_phrase(number: Number, limit: Range) -> str:
    if number.measure is Measure.YEAR and limit.low is not None and limit.high is not None:
        limit = replace(
            limit, low=limit.low + limit.strict_low, high=limit.high - limit.strict_high
        )
    low, high = (None if end is None else figure(number, end) for end in (limit.low, limit.high))
    if number.measure is Measure.POPULARITY and limit.relative:
        return "better-known" if high is None else "lesser-known"
    if number.measure is Measure.YEAR:
        if low and high:
            decade = limit.low is not None and limit.low % 10 == 0 and limit.high == limit.low + 9
            span = f"the {low}s" if decade else low if low == high else f"{low} to {high}"
            return f"{'not ' * limit.outside}from {span}"
        if low:
            return f"after {low}" if limit.strict_low else f"from {low} on"
        return f"before {high}" if limit.strict_high else f"up to {high}"
    if low and high:
        span = "not " * limit.outside + (low if low == high else f"{low} to {high}")
    elif low:
        span = f"over {low}" if limit.strict_low else f"{low} or more"
    else:
        span = f"under {high}" if limit.strict_high else f"up to {high}"
    if number.measure is Measure.RATING:
        return f"rated {span}"
    if number.measure is Measure.PRICE:
        return span if span.startswith(("under", "over")) else f"priced {span}"
    if number.unit or number.measure is Measure.MINUTES:
        return span if span.startswith(("under", "over")) else f"of {span}"
    return f"{number.label} {span}"
