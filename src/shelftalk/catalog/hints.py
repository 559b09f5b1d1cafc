"""The word lists of `data/hints.toml`, and what they suggest about a column's header."""

import math
import re
import tomllib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from shelftalk.catalog.words import fold, singular, words

Phrase = tuple[str, ...]

_COUNTING = re.compile(r"(?:(.+ )?(?:number of|(?:num|nb)(?: of)?)|(?:no|count) of|n|anzahl) (.+)")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_LONGEST_GLUED = 40
# Shorter words turn up by chance in other languages' words, as "lat" does in "chocolat".
_SHORTEST_CLUE = 4
_SHORT_CLUES = frozenset({"id", "sku", "url", "qty"})


class Kind(StrEnum):
    """What a column holds. It is finer than a role, and explained in the data file."""

    ID = auto()
    CODE = auto()
    TITLE = auto()
    CAPTION = auto()
    ALIAS = auto()
    DESCRIPTION = auto()
    TEXT = auto()
    PEOPLE = auto()
    FACET = auto()
    DIGITS = auto()
    SIZE = auto()
    PRICE = auto()
    COST = auto()
    YEAR = auto()
    RATING = auto()
    MINUTES = auto()
    POPULARITY = auto()
    QUANTITY = auto()
    BOOKKEEPING = auto()
    PRIVATE = auto()
    CONTACT = auto()
    STOCK = auto()
    IMAGE = auto()
    LINK = auto()


_GUARDED = (Kind.PRIVATE, Kind.CONTACT)


class Hint(NamedTuple):
    kind: Kind
    rank: int
    """The phrase's place in its list."""


@dataclass(frozen=True)
class Hints:
    fillers: frozenset[str]
    given_names: frozenset[str]
    vague_files: frozenset[str]
    header_words: frozenset[str]
    kinds: Mapping[Phrase, list[Hint]]
    buying: frozenset[str]
    price_fillers: frozenset[str]
    price_tiers: Mapping[str, frozenset[str]]
    currencies: frozenset[str]
    units: Mapping[str, str]
    """From a folded spelling of a unit or a currency to how it is shown."""
    sizes: Mapping[str, tuple[str, float]]
    """What each unit measures, and how large it is."""
    counted: frozenset[str]
    months: frozenset[str]
    date_words: frozenset[str]
    labels: Mapping[Phrase, str]
    nouns: Mapping[Phrase, str]
    noun_columns: Mapping[Phrase, str]

    def ratio(self, unit: str, other: str) -> float:
        """How many of `other` make one `unit`; NaN if they measure different things."""
        (kind, size), (other_kind, other_size) = (self.sizes.get(u, (u, 1)) for u in (unit, other))
        return size / other_size if kind == other_kind else math.nan


@dataclass(frozen=True)
class Header:
    """A column's name, taken apart."""

    words: Phrase
    """Without the unit: `price_usd` is ("price",)."""
    unit: str
    hints: tuple[Hint, ...]
    """The strongest first."""

    def rank(self, *kinds: Kind) -> int | None:
        return next((hint.rank for hint in self.hints if hint.kind in kinds), None)

    def suggests(self, *kinds: Kind) -> bool:
        return self.rank(*kinds) is not None


@cache
def load_hints() -> Hints:
    lists = tomllib.loads(files(__package__).joinpath("data/hints.toml").read_text("utf-8"))
    kinds: dict[Phrase, list[Hint]] = {}
    for kind, phrases in lists["kinds"].items():
        for rank, text in enumerate(listed(phrases)):
            kinds.setdefault(phrase(words(text)), []).append(Hint(Kind(kind), rank))
    units = _inverted(lists["currencies"] | lists["units"])
    nouns = _by_phrase(_inverted(lists["nouns"]))
    clues = {clue: noun for noun, text in lists["noun_columns"].items() for clue in listed(text)}
    known = [*listed(lists["qualifiers"]), *(word for key in (*kinds, *nouns) for word in key)]
    prices = lists["prices"]
    return Hints(
        fillers=frozenset(listed(lists["fillers"])),
        given_names=frozenset(listed(lists["given_names"])),
        vague_files=frozenset(listed(lists["vague_files"])),
        header_words=frozenset(known),
        kinds=kinds,
        buying=_singulars(prices["buying"]),
        price_fillers=_singulars(prices["fillers"]),
        price_tiers={tier: _singulars(text) for tier, text in prices["tiers"].items()},
        currencies=frozenset(lists["currencies"]),
        units=units,
        sizes={
            unit: (kind, size)
            for kind, sizes in lists["sizes"].items()
            for unit, size in sizes.items()
        },
        counted=frozenset(listed(lists["counted"])),
        months=frozenset(m[:end] for m in listed(lists["months"]) for end in (3, 4, None)),
        date_words=frozenset(listed(lists["date_words"])),
        labels=_by_phrase(_inverted(lists["labels"])),
        nouns=nouns,
        noun_columns=_by_phrase(clues),
    )


