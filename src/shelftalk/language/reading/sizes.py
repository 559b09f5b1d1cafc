"""Sizes, which are too short to be told from other words unless something leads up to them."""

import re
from collections.abc import Iterator
from functools import cache

from shelftalk.catalog import Facet
from shelftalk.catalog.words import name_key
from shelftalk.language.lexicon import table
from shelftalk.language.reading.mentions import Values
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span
from shelftalk.preferences import Value

_LETTERED = re.compile(r"(?:x*|\dx)[sl]|m")
_NUMBERED = re.compile(r"(?:(?:uk|us|eu|w) ?)?(\d{1,3}(?:[.,]5)?)(?: ?(?:uk|us|eu))?", re.I)
_LINKS = ("or", "and", ",", "/")


def find_sizes(message: Message) -> Iterator[Span[Values]]:
    """ "In M" finds "Medium". After "size", one that nothing comes in is a wish all the same."""
    facets = message.catalog.facets.values()
    facet = next((f for f in facets if message.lexicon.kind_of(f.name) == "size"), None)
    if facet is None:
        return
    last = None
    for at, word in enumerate(message.words):
        if not (word in _spellings() or _NUMBERED.fullmatch(word)):
            continue
        if message.word(at - 1) in ("extra", "x", "xx", "double", "triple"):
            continue
        stated = message.word(at - 1) in ("size", "sizes")
        listed = last == at - 2 and message.word(at - 1) in _LINKS
        if not (stated or listed or _is_hinted(message, at, facet)):
            continue
        options = _sizes_named(facet, word)
        if not options and (stated or _LETTERED.fullmatch(word)):
            options = (Value(facet.name, word.upper() if _LETTERED.fullmatch(word) else word),)
        if options:
            last = at
            yield Span(at, at + 1, Values((options,)))


def _is_hinted(message: Message, at: int, facet: Facet) -> bool:
    """ "In M", "I wear a 10" and a bare answer are sizes, but "in 2 colours" is not."""
    before = message.word(at - 1 - (message.word(at - 1) in ("a", "an")))
    answers = at == 0 and message.context.asked == facet.name
    if not (answers or before in ("in", "wear", "am")):
        return False
    return bool(_LETTERED.fullmatch(message.word(at))) or not message.is_content(at + 1)


def _sizes_named(facet: Facet, word: str) -> tuple[Value, ...]:
    if word in _spellings():
        names = [name for name in facet.values if name_key(name) in _spellings()[word]]
    else:
        names = [name for name in facet.values if _number(name) == _number(word)]
    return tuple(Value(facet.name, name) for name in names)


def _number(size: str) -> str | None:
    found = _NUMBERED.fullmatch(size)
    return found[1].replace(",", ".") if found else None


@cache
def _spellings() -> dict[str, frozenset[str]]:
    """From each name of a lettered size to the keys of all its names."""
    groups = (entry["names"] for entry in table("synonyms")["value"])
    sizes = (names for names in groups if any(map(_LETTERED.fullmatch, names)))
    return {name: frozenset(map(name_key, names)) for names in sizes for name in names}
