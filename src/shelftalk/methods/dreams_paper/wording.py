"""Holds the model's wording to the names that it was given, and words a move without it."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from shelftalk.catalog.words import words
from shelftalk.dialogue import Action, Turn
from shelftalk.language.english import English
from shelftalk.language.wording.terms import item_name, item_names, sentence
from shelftalk.methods.dreams_paper.state import Move, State
from shelftalk.methods.dreams_paper.subject import Subject

_SET_OFF = re.compile(r"[\"“«*_`]+([^\"”»*_`\n]+)[\"”»*_`]|(?<!\w)['‘]([^'’\n]+)['’](?!\w)")
_CLAUSE_BREAK = re.compile(r"[,;:()\[\]\"“”—–]| - ")
_SENTENCE_BREAK = re.compile(r"[.!?…\n]")
_POSSESSIVE = re.compile(r"['’]s\b")
_FIRST_PERSON = re.compile(r"\bI(?:['’]\w+)?\b")

_english = cache(English)


def plain(subject: Subject, move: Move, row: int | None) -> str:
    if row is None:
        assert move.column is not None, "a move without an item is a question"
        return f"Which {subject.facets[move.column].label} would you like?"
    if move.action is Action.RECOMMEND:
        return f"How about {item_name(subject.catalog, row)}?"
    return sentence(subject.retrieval.text(row))


def lengthened(subject: Subject, turn: Turn, rows: Sequence[int]) -> Turn:
    """The turn, offering these items as well."""
    if not rows:
        return turn
    text = f"{turn.text} You might also like {item_names(subject.catalog, rows)}."
    return replace(turn, text=text, items=(*turn.items, *map(subject.catalog.ref, rows)))


def is_faithful(subject: Subject, text: str, state: State, rows: Sequence[int]) -> bool:
    """Whether the text has the title of each of these items, and no name that was not given."""
    titles, earlier = subject.catalog.titles, state.preferences.marked
    given = [
        subject.columns,
        *(titles[row] for row in subject.retrieval.index.rows_of(earlier)),
        *map(subject.item, rows),
    ]
    complete = bool(text) and all(titles[row] in text for row in rows)
    return complete and names_only(text, json.dumps(given, ensure_ascii=False))


def names_only(text: str, given: str) -> bool:
    """Whether all that looks like a name in the text, by capitals or quotes, is in `given`."""
    known = _spaced(given)
    set_off = [first or second for first, second in _SET_OFF.findall(text)]
    sentences = _SENTENCE_BREAK.split(_FIRST_PERSON.sub("we", text))
    capitalised = [name for part in sentences for name in _capitalised(part)]
    return all(_spaced(name) in known for name in (*set_off, *capitalised) if words(name))


def _capitalised(part: str) -> list[str]:
    """The runs of capitalised words in a sentence, but for a common word that opens it."""
    opening, *rest = part.split() or [""]
    if all(
        _english().count(word) >= English.COMMON for word in words(re.split("['’]", opening)[0])
    ):
        opening = ""
    clauses = _CLAUSE_BREAK.split(" ".join([opening, *rest]))
    marked = (" ".join(w if w != w.lower() else "|" for w in clause.split()) for clause in clauses)
    return "|".join(marked).split("|")


def _spaced(text: str) -> str:
    return f" {' '.join(words(_POSSESSIVE.sub('', text)))} "
