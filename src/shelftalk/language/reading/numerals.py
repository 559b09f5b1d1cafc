"""Numbers and decades, written in figures or in words."""

import re
from collections.abc import Sequence
from datetime import date

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"

_CARDINALS = {word: value for value, word in enumerate(_SMALL.split())}
_CARDINALS |= {word: 20 + 10 * step for step, word in enumerate(_TENS.split())}
_PLACES = {word: place for place, word in enumerate(_ORDINALS.split(), start=1)}
_PLACES |= {"eighteenth": 18, "nineteenth": 19, "twentieth": 20}
_DECADES = {f"{word[:-1]}ies": _CARDINALS[word] for word in _TENS.split()}
_DECADES |= {"noughties": 0, "aughts": 0}
_SCALES = {"hundred": 100, "thousand": 1_000, "grand": 1_000, "million": 1_000_000}
_FIGURES = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,12})(?:[.,](\d{1,6}))?(k?)", re.ASCII)


def cardinal(word: str) -> int | None:
    return int(word) if re.fullmatch(r"[0-9]{1,6}", word) else _CARDINALS.get(word)


def ordinal(word: str) -> int | None:
    found = re.fullmatch(r"([0-9]{1,2})(st|nd|rd|th)", word)
    return int(found[1]) if found else _PLACES.get(word)


def decade(word: str) -> int | None:
    """The first year of "90s", "1850s" or "eighties". Two digits mean the latest such decade."""
    found = re.fullmatch(r"([0-9]0|[12][0-9]{2}0)s", word)
    start = int(found[1]) if found else _DECADES.get(word)
    if start is None or start >= 100:
        return start
    recent = 2000 + start <= date.today().year and word != "twenties"
    return (2000 if recent else 1900) + start


def amount(words: Sequence[str], at: int) -> tuple[float, int] | None:
    """The number that starts at a position, and the position after it."""
    word, following = words[at], words[at + 1 : at + 2]
    if figures := _FIGURES.fullmatch(word):
        value = float(f"{figures[1].replace(',', '')}.{figures[2] or 0}")
        value *= 1000 if figures[3] else 1
    elif word in _CARDINALS:
        value = _CARDINALS[word]
    elif word == "a" and following and following[0] in _SCALES:
        value = 1
    else:
        return None
    at += 1
    while at < len(words):
        if words[at] in _SCALES:
            value *= _SCALES[words[at]]
        elif not figures and value >= 20 and 0 < _CARDINALS.get(words[at], 0) < min(value, 100):
            if value % 10 or (value < 100 and _CARDINALS[words[at]] > 9):
                break
            value += _CARDINALS[words[at]]
        else:
            break
        at += 1
    if list(words[at : at + 3]) == ["and", "a", "half"]:
        return value + 0.5, at + 3
    return value, at
