"""Cutting a message into words and punctuation marks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shelftalk.catalog.words import fold, name_key, spelled

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+(?:['’`´][^\W_]+)*|(\S)\1*")
_LONGEST_WORD = 40
_APOSTROPHES = str.maketrans("", "", "'’`´")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    word: str
    """Folded, and without apostrophes."""
    key: str
    """The name key. Empty for punctuation."""

    @property
    def ends_sentence(self) -> bool:
        return self.text[0] in ".!?;"


def tokenize(text: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        typed, (start, end) = found[0][:_LONGEST_WORD], found.span()
        word, key = fold(typed.translate(_APOSTROPHES)) or typed, name_key(typed)
        if typed[0] in "+#" and start and spelled(text[start - 1 : end + 1])[1] == " ":
            key = name_key(f"x{typed}")[1:]
        tokens.append(Token(typed, start, end, word, key))
    return tokens


def key_of(tokens: Sequence[Token]) -> str:
    return "".join(token.key for token in tokens)


def text_of(tokens: Sequence[Token]) -> str:
    """The tokens as typed, with one space wherever there was a gap."""
    ends = [tokens[0].start, *(token.end for token in tokens)]
    return "".join(" " * (t.start > end) + t.text for t, end in zip(tokens, ends, strict=False))
