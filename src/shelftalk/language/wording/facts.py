"""True statements about items, each taken from the item's own row."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from shelftalk.catalog import Facet, Measure, Role
from shelftalk.catalog.variants import Offer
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
    phrases,
    sentence,
    shortened,
    spanning,
    value_name,
)
from shelftalk.preferences import (
    Order,
    Preferences,
    Range,
    Topic,
    Value,
    Want,
    Wish,
    columns_of,
    plain,
)
from shelftalk.retrieval import Index
from shelftalk.retrieval.filtering import within

_HEADLINE = (Measure.PRICE, Measure.RATING, Measure.MINUTES)
_KEY_FACTS = 4
_VALUES_SHOWN, _CHOICES_SHOWN = 4, 7
_BLURB, _DESCRIPTION = 150, 600


def _first_few(facet: Facet, names: Sequence[str], choice: bool) -> Sequence[str]:
    if not choice:
        return names[: 2 if facet.people else _VALUES_SHOWN]
    # A shopper would take a list of sizes that was cut short for the whole of it.
    left_out = len(names) - _CHOICES_SHOWN
    return [*names[:_CHOICES_SHOWN], f"{left_out} more"] if left_out > 1 else names


class Facts:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self._index, self._catalog, self.lexicon = index, index.catalog, lexicon

    def line(self, row: int, state: Preferences) -> str:
        """An item's entry in a list: its name, then the facts that matter most to this user."""
        facts = self._key_facts(self._offer(row, state.wishes), state)
        name = item_name(self._catalog, row)
        return f"{name} - {'; '.join(facts)}" if facts else name

    def blurb(self, row: int, length: int = _BLURB) -> str:
        description = self._catalog.description
        return shortened(description.values[row], length) if description else ""

    def reasons(self, row: int, state: Preferences) -> tuple[str, ...]:
        """What ties an item to the user's wishes or, failing that, what stands out about it."""
        offer = self._offer(row, state.wishes)
        found = [fact for wish in state.wishes if (fact := self._meets(offer, wish))]
        found += self._likenesses(offer, state)
        return tuple(dict.fromkeys(found or self._key_facts(offer, state)[:2]))

    def answer(
        self, rows: Sequence[int], question: Question, state: Preferences
    ) -> tuple[str, Sequence[int]]:
        """The text, and the items spoken of with the answer first."""
        if question.extreme and len(rows) > 1:
            return self._extreme(rows, question.extreme, state.wishes)
        if question.tests:
            return self._test(rows, question.tests, state.wishes)
        if len(rows) == 1:
            return self._about(rows[0], question.columns, state.wishes), rows
        lines = (f"- {self._about(row, question.columns, state.wishes)}" for row in rows)
        return "\n".join(lines), rows

    def _offer(self, row: int, wishes: Sequence[Wish] = ()) -> Offer:
        return self._index.filter.offer(row, wishes)

    def _cell(self, offer: Offer, column: str) -> str | None:
        if number := self._catalog.numbers.get(column):
            span = offer.spans[column]
            return spanning(number, span, labelled=False) if span else None
        if column in offer.values:
            return joined(offer.values[column]) or None
        return shortened(offer.texts[column], _DESCRIPTION) or None

    def _about(self, row: int, columns: Sequence[str], wishes: Sequence[Wish]) -> str:
        if columns:
            return " ".join(self._qualified(row, column, wishes) for column in columns)
        facts = "; ".join(self._key_facts(self._offer(row, wishes), Preferences(), most=8))
        opening = f"{item_name(self._catalog, row)}{': ' if facts else ''}{facts}."
        return f"{opening} {self.blurb(row, _DESCRIPTION)}".strip()

    def _qualified(self, row: int, column: str, wishes: Sequence[Wish]) -> str:
        """A fact about all of an item's variants and, if it differs, about those that fit."""
        whole, filters = self._offer(row), self._index.filter
        statement = self._statement(whole, column)
        others = [
            wish
            for wish in wishes
            if filters.tells_variants_apart(wish) and column not in columns_of(wish)
        ]
        if not others or not filters.matching(others)[row]:
            return statement
        fitting = self._cell(self._offer(row, others), column)
        if fitting in (None, self._cell(whole, column)):
            return statement
        return f"{statement} For {joined(phrases(self._catalog, others))}: {fitting}."

    def _statement(self, offer: Offer, column: str) -> str:
        catalog, name = self._catalog, item_name(self._catalog, offer.row)
        label = self.label(column)
        if (cell := self._cell(offer, column)) is None:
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
            "colour": "comes in",
            "size": "comes in",
            "rating": "is rated",
        }
        if verb := verbs.get(self.lexicon.kind_of(column) or ""):
            return f"{name} {verb} {cell}."
        if catalog.number(Measure.YEAR) is catalog.numbers.get(column, column):
            return f"{catalog.titles[offer.row]} is from {cell}."
        return f"{name} - {label}: {cell}."

    def label(self, column: str) -> str:
        catalog = self._catalog
        return (
            catalog.facets.get(column) or catalog.numbers.get(column) or catalog.texts[column]
        ).label

    def _extreme(
        self, rows: Sequence[int], order: Order, wishes: Sequence[Wish]
    ) -> tuple[str, Sequence[int]]:
        catalog = self._catalog
        number = catalog.numbers[order.column]
        values = self._index.filter.figures(order.column, wishes, highest=order.descending)
        known = [row for row in rows if not math.isnan(values[row])]
        if not known:
            return f"I don't have the {number.label} for any of them.", rows
        best, *others = sorted(known, key=lambda row: values[row], reverse=order.descending)
        tied = [row for row in others if values[row] == values[best]]
        text = (
            f"{joined(catalog.titles[row] for row in (best, *tied))} {'are' if tied else 'is'} the "
        )
        text += f"{extreme(catalog, order)} ({labelled_figure(number, values[best])})"
        rest = [
            f"{catalog.titles[row]} ({figure(number, values[row])})"
            for row in others
            if row not in tied
        ]
        text += f", ahead of {joined(rest)}." if rest else "."
        if missing := [row for row in rows if row not in known]:
            text += f" I don't have the {number.label} for {item_names(catalog, missing)}."
        return text, [best, *others, *missing]

    def _test(
        self, rows: Sequence[int], tests: Sequence[Wish], wishes: Sequence[Wish]
    ) -> tuple[str, Sequence[int]]:
        passing = [
            row for row in rows if all(self._meets(self._offer(row, tests), t) for t in tests)
        ]
        asked = joined(phrase(self._catalog, test) for test in tests)
        columns = list(dict.fromkeys(c for test in tests for c in sorted(columns_of(test))))
        if len(rows) > 1 and passing:
            only = "Yes, all of them:" if len(passing) == len(rows) else f"For {asked}, only"
            return f"{only} {item_names(self._catalog, passing)}.", passing
        known = [*(wish for wish in wishes if columns_of(wish).isdisjoint(columns)), *tests]
        evidence = " ".join(self._about(row, columns, known) for row in rows)
        if not columns and passing:
            return f"Yes, its entry mentions {asked}. {evidence}", rows
        if not columns:
            return (
                f"I don't have anything on {asked} there. {evidence * (len(rows) == 1)}".strip(),
                rows,
            )
        if all(self._cell(self._offer(row), column) is None for row in rows for column in columns):
            return evidence, rows
        verdict = "Yes." if passing else "Not by its entry." if len(rows) == 1 else "None of them."
        return f"{verdict} {evidence}", rows

    def _meets(self, offer: Offer, wish: Wish) -> str | None:
        """The fact by which an item meets a positive wish, if it does."""
        catalog, row = self._catalog, offer.row
        match wish := plain(wish):
            case Want(options):
                for column in sorted(wish.columns & catalog.facets.keys()):
                    facet = catalog.facets[column]
                    names = {option.name for option in options if option.column == column}
                    if held := [name for name in offer.values[column] if name in names]:
                        return self._facet_fact(facet, held)
            case Range(column) | Order(column) if column in catalog.numbers:
                number = catalog.numbers[column]
                if (span := offer.spans[column]) and self._allows(wish, span):
                    fact = spanning(number, span)
                    return f"from {fact}" if number.measure is Measure.YEAR else fact
            case Topic(text):
                terms = [word for word in words(text) if word not in self.lexicon.chatter]
                if found := [term for term in terms if row in self._index.mentioning(term)]:
                    return f"""mentions {joined(f'"{term}"' for term in found)}"""
        return None

    @staticmethod
    def _allows(wish: Range | Order, span: tuple[float, float]) -> bool:
        return isinstance(wish, Order) or bool(within(np.array(span), wish).all())

    def _likenesses(self, offer: Offer, state: Preferences) -> Iterator[str]:
        catalog = self._catalog
        for liked in self._index.rows_of(state.liked)[-2:]:
            shared = [
                name
                for facet in catalog.facets.values()
                if facet.people or self.lexicon.kind_of(facet.name) in (*SELF_EVIDENT, "brand")
                for name in offer.values[facet.name]
                if name in facet.values_of(liked)
            ]
            if shared and liked != offer.row:
                names = joined(list(dict.fromkeys(shared))[:4])
                yield f"shares {names} with {catalog.titles[liked]}"

    def _key_facts(self, offer: Offer, state: Preferences, most: int = _KEY_FACTS) -> list[str]:
        catalog = self._catalog
        wanted = {option.name for want in state.of(Want) for option in want.options}
        discussed = {column for wish in state.wishes for column in columns_of(wish)}
        facts: list[tuple[bool, str]] = []
        for number in catalog.numbers.values():
            headline = number.measure in _HEADLINE and number is catalog.number(number.measure)
            quiet = number.measure in (Measure.YEAR, Measure.POPULARITY)
            shown = headline or (not quiet and (number.name in discussed or most > _KEY_FACTS))
            if shown and (span := offer.spans[number.name]):
                facts.append((True, spanning(number, span)))
        described = []
        for facet in catalog.facets.values():
            names = sorted(offer.values[facet.name], key=lambda name: name not in wanted)
            minor = self.lexicon.kind_of(facet.name) == "language" and most == _KEY_FACTS
            if names and (facet.name in discussed or not minor):
                choice = bool(catalog.variants and catalog.variants.differ_in(facet.name))
                fact = self._facet_fact(facet, _first_few(facet, names, choice))
                described.append((choice or facet.name in discussed, fact))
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
