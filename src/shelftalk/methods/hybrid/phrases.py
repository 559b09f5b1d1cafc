"""What a turn says, and how its speaker writes, as lists of terms."""

import re
from collections.abc import Iterable
from itertools import pairwise

from shelftalk.catalog.words import singular, words

DENIED = "-"
"""Starts a term that follows a negation."""

_LONGEST_NAME = 4
_CLAUSE_END = re.compile(r"[.,;!?\n]|\bbut\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:no|not|nothing|never|without|except|hate|dont)\b|n['’]t\b", re.I)
_BRACKETED_YEAR = re.compile(r"\(\d{4}\)")


def bare_title(title: str) -> str:
    return " ".join(_BRACKETED_YEAR.sub("", title).split())


def without_titles(text: str, titles: Iterable[str]) -> str:
    """The words of a mentioned title, such as "Scary" or "No", are not the speaker's own."""
    text = bare_title(text)
    for title in sorted(filter(None, titles), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(title)}(?!\w)", "@", text)
    return text


def stems(text: str) -> list[str]:
    return [singular(word) for word in words(text)]


def terms(text: str, longest: int = _LONGEST_NAME) -> list[str]:
    """Runs of words written solid, so that a name in the text gives its `name_key`."""
    found: list[str] = []
    for clause in _CLAUSE_END.split(text):
        negation = _NEGATION.search(clause)
        cut = negation.end() if negation else len(clause)
        found += _runs(stems(clause[:cut]), longest)
        found += [DENIED + run for run in _runs(stems(clause[cut:]), longest)]
    return found


def habits(text: str) -> list[str]:
    """Words and pairs of words as they were typed, with their case and punctuation."""
    typed = text.split()
    return [*typed, *map(" ".join, pairwise(["", *typed, ""]))]


def _runs(said: list[str], longest: int) -> list[str]:
    return [
        "".join(said[start : start + length])
        for length in range(1, longest + 1)
        for start in range(len(said) - length + 1)
    ]
