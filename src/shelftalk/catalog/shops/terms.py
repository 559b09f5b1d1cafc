"""The word lists of `data/shops.toml`."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.words import words


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files("shelftalk.catalog").joinpath("data/shops.toml").read_text("utf-8"))


def plain(text: str) -> str:
    return " ".join(words(text))


def named(kind: str, columns: Iterable[str]) -> list[str]:
    """The columns with a header of that kind, in the order of its list."""
    known = _lists()["headers"][kind]
    ranks = {name: known.index(plain(name)) for name in columns if plain(name) in known}
    return sorted(ranks, key=ranks.__getitem__)


def mentioning(kind: str, columns: Iterable[str]) -> list[str]:
    known = set(_lists()["words"][kind])
    return [name for name in columns if not known.isdisjoint(words(name))]


def says(kind: str, cell: str) -> bool:
    return plain(cell) in _lists()["values"][kind]


def has_price(columns: Iterable[str]) -> bool:
    return any(read_header(name).suggests(Kind.PRICE, Kind.COST) for name in columns)