def phrase(parts: Iterable[str]) -> Phrase:
    return tuple(map(singular, parts))


def phrases_in(parts: Phrase) -> list[Phrase]:
    """Every run of up to three words: those that end last first, and of those the longest."""
    whole = phrase(parts)
    ends = range(len(whole), 0, -1)
    return [whole[start:end] for end in ends for start in range(max(end - 3, 0), end)]


def name_words(name: str) -> Phrase:
    """The words of a header or a file name, also where they are glued, as in `releaseyear`."""
    return tuple(piece for word in words(name) for piece in _unglued(word))


def read_header(name: str) -> Header:
    parts, unit = _split_unit(name_words(name))
    if counting := _COUNTING.fullmatch(" ".join(parts)):
        parts = (*(counting[1] or "").split(), *counting[2].split(), "count")
    lists = load_hints()
    hints = [hint for run in phrases_in(parts) for hint in lists.kinds.get(run, ())]
    if _is_buying_price(phrase(parts), hints):
        hints.append(Hint(Kind.PRIVATE, 0))
    # "Supplier name" is private, and "brand name" is a brand before it is a name.
    hints.sort(key=lambda hint: (hint.kind not in _GUARDED, hint.kind is Kind.TITLE))
    signs = (sign for sign in "$€£¥₹%" if sign in name)
    return Header(parts, unit or next(signs, ""), tuple(hints))


def _is_buying_price(parts: Phrase, hints: list[Hint]) -> bool:
    """Whether it is like "dealer price". A lone "cost" is not: it may be all the price there is."""
    money = sum(hint.kind in (Kind.PRICE, Kind.COST) for hint in hints)
    costs = sum(hint.kind is Kind.COST for hint in hints)
    buying = sum(word in load_hints().buying for word in parts)
    return buying > 0 and money > 0 and (buying > costs or money > costs)


def _split_unit(parts: Phrase) -> tuple[Phrase, str]:
    for size in (2, 1):
        if unit := load_hints().units.get(" ".join(parts[-size:])):
            rest = parts[:-size]
            # The unit of "price per sqft" is not square feet, and "pages" is a name.
            if rest[-1:] == ("per",) or unit == "pages":
                break
            return (rest[:-1] if rest[-1:] == ("in",) else rest), unit
    return parts, ""


def _unglued(word: str) -> list[str]:
    if word in load_hints().units or len(word) > _LONGEST_GLUED:
        return [word]
    return [part for run in _LETTERS_OR_DIGITS.findall(word) for part in _cut(run)]


def _cut(word: str) -> list[str]:
    """Names lose their capitals when read, so `dealerPhone` must be cut by its words alone."""
    if known := _known_words(word):
        return known
    pieces = _cut_around_known(word)
    return [word] if len(pieces) == 1 or word in _english() else pieces


def _cut_around_known(word: str) -> list[str]:
    """The known words and the unit within an unknown word, and the pieces around them."""
    for cut in range(2, len(word)):
        head, tail = word[:cut], word[cut:]
        if tail in load_hints().units and (known := _known_words(head)):
            return [*known, tail]
    for cut in range(2, len(word) - 1):
        if _is_clue(known := _known_words(word[cut:]) or []):
            return [*_cut(word[:cut]), *known]
    for start in (0, *range(2, len(word))):
        # In the middle of a word, a match must be longer to be more than chance.
        shortest = 2 * _SHORTEST_CLUE if start else _SHORTEST_CLUE
        for end in range(len(word) - 2, start + shortest - 1, -1):
            if _is_clue(known := _known_words(word[start:end]) or []):
                return list(filter(None, [word[:start], *known, word[end:]]))
    return [word]


def _is_clue(pieces: list[str]) -> bool:
    return any(len(piece) >= _SHORTEST_CLUE or piece in _SHORT_CLUES for piece in pieces)


@cache
def _english() -> Container[str]:
    """Words that are whole though they hold a hint, such as "broadcast"."""
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language="en").word_frequency.dictionary)


def _known_words(text: str) -> list[str] | None:
    """The text cut into known words, if it can be."""
    known = load_hints().header_words
    if singular(text) in known:
        return [text]
    for cut in range(len(text) - 2, 1, -1):
        if singular(text[:cut]) in known and (rest := _known_words(text[cut:])):
            return [text[:cut], *rest]
    return None


def listed(text: str) -> list[str]:
    return [fold(entry.strip()) for entry in text.split(",") if entry.strip()]


def _singulars(text: str) -> frozenset[str]:
    return frozenset(phrase(listed(text)))


def _inverted(table: Mapping[str, str]) -> dict[str, str]:
    return {other: name for name, text in table.items() for other in listed(f"{name},{text}")}


def _by_phrase(table: Mapping[str, str]) -> dict[Phrase, str]:
    return {phrase(words(text)): name for text, name in table.items()}
