"""What column and file names suggest. The word lists are in `data/hints.toml`."""

import re
from dataclasses import dataclass
from functools import cache

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Hints:
    fillers: frozenset[str]


@cache
def load_hints() -> Hints:
    return Hints(
        frozenset(
            [
                "a",
                "an",
                "the",
                "of",
                "and",
                "or",
                "in",
                "on",
                "to",
                "for",
                "with",
                "at",
                "by",
                "from",
                "is",
                "it",
                "i",
                "you",
                "me",
                "my",
                "we",
                "your",
                "no",
                "not",
                "this",
                "that",
                "what",
                "how",
                "do",
            ]
        )
    )
