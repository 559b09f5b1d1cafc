"""The word lists of `data/shops.toml`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.words import words

_REMARK = re.compile(r" [-–—] |[,(]")
_UNPADDED = ("parent", "product", "own", "remarks")
_LONGEST_TERM = 40


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files("shelftalk.catalog").joinpath("data/shops.toml").read_text("utf-8"))


def plain(text: str) -> str:
    return " ".join(words(text))


def named(kind: str, columns: Iterable[str]) -> list[str]:
    """The columns with a header of that kind, in the order of its list."""
    pattern = _pattern("headers", kind)
    found = {name: pattern.fullmatch(_glued(name)) for name in columns}
    ranks = {name: match.lastindex or 0 for name, match in found.items() if match}
    return sorted(ranks, key=ranks.__getitem__)


def mentioning(kind: str, columns: Iterable[str]) -> list[str]:
    known = set(_lists()["words"][kind])
    return [name for name in columns if not known.isdisjoint(words(name))]


def says(kind: str, cell: str) -> bool:
    """What follows a dash or a bracket only explains: "Sold out - back in May"."""
    return _pattern("values", kind).fullmatch(_glued(_REMARK.split(cell)[0])) is not None


def has_price(columns: Iterable[str]) -> bool:
    return any(read_header(name).suggests(Kind.PRICE, Kind.COST) for name in columns)


def _glued(text: str) -> str:
    glued = "".join(words(text))
    return glued if len(glued) <= _LONGEST_TERM else ""


@cache
def _pattern(table: str, kind: str) -> re.Pattern[str]:
    """Matches a glued entry of the list, each in a group of its own."""
    entries = "|".join(f"({_glued(entry)})" for entry in _lists()[table][kind])
    if kind in _UNPADDED:
        return re.compile(entries)
    paddings = _lists()["padding"]
    padding = paddings.get(table) or paddings.get(kind) or paddings["status"]
    pad = f"(?:{'|'.join(map(_glued, padding))})*"
    return re.compile(f"{pad}(?:(?:{entries}){pad}){{1,{3 if kind == 'stock' else 1}}}")
