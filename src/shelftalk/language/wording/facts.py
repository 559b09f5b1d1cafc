"""True statements about items, each taken from the item's own row."""

import math
from collections.abc import Iterator, Sequence

from shelftalk.catalog import Facet, Measure, Role
from shelftalk.catalog.words import words
from shelftalk.language.lexicon import Lexicon
from shelftalk.language.meaning import Question
from shelftalk.language.wording.terms import (
    LEADS,
    SELF_EVIDENT,
    extreme,
    figure,
    item_name,
    item_names,
    joined,
    labelled_figure,
    phrase,
    sentence,
    shortened,
    value_name,
)
from shelftalk.preferences import Order, Preferences, Range, Topic, Value, Want, Wish, columns_of
from shelftalk.retrieval import Index

_HEADLINE = (Measure.PRICE, Measure.RATING, Measure.MINUTES)
_KEY_FACTS = 4
_BLURB, _DESCRIPTION = 150, 600


class Facts:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self._index, self._catalog, self.lexicon = index, index.catalog, lexicon

    def line(self, row: int, state: Preferences) -> str:
        """An item's entry in a list: its name, then the facts that matter most to this user."""
        facts = self._key_facts(row, state)
        name = item_name(self._catalog, row)
        return f"{name} - {'; '.join(facts)}" if facts else name

    def blurb(self, row: int, length: int = _BLURB) -> str:
        description = self._catalog.description
        return shortened(description.values[row], length) if description else ""

    def reasons(self, row: int, state: Preferences) -> tuple[str, ...]:
        """What ties an item to the user's wishes or, failing that, what stands out about it."""
        found = [fact for wish in state.wishes if (fact := self._meets(row, wish))]
        found += self._likenesses(row, state)
        return tuple(dict.fromkeys(found or self._key_facts(row, state)[:2]))

    def cell(self, row: int, column: str) -> str | None:
        catalog = self._catalog
        if facet := catalog.facets.get(column):
            return joined(facet.values_of(row)) or None
        if number := catalog.numbers.get(column):
            value = number.values[row]
            return None if math.isnan(value) else figure(number, value)
        return shortened(catalog.texts[column].values[row], _DESCRIPTION) or None

    def answer(self, rows: Sequence[int], question: Question) -> tuple[str, Sequence[int]]:
        """The text, and the items spoken of with the answer first."""
        if question.extreme and len(rows) > 1:
            return self._extreme(rows, question.extreme)
        if question.tests:
            return self._test(rows, question.tests)
        if len(rows) == 1:
            return self._about(rows[0], question.columns), rows
        lines = (f"- {self._about(row, question.columns)}" for row in rows)
        return "\n".join(lines), rows

    def _about(self, row: int, columns: Sequence[str]) -> str:
        if columns:
            return " ".join(self._statement(row, column) for column in columns)
        facts = "; ".join(self._key_facts(row, Preferences(), most=8))
        opening = f"{item_name(self._catalog, row)}{': ' if facts else ''}{facts}."
        return f"{opening} {self.blurb(row, _DESCRIPTION)}".strip()

    def _statement(self, row: int, column: str) -> str:
        catalog, name = self._catalog, item_name(self._catalog, row)
        label = self.label(column)
        if (cell := self.cell(row, column)) is None:
            return f"I don't have the {label} for {name}."
        if column in catalog.texts and catalog.texts[column].role is Role.TEXT:
            return f"{name}: {sentence(cell)}"
        if column in catalog.facets and catalog.facets[column].flag:
            return f"{name} is {value_name(catalog, Value(column, cell))}."
        verbs = {
            "director": "was directed by",
            "cast": "stars",
            "author": "is by",
            "brand": "is by",
            "price": "costs",
            "rating": "is rated",
        }
        if verb := verbs.get(self.lexicon.kind_of(column) or ""):
            return f"{name} {verb} {cell}."
        if catalog.number(Measure.YEAR) is catalog.numbers.get(column, column):
            return f"{catalog.titles[row]} is from {cell}."
        return f"{name} - {label}: {cell}."

    def label(self, column: str) -> str:
        catalog = self._catalog
        return (
            catalog.facets.get(column) or catalog.numbers.get(column) or catalog.texts[column]
        ).label

    def _extreme(self, rows: Sequence[int], order: Order) -> tuple[str, Sequence[int]]:
        catalog = self._catalog
        number = catalog.numbers[order.column]
        known = [row for row in rows if not math.isnan(number.values[row])]
        if not known:
            return f"I don't have the {number.label} for any of them.", rows
        best, *others = sorted(known, key=lambda row: number.values[row], reverse=order.descending)
        tied = [row for row in others if number.values[row] == number.values[best]]
        text = (
            f"{joined(catalog.titles[row] for row in (best, *tied))} {'are' if tied else 'is'} the "
        )
        text += f"{extreme(catalog, order)} ({labelled_figure(number, number.values[best])})"
        rest = [
            f"{catalog.titles[row]} ({figure(number, number.values[row])})"
            for row in others
            if row not in tied
        ]
        text += f", ahead of {joined(rest)}." if rest else "."
        if missing := [row for row in rows if row not in known]:
            text += f" I don't have the {number.label} for {item_names(catalog, missing)}."
        return text, [best, *others, *missing]

    def _test(self, rows: Sequence[int], tests: Sequence[Wish]) -> tuple[str, Sequence[int]]:
        passing = [row for row in rows if all(self._meets(row, test) for test in tests)]
        asked = joined(phrase(self._catalog, test) for test in tests)
        columns = list(dict.fromkeys(c for test in tests for c in sorted(columns_of(test))))
        if len(rows) > 1 and passing:
            only = "Yes, all of them:" if len(passing) == len(rows) else f"For {asked}, only"
            return f"{only} {item_names(self._catalog, passing)}.", passing
        evidence = " ".join(self._about(row, columns) for row in rows)
        if not columns and passing:
            return f"Yes, its entry mentions {asked}. {evidence}", rows
        if not columns:
            return (
                f"I don't have anything on {asked} there. {evidence * (len(rows) == 1)}".strip(),
                rows,
            )
        if all(self.cell(row, column) is None for row in rows for column in columns):
            return evidence, rows
        verdict = "Yes." if passing else "Not by its entry." if len(rows) == 1 else "None of them."
        return f"{verdict} {evidence}", rows

    def _meets(self, row: int, wish: Wish) -> str | None:
        """The fact by which an item meets a positive wish, if it does."""
        catalog = self._catalog
        match wish:
            case Want(options):
                for column in sorted(wish.columns & catalog.facets.keys()):
                    facet = catalog.facets[column]
                    names = {option.name for option in options if option.column == column}
                    if held := [name for name in facet.values_of(row) if name in names]:
                        return self._facet_fact(facet, held)
            case Range(column) | Order(column) if column in catalog.numbers:
                number = catalog.numbers[column]
                if self._index.meeting(wish)[row] and not math.isnan(number.values[row]):
                    fact = labelled_figure(number, number.values[row])
                    return f"from {fact}" if number.measure is Measure.YEAR else fact
            case Topic(text):
                terms = [word for word in words(text) if word not in self.lexicon.chatter]
                if found := [term for term in terms if row in self._index.mentioning(term)]:
                    return f"""mentions {joined(f'"{term}"' for term in found)}"""
        return None

    def _likenesses(self, row: int, state: Preferences) -> Iterator[str]:
        catalog = self._catalog
        for liked in self._index.rows_of(state.liked)[-2:]:
            shared = [
                name
                for facet in catalog.facets.values()
                if facet.people or self.lexicon.kind_of(facet.name) in (*SELF_EVIDENT, "brand")
                for name in facet.values_of(row)
                if name in facet.values_of(liked)
            ]
            if shared and liked != row:
                names = joined(list(dict.fromkeys(shared))[:4])
                yield f"shares {names} with {catalog.titles[liked]}"

    def _key_facts(self, row: int, state: Preferences, most: int = _KEY_FACTS) -> list[str]:
        catalog = self._catalog
        wanted = {option.name for want in state.of(Want) for option in want.options}
        discussed = {column for wish in state.wishes for column in columns_of(wish)}
        facts: list[tuple[bool, str]] = []
        for number in catalog.numbers.values():
            headline = number.measure in _HEADLINE and number is catalog.number(number.measure)
            quiet = number.measure in (Measure.YEAR, Measure.POPULARITY)
            shown = headline or (not quiet and (number.name in discussed or most > _KEY_FACTS))
            if shown and not math.isnan(number.values[row]):
                facts.append((True, labelled_figure(number, number.values[row])))
        described = []
        for facet in catalog.facets.values():
            names = sorted(facet.values_of(row), key=lambda name: name not in wanted)
            minor = self.lexicon.kind_of(facet.name) == "language" and most == _KEY_FACTS
            if names and (facet.name in discussed or not minor):
                fact = self._facet_fact(facet, names[: 2 if facet.people else 4])
                described.append((facet.name in discussed, fact))
        room = most - sum(vital for vital, _ in described)
        optional = [fact for vital, fact in described if not vital][: max(room, 0)]
        return [fact for vital, fact in (*described, *facts) if vital or fact in optional]

    def _facet_fact(self, facet: Facet, names: Sequence[str]) -> str:
        kind = self.lexicon.kind_of(facet.name) or ""
        if facet.flag:
            return value_name(self._catalog, Value(facet.name, names[0]))
        if kind in LEADS:
            return f"{LEADS[kind]} {joined(names)}"
        return ", ".join(names) if kind in SELF_EVIDENT else f"{facet.label}: {', '.join(names)}"
