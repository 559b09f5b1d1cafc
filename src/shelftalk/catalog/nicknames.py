"""The shorter forms that people call a facet value by."""

import re
from typing import NamedTuple

from shelftalk.catalog.columns import Facet
from shelftalk.catalog.words import words

_LEVEL = re.compile(r" ?[>»›] ?| / |::")
_ALTERNATIVE = re.compile(r" & | and | or |[/,]")
_ARTICLE = re.compile(r"^the ", re.I)
_NOTE = re.compile(r"\([^()]*\)")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "phd", "md"})
_PLAIN_NAME = re.compile(r"(?!the )(?P<first>[a-z]{2,}) (?P<last>[a-z]{4,})", re.I | re.A)
"""Most names, and they need none of the rules below."""
_LONGEST_TAIL = 3


class Nicknames(NamedTuple):
    whole: list[str]
    tails: list[str]
    """A surname, or the last words."""
    firsts: list[str]


def nicknames(value: str, facet: Facet) -> Nicknames:
    if facet.flag:
        return Nicknames([value], [], [])
    if facet.people and (plain := _PLAIN_NAME.fullmatch(value)):
        return Nicknames([value], [plain["last"]], [plain["first"]])
    bare = _NOTE.sub(" ", value)
    # "The Beatles" have no first name.
    is_person = facet.people and not _ARTICLE.match(value)
    short = _of_person(bare) if is_person else _of_thing(bare)
    return short._replace(whole=[value, bare, *short.whole])


def _of_person(name: str) -> Nicknames:
    before, _, after = name.partition(",")
    # "Austen, Jane" is turned round; "Robert Downey, Jr." is not.
    parts = words(name if _SUFFIXES.issuperset(words(after)) else f"{after} {before}")
    if len(parts) > 1 and parts[-1] in _SUFFIXES:
        full, parts = parts, parts[:-1]
        suffixed = [" ".join(full[-2:])]
    else:
        suffixed = []
    if len(parts) < 2:
        return Nicknames([" ".join(parts)], [], [])
    first, last = parts[0], parts[-1]
    spelled_out = " ".join([first, *(part for part in parts[1:-1] if len(part) > 1), last])
    whole = [" ".join(parts), spelled_out, f"{first} {last}"]
    return Nicknames(whole, _tails(parts) + suffixed, [first] if len(first) > 1 else [])


def _of_thing(value: str) -> Nicknames:
    levels = [_ARTICLE.sub("", level) for level in _LEVEL.split(value)]
    alternatives = [words(part) for level in levels for part in _ALTERNATIVE.split(level)]
    tails = [tail for parts in alternatives for tail in (" ".join(parts), *_tails(parts))]
    leaf = words(levels[-1])
    return Nicknames(levels, tails, leaf[:1] if len(leaf) > 1 else [])


def _tails(parts: list[str]) -> list[str]:
    tails = (" ".join(parts[start:]) for start in range(1, len(parts)))
    return [tail for tail in list(tails)[-_LONGEST_TAIL:] if len(tail) > 1]
