"""Checking a model's note against the catalogue, and against the words that it quotes."""

import math
import re

from shelftalk.catalog import Facet, Measure, Number
from shelftalk.catalog.words import name_key
from shelftalk.language.context import Context
from shelftalk.language.llm.form import Note
from shelftalk.language.llm.utterance import is_latin, names
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.title_lists import parse_title
from shelftalk.language.title_matching import TitleMatcher
from shelftalk.preferences import Value

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_SCALES = (1, 60, 1_000, 10_000, 1_000_000)
"""What a unit or a word after a figure may multiply it by: "2 hours", "5k", "3万"."""


def values(note: Note, knowledge: Knowledge) -> tuple[Value, ...]:
    """The catalogue's values that a note names. People are never guessed from a description."""
    facet = knowledge.catalog.facets.get(note.column)
    if facet is None:
        return ()
    written = (name for name in note.value.split("|") if not facet.people or is_said(note, name))
    codes = (_code(facet, name.strip(), knowledge) for name in written)
    found = (Value(facet.name, facet.values[code]) for code in codes if code is not None)
    return tuple(dict.fromkeys(found))


def is_said(note: Note, name: str) -> bool:
    """A name in another script cannot be compared, so there the model's spelling is taken."""
    return names(note.said, name) or not is_latin(note.said)


def bound(note: Note, number: Number, translated: bool) -> float | None:
    """The note's figure, if the quote's figures lead to it. Foreign number words are trusted."""
    try:
        figure = float(note.value)
    except ValueError:
        return None
    said = [reading for text in _FIGURE.findall(note.said) for reading in _readings(text)]
    grounded = any(_leads_to(one, figure, number) for one in said) if said else translated
    return figure if grounded and math.isfinite(figure) else None


def rows(note: Note, context: Context, matcher: TitleMatcher, translated: bool) -> list[int]:
    """The items meant: by place in the last list, "all" of it, "it", or by title."""
    value = note.value.strip()
    places = {str(at): [row] for at, row in enumerate(context.listed, 1) if row >= 0}
    pointed = {**places, "all": list(context.present), "it": list(context.focus)}
    if value.lower() in pointed:
        return pointed[value.lower()]
    row = matcher.match(parse_title(value))
    named = translated or names(note.said, value) or row in context.listed
    return [row] if row is not None and named else []


def _code(facet: Facet, name: str, knowledge: Knowledge) -> int | None:
    if (code := facet.code(name)) is not None:
        return code
    near = knowledge.names.values(name_key(name))
    return next((match.code for match in near if match.column == facet.name), None)


def _readings(text: str) -> list[float]:
    """A comma marks decimals in some languages and thousands in others."""
    forms = (text.replace(",", ""), text.replace(".", "").replace(",", "."))
    return [float(form) for form in forms if form.count(".") <= 1]


def _leads_to(said: float, figure: float, number: Number) -> bool:
    if number.measure is Measure.YEAR:
        # "The 90s" gives 1990 and 1999, and "before 2000" gives 1999.
        start = figure - figure % 10
        return abs(figure - said) <= 1 or said in (start, start % 100)
    return any(math.isclose(said * scale, figure, rel_tol=0.01) for scale in _SCALES)
