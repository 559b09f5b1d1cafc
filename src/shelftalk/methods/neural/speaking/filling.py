"""Telling a sound template from a broken one, and putting real titles into it."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from shelftalk.methods.neural.speaking.templates import WORD, Template

_STRAY_SIGNS = re.compile(r"[^\w\s.,!?'’:;-]|[.,!?:;-]{4}")
_TOUCHES_A_TITLE = ".,!?:;'’"


def is_sound(template: Template, words: Collection[str], most_slots: int) -> bool:
    """Made of words that the recorded system used, with no name, number, stray sign or stutter."""
    said = [[word.lower() for word in WORD.findall(piece)] for piece in template]
    return (
        len(template) - 1 <= most_slots
        and any(said)
        and all(word in words for piece in said for word in piece)
        and not any(one == other for piece in said for one, other in pairwise(piece))
        and not any(map(_STRAY_SIGNS.search, template))
        # Two titles with nothing between them would read as one.
        and all(piece.strip() for piece in template[1:-1])
    )


def filled(template: Template, titles: Sequence[str]) -> str:
    """The best titles fill the slots, and a last sentence names the others."""
    first, *rest = (" ".join(piece.split()) for piece in template)
    text = first[:1].upper() + first[1:]
    for title, piece in zip(titles, rest, strict=False):
        gap = "" if piece[:1] in _TOUCHES_A_TITLE else " "
        text = f"{text} {title}{gap}{piece}".strip()
    if others := titles[len(rest) :]:
        stop = "" if text[-1] in ".!?" else "."
        text = f"{text.rstrip(',:;')}{stop} Also: {'; '.join(others)}."
    return text
