"""New messages from old ones: other values, typos, lost capitals, and more sentences."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from shelftalk.catalog.words import name_key
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from training.labels import SITUATIONS, Example, Mark, Schema

_ANSWERS = {Act.YES, Act.NO, Act.INDIFFERENT, Act.WITHDRAW}
_FREE_STANDING = {Act.WISH, Act.GREET, Act.HELP, Act.OFFTOPIC, Act.FOREIGN, Act.OPTIONS}
_JOINTS = (". ", ". ", ", ", ", ", ", and ", ", but ", ", though ", " - ", " ")
_BOUNDS = (
    {
        "<": ("under", "below", "less than"),
        "<=": ("up to", "at most", "no more than", "not over", "a maximum of"),
        ">": ("over", "above", "more than"),
        ">=": ("at least", "no less than", "not under", "upwards of", "a minimum of"),
        "~": ("around", "roughly"),
    },
    {
        "<": ("before", "earlier than", "prior to"),
        "<=": ("up to", "no later than", "until"),
        ">": ("after", "later than"),
        ">=": ("since", "no earlier than"),
        "~": ("around",),
    },
)
"""Words before an amount and before a year. People write few floors, so these are swapped."""
_KEYS = "qwertyuiop asdfghjkl zxcvbnm"


class Variation:
    def __init__(self, examples: Sequence[Example], rng: random.Random) -> None:
        self._rng = rng
        self._needs: dict[Schema | None, list[str]] = defaultdict(list)
        self._wishes: dict[Schema | None, list[Example]] = defaultdict(list)
        self._fillers = [e for e in examples if e.style == "bookings" and len(e.text) < 60][:300]
        for one in examples:
            needs = (m for m in one.marks if m.kind is Kind.TERM and m.linked and not m.column)
            self._needs[one.schema] += [one.text[m.start : m.end] for m in needs]
            if one.acts == {Act.WISH} and one.marks and len(one.text) < 80:
                self._wishes[one.schema].append(one)
            if one.schema and not one.marks and one.acts in ({Act.ASIDE}, {Act.GREET}):
                self._fillers += [one] * (len(one.text) < 90)

    def of(self, one: Example) -> Example:
        chance = self._rng.random
        one = self._in_other_situation(one)
        if one.schema and Act.WISH in one.acts and len(one.text) < 120:
            if chance() < 0.06:
                one = self._joined(one, self._rng.choice(self._fillers))
            elif chance() < 0.2 and self._wishes[one.schema]:
                other = self._rng.choice(self._wishes[one.schema])
                one = self._joined(one, other) if _are_unrelated(one, other) else one
        for at in range(len(one.marks)):
            one = self._with_other_bound(self._with_other_value(one, at), at)
        if chance() < 0.15:
            one = self._with_typo(one)
        if chance() < 0.2:
            for mark in reversed(list(re.finditer(r"[.,!?'](?!\d)", one.text))):
                one = _edited(one, *mark.span(), "")
        elif chance() < 0.15 and one.text[-1:].isalnum():
            one = replace(one, text=one.text + ".")
        case = self._rng.choices([str, str.lower, _sentence_case, str.upper], [60, 27, 12, 1])[0]
        return replace(one, text=text) if len(text := case(one.text)) == len(one.text) else one

    def _in_other_situation(self, one: Example) -> Example:
        """Most lists end with a question, and a request can follow any reply."""
        rng, situation = self._rng, one.situation
        placed = one.asked or any(m.kind is Kind.PLACE for m in one.marks)
        loose = one.acts <= _FREE_STANDING and not placed and len(one.text) > 15
        if not situation or (loose and rng.random() < 0.3):
            situation = rng.choice(("start", "list", *SITUATIONS))
        elif situation in ("list", "answer") and not one.asked and rng.random() < 0.15:
            situation = "answer" if situation == "list" else "list"
        asked = one.asked
        questions = situation in ("list", "ask") and one.acts.isdisjoint(_ANSWERS)
        if one.schema and questions and not asked and rng.random() < 0.4:
            columns = [name for name, c in one.schema.columns.items() if c.group != "texts"]
            asked = rng.choice(columns or [None])
        return replace(one, situation=situation, asked=asked)

    def _joined(self, one: Example, other: Example) -> Example:
        first, second = self._rng.sample([one, other], 2)
        opening = first.text + (self._rng.choice(_JOINTS) if first.text[-1].isalnum() else " ")
        moved = (
            replace(m, start=m.start + len(opening), end=m.end + len(opening)) for m in second.marks
        )
        acts = one.acts | other.acts - {Act.ASIDE}
        return replace(one, acts=acts, text=opening + second.text, marks=(*first.marks, *moved))

    def _with_other_value(self, one: Example, at: int) -> Example:
        rng, mark, schema = self._rng, one.marks[at], one.schema
        said = one.text[mark.start : mark.end]
        if schema is None or rng.random() < 0.55:
            return one
        if mark.kind is Kind.TITLE:
            return _edited(one, mark.start, mark.end, rng.choice(schema.titles))
        if mark.kind is Kind.TERM and not mark.column and rng.random() < 0.3:
            return _edited(one, mark.start, mark.end, rng.choice(self._needs[schema] or [said]))
        column = schema.columns.get(mark.column or "")
        if column is None or column.group != "facets" or len(mark.values) != 1:
            return one
        (old,), new = mark.values, rng.choice(column.values)
        twins = sum(other.values in ((old,), (new,)) for other in one.marks) > 1
        if (
            twins
            or mark.role is Role.NONE
            or not (column.people or name_key(said) == name_key(old))
        ):
            return one
        text = (
            new.split()[-1] if column.people and (" " not in said or rng.random() < 0.15) else new
        )
        if said.endswith("s") != old.endswith("s") and not column.people:
            text = text.removesuffix("s") + "s" * said.endswith("s")
        marks = (*one.marks[:at], replace(mark, values=(new,)), *one.marks[at + 1 :])
        return _edited(replace(one, marks=marks), mark.start, mark.end, text or new)

    def _with_other_bound(self, one: Example, at: int) -> Example:
        mark = one.marks[at]
        if mark.kind is not Kind.NUMBER or mark.role is Role.AVOID or self._rng.random() < 0.5:
            return one
        bounds = _BOUNDS["year" in (mark.column or "")]
        before = one.text[: mark.start].lower()
        said = (w for w in bounds.get(mark.relation or "", ()) if f" {before}".endswith(f" {w} "))
        if (old := next(said, None)) is None:
            return one
        relation = self._rng.choice(list(bounds))
        marks = (*one.marks[:at], replace(mark, relation=Relation(relation)), *one.marks[at + 1 :])
        start = mark.start - len(old) - 1
        return _edited(
            replace(one, marks=marks), start, mark.start - 1, self._rng.choice(bounds[relation])
        )

    def _with_typo(self, one: Example) -> Example:
        rng, found = self._rng, list(re.finditer(r"[a-zA-Z]{4,}", one.text))
        if not found:
            return one
        word = rng.choice(found)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        pair = one.text[at : at + 2]
        neighbour = _KEYS[_KEYS.index(pair[0].lower()) - 1].strip()
        slip = rng.choice((pair[::-1], pair[1], pair[0] + pair, neighbour + pair[1]))
        return _edited(one, at, at + 2, slip)


def _are_unrelated(one: Example, other: Example) -> bool:
    """Whether each message means beside the other what it meant alone."""

    def subjects(marks: Sequence[Mark]) -> set[object]:
        return {(m.column, m.values if m.role is Role.AVOID else ()) for m in marks} | {
            value for m in marks for value in m.values
        }

    return subjects(one.marks).isdisjoint(subjects(other.marks))


def _edited(one: Example, start: int, end: int, text: str) -> Example:
    def moved(mark: Mark) -> Mark:
        shift = len(text) - (end - start)
        if mark.end <= start:
            return mark
        return replace(mark, start=mark.start + shift * (mark.start >= end), end=mark.end + shift)

    whole = one.text[:start] + text + one.text[end:]
    return replace(one, text=whole, marks=tuple(map(moved, one.marks)))


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
