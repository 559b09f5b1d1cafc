"""The number grammar: "$20 to $40", "an hour and a half", "the late 90s", "the first two"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from shelftalk.catalog.words import fold, singular
from shelftalk.language.lexicon import table

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"

_CARDINALS = {word: value for value, word in enumerate(_SMALL.split())}
_CARDINALS |= {word: 20 + 10 * step for step, word in enumerate(_TENS.split())}
_AMOUNTS = {"single": 1, "couple": 2, "pair": 2, "few": 3, "fiver": 5, "handful": 5, "tenner": 10}
_FRACTIONS = {"half": 0.5, "quarter": 0.25}
_SCALES = {"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "grand": 1e3, "lakh": 1e5}
_SCALES |= {"lac": 1e5, "million": 1e6, "mil": 1e6, "crore": 1e7}
_PLACES = {word: place for place, word in enumerate(_ORDINALS.split(), start=1)}
_PLACES |= {"eighteenth": 18, "nineteenth": 19, "twentieth": 20}
_DECADES = {f"{word[:-1]}ies": _CARDINALS[word] for word in _TENS.split()}
_DECADES |= {"noughties": 0, "aughts": 0}
_PARTS_OF_DECADE = {"early": (0.0, 0.45), "mid": (0.3, 0.7), "late": (0.55, 1.0)}
_PARTS_OF_DECADE |= {"first": (0.0, 0.45), "second": (0.55, 1.0), "end": (0.7, 1.0)}

_PIECE = re.compile(r"\d*0s\b|\d+(?:st|nd|rd|th)\b|\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s]")
_FIGURES = re.compile(r"(\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,12})(?:[.,](\d{1,6}))?", re.ASCII)


@dataclass(frozen=True)
class Quantity:
    low: float
    high: float
    unit: str = ""
    """The currency sign before it or else the word after it, which may be no unit."""
    period: bool = False
    """Whether it is a stretch of years by its very form."""

    @property
    def could_be_years(self) -> bool:
        return self.period or (1000 <= self.low <= self.high <= 2200 and self.low % 1 == 0)


def quantity(text: str, following: str = "") -> Quantity | None:
    """The figure or range that the text holds. The word `following` it may give its unit."""
    found = list(_quantities([*_pieces(text), following], len(_pieces(text))))
    if len(found) < 2:
        return next(iter(found), None)
    first, last = found[0], found[-1]
    if last.period and not first.could_be_years:
        return last
    if first.unit != last.unit and (rate := exchange(last.unit, first.unit)) is not None:
        if rate < 1:  # "1 hour 30 minutes"
            total = first.low + rate * last.low
            return Quantity(total, total, first.unit)
        first = Quantity(first.low / rate, first.high / rate, last.unit)
    elif exchange(first.unit, "h") == 1 and last.high < 60 and last.unit not in _units():
        total = 60 * first.low + last.low  # "1h30"
        return Quantity(total, total, "min")
    if first.could_be_years and last.high < 100:  # "1990-95"
        century = first.low // 100 * 100
        last = replace(last, low=century + last.low, high=century + last.high)
    scale = next((s for piece, s in _SCALES.items() if piece in _pieces(text)[-2:]), 1)
    if first.high < scale <= last.low and first.high * scale <= last.low:  # "10 to 15k"
        first = replace(first, low=first.low * scale, high=first.high * scale)
    unit = first.unit if first.unit in _units() else last.unit
    return Quantity(min(first.low, last.low), max(first.high, last.high), unit, first.period)


def places(text: str, size: int) -> list[int] | None:
    """The places, from 0, that the text names in a list of `size`. None if it names none."""
    pieces = _pieces(text)
    ends = {"top": 1, "former": 1, "middle": (size + 1) // 2}
    ends |= dict.fromkeys(("last", "final", "bottom", "latter"), size)
    found: list[int] = []
    for before, piece in zip(["", *pieces], pieces, strict=False):
        count = int(piece) if piece.isdecimal() and len(piece) < 4 else _CARDINALS.get(piece)
        if piece == "last" and before in ("to", "second", "from") and found == [1]:
            found = [size - 2]
        elif place := _ordinal(piece) or ends.get(piece):
            found.append(place - 1)
        elif count and count > 1 and found and (before == "first" or before in ends):
            found[-1:] = range(size - count, size) if found[-1] else range(count)
        elif count and (piece.isdecimal() or before in ("", "number", "option", "no", "and", "or")):
            found.append(count - 1)
    return found or None


def dimensions(unit: str) -> set[str]:
    """What a unit may measure: pounds are mass or money."""
    return set(_units().get(singular(unit.lower()), ()))


def exchange(unit: str, into: str) -> float | None:
    """How many of `into` make one `unit`; None unless both measure the same thing."""
    one, other = (_units().get(singular(name.lower()), {}) for name in (unit, into))
    return next((one[name] / other[name] for name in one if name in other), None)


@cache
def _units() -> dict[str, dict[str, float]]:
    sizes: dict[str, dict[str, float]] = {}
    for dimension, units in table("units").items():
        for spellings, size in units.items():
            for name in spellings.split():
                for form in {singular(name), f"{name}s"}:
                    sizes.setdefault(form, {})[dimension] = size
    return sizes


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(re.sub("['’]", "", fold(text)))


def _quantities(pieces: Sequence[str], end: int) -> Iterator[Quantity]:
    at = 0
    while at < end:
        found = _period(pieces, at) or _measured(pieces, at)
        if found:
            yield found[0]
        at = found[1] if found else at + 1


def _period(pieces: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    word, after, third = [*pieces[at : at + 3], "", "", ""][:3]
    today = date.today().year
    ahead = (n for n in range(at + 1, len(pieces)) if pieces[n] not in ("-", "half", "of", "the"))
    is_part = word in _PARTS_OF_DECADE and (after == "half") == (word in _PLACES)
    if is_part and (whole := _period(pieces, next(ahead, len(pieces)))):
        low, high = whole[0].low, whole[0].high
        first, last = (low + round(share * (high - low)) for share in _PARTS_OF_DECADE[word])
        return Quantity(first, last, period=True), whole[1]
    century = _CARDINALS.get(word, 0) * 100 if after in _DECADES else 0
    if (start := century + _DECADES[after] if century else _decade(word)) is not None:
        # "The 1800s" is a century, but "the 2000s" a decade.
        length = 100 if start % 100 == 0 and start < 2000 else 10
        return Quantity(start, start + length - 1, period=True), at + 1 + bool(century)
    nth = {"this": 21, "last": 20}.get(word) or _ordinal(word)
    if nth and after in ("century", "millennium"):
        return Quantity(nth * 100 - 100, nth * 100 - 1, period=True), at + 2
    if word in ("last", "past", "this") and after in ("decade", "year"):
        first = today - (10 if after == "decade" else word != "this")
        exact = (word, after) == ("last", "year")
        return Quantity(first, first if exact else today, period=True), at + 2
    if word in ("last", "past") and (span := _measured(pieces, at + 1)):
        years = 5 if after == "few" else span[0].high * (10 if third == "decades" else 1)
        return Quantity(today - years, today, period=True), span[1]
    return None


def _measured(pieces: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    if at >= len(pieces) or (found := _amount(pieces, at)) is None:
        return None
    value, end = found
    rest = [*pieces[end : end + 6], ""]
    skipped = next(n for n, piece in enumerate(rest) if piece not in ("-", "+", "of", "a", "an"))
    unit = rest[skipped]
    if unit in _units() and rest[skipped + 1 : skipped + 4] == ["and", "a", "half"]:
        value, end = value + 0.5, end + skipped + 4
    elif unit in _units():
        end += skipped + 1
    elif rest[:2] == ["out", "of"] or rest[0] == "/":
        unit, end = "star", end + 2 + (rest[0] == "out")
    if at and not pieces[at - 1].isalnum() and "money" in dimensions(pieces[at - 1]):
        unit = pieces[at - 1]
    return Quantity(value, value, unit), end


def _amount(pieces: Sequence[str], at: int) -> tuple[float, int] | None:
    """The number that starts at a position, and the position after it."""
    word, following = pieces[at], [*pieces[at + 1 : at + 2], ""][0]
    if figures := _FIGURES.fullmatch(word):
        value = float(f"{figures[1].replace(',', '')}.{figures[2] or 0}")
    elif word in _CARDINALS:
        value = _CARDINALS[word]
    elif word in _AMOUNTS or word in _FRACTIONS:
        value = _AMOUNTS.get(word) or _FRACTIONS[word]
    elif word in _SCALES and len(word) > 3:
        value, at = 1, at - 1
    elif word in ("a", "an") and dimensions(following) - {"money"}:
        value = 1
    else:
        return None
    done, at = 0.0, at + 1
    while at < len(pieces):
        word, joined = pieces[at], pieces[at] in ("-", "and", "a", "of")
        ahead = [*pieces[at + joined : at + joined + 2], "", ""]
        small = None if figures else _CARDINALS.get(ahead[0])
        if list(pieces[at : at + 3]) == ["and", "a", "half"]:
            value, at = value + 0.5, at + 3
        elif (scale := _SCALES.get(singular(ahead[0]))) and word not in ("and", "-"):
            done, value = (done, value * scale) if scale < 1000 else (done + value * scale, 0)
            at += 1 + joined
        elif word == "quarters":
            value, at = value / 4, at + 1
        elif word == "point" and (digit := _CARDINALS.get([*pieces[at + 1 :], ""][0])):
            value, at = value + digit / 10, at + 2
        elif (small and value % 100 == 0 and (done or value)) or (
            small and word != "and" and small < 10 and value % 10 == 0 and value % 100 >= 20
        ):
            value, at = value + small, at + 1 + joined
        elif small and not joined and small >= 10 and value <= 20:
            value, at = value * 100 + small, at + 1  # "nineteen ninety", "one fifty"
        else:
            break
    return done + value, at


def _ordinal(word: str) -> int | None:
    found = re.fullmatch(r"([0-9]{1,2})(st|nd|rd|th)", word)
    return int(found[1]) if found else _PLACES.get(word)


def _decade(word: str) -> int | None:
    """The first year of "90s", "1850s" or "eighties". Two digits mean the latest such decade."""
    found = re.fullmatch(r"([0-9]0|[12][0-9]{2}0)s", word)
    start = int(found[1]) if found else _DECADES.get(word)
    if start is None or start >= 100:
        return start
    recent = 2000 + start <= date.today().year and word != "twenties"
    return (2000 if recent else 1900) + start
