"""The terms that a text is indexed under, and which terms are forms of one word."""

import re
import threading
from itertools import pairwise

import Stemmer

from shelftalk.catalog.words import singular, spelled, words

GAP = ""
"""Stands between runs of terms, so that no phrase spans two of them."""

_POSSESSIVE = re.compile(r"(?<=\w)['’‘`ʼ]s\b", re.IGNORECASE)
_UNSPACED_SCRIPT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_HYPHEN = re.compile("[-‐‑]")
_COMPOUND = re.compile(r"\b[^\W_]+(?:[-‐‑][^\W_]+)+")
_FREE_OF = re.compile(
    r"(?P<denial>(?:\b(?:not|non|never|almost|nearly)|n['’]t)\W+(?:\w+\W+){0,2}?)?"
    r"\b(?P<thing>[^\W_]+)[-‐‑]free\b",
    re.IGNORECASE,
)
_INFLECTION = re.compile(r"(?<=...)(?:ing|ed|e|y)$")
_SHORTEST_ROOT = 3
_NUMERALS = ({"2", "ii"}, {"3", "iii"}, {"4", "iv"})

_local = threading.local()


def spoken(text: str) -> list[str]:
    """The folded words of a text, without possessives. Each Chinese or Japanese sign is a word."""
    text = spelled(text)
    if text.isascii() and "'" not in text and "`" not in text:
        return words(text)
    if not text.isascii():
        text = _UNSPACED_SCRIPT.sub(r" \g<0> ", text)
    return words(_POSSESSIVE.sub("", text))


def pieces(text: str) -> list[str]:
    """A cell cut at its spaces, then its hyphenated compounds written solid, then a gap.

    "Nut-free" is kept solid only, because it does not mention nuts. "Not nut-free" does.
    """
    found = text.split()
    solid: list[str] = []
    if _HYPHEN.search(text):
        for compound in _COMPOUND.findall(" ".join(filter(_HYPHEN.search, found))):
            for first, second in pairwise(words(compound)):
                solid += [GAP, first + second, *([GAP, second] if second == "free" else [])]
    if "free" in solid:
        found = _FREE_OF.sub(lambda m: m[0] if m["denial"] else f"{m['thing']}free", text).split()
    return [*found, *solid, GAP]


def terms(piece: str) -> list[str]:
    """The terms of one of a cell's `pieces`."""
    return [GAP] if piece == GAP else [*map(singular, spoken(piece))]


def stem(term: str) -> str:
    # A stemmer must not be shared between threads.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return str(_local.stemmer.stemWord(term))


def number_forms(word: str) -> set[str]:
    """The terms for a word's singular and plural, with the spellings that `singular` misses."""
    term = singular(word)
    forms = {term}.union(*(spellings for spellings in _NUMERALS if term in spellings))
    if len(term) >= _SHORTEST_ROOT:
        endings = (("u", "us"), ("s", "ses"), ("z", "zzes"), ("f", "ves"), ("o", "oes"))
        for one, many in endings:
            if term.endswith(one):
                forms.add(singular(term.removesuffix(one) + many))
            if word.endswith(many) and len(word) > len(many) + 1:
                forms.add(singular(word.removesuffix(many) + one))
    return forms


def is_inflection(one: str, other: str) -> bool:
    """Whether two terms of one stem differ only as "race", "raced" and "racing" do."""
    return _root(one) == _root(other)


def is_derivation(one: str, other: str) -> bool:
    """Whether one of two terms of one stem extends the other, as "magical" does "magic".

    A shared stem is not enough: "animal" and "animation" have one.
    """
    return one.startswith(other) or other.startswith(one)


def _root(term: str) -> str:
    root = _INFLECTION.sub("", term).removesuffix("i")
    return root[:-1] if root[-1:] == root[-2:-1] else root
