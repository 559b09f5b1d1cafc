"""Answers about items. Each is a cell of the item's row, or quotes the row word for word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from shelftalk.catalog import Measure, Role
from shelftalk.catalog.variants import Offer
from shelftalk.catalog.words import words
from shelftalk.language import evidence
from shelftalk.language.evidence import Finding, Passage
from shelftalk.language.lexicon import facts_in, names_one
from shelftalk.language.meaning import Question
from shelftalk.language.wording.facts import Facts
from shelftalk.language.wording.terms import (
    extreme,
    figure,
    item_name,
    item_names,
    joined,
    labelled_figure,
    phrases,
    sentence,
    shortened,
    spanning,
    value_name,
)
from shelftalk.preferences import Audience, AvoidText, Order, Range, Value, Want, Wish, columns_of
from shelftalk.retrieval.suitability import shows

Table = tuple[tuple[str, ...], ...]

_DESCRIPTION, _GIST, _CELL = 320, 130, 600
_MOST_JUDGED, _MOST_DIFFERENCES = 5, 4
_VERDICTS = {True: "Yes.", False: "No.", None: ""}
_VERBS = {
    "director": "was directed by",
    "cast": "stars",
    "author": "is by",
    "brand": "is by",
    "price": "costs",
    "colour": "comes in",
    "size": "comes in",
    "rating": "is rated",
}


@dataclass(frozen=True)
class Answer:
    text: str
    rows: Sequence[int]
    """The items spoken of, the answer first."""
    verdict: bool | None = None
    found: bool = True
    """False if the rows have nothing on the matter."""
    table: Table = ()


class Answers:
    def __init__(self, facts: Facts, wishes: Sequence[Wish]) -> None:
        self._facts, self._wishes = facts, wishes
        self._index, self._catalog = facts.index, facts.index.catalog

    def answer(self, rows: Sequence[int], question: Question) -> Answer:
        if question.extreme and len(rows) > 1:
            return self._extreme(rows, question.extreme)
        each = [
            self._one(row, question) for row in rows[: None if question.exact else _MOST_JUDGED]
        ]
        if " or it" in question.text:
            # "Which is warmer, this or that?" is no question of yes or no.
            each = [replace(one, verdict=None) for one in each]
        if len(each) == 1:
            return replace(each[0], text=f"{_VERDICTS[each[0].verdict]} {each[0].text}".strip())
        if not any(one.found for one in each):
            return Answer("Their listings don't say.", rows, found=False)
        each.sort(key=lambda one: (one.verdict is not True, not one.found))
        passing = [one.rows[0] for one in each if one.verdict]
        if len(passing) == len(rows):
            opening = "Yes, all of them."
        elif passing:
            opening = f"{item_names(self._catalog, passing)}, yes."
        else:
            opening = "No, none of them." * all(one.verdict is False for one in each)
        lines = [opening, *(f"- {one.text}" for one in each)]
        return Answer("\n".join(filter(None, lines)), [one.rows[0] for one in each])

    def comparison(self, rows: Sequence[int]) -> Answer:
        """The columns in which the items differ, numbers first."""
        catalog, offers = self._catalog, [self._offer(row, self._wishes) for row in rows]
        numbers = (n for n in catalog.numbers.values() if n.measure is not Measure.POPULARITY)
        columns = [
            *(n.name for n in sorted(numbers, key=lambda n: n.measure is not Measure.PRICE)),
            *(name for name, facet in catalog.facets.items() if not facet.loose),
        ]
        cells = {name: [self._cell(offer, name) or "" for offer in offers] for name in columns}
        differing = [name for name in columns if len(set(cells[name])) > 1]
        table = [(self._facts.label(name), *cells[name]) for name in differing]
        said = table[:_MOST_DIFFERENCES]
        lines = [
            [f"{label}: {shortened(own[at], _GIST)}" for label, *own in said if own[at]]
            for at in range(len(rows))
        ]
        gists = [self._gist(offer, offers) for offer in offers]
        if len(set(gists)) > 1:
            table.append(("description", *gists))
            if len(said) * len(rows) < 2 * _MOST_DIFFERENCES:
                lines = [[*own, gist] for own, gist in zip(lines, gists, strict=True)]
        if not table:
            return Answer(f"The listings of {item_names(catalog, rows)} show no difference.", rows)
        entries = (
            f"- {item_name(catalog, row)} - {'; '.join(filter(None, own))}".removesuffix(" - ")
            for row, own in zip(rows, lines, strict=True)
        )
        return Answer("\n".join(entries), rows, table=tuple(table))

    def _gist(self, offer: Offer, offers: Sequence[Offer]) -> str:
        """What only this item's text says: its most factual clauses, or else its first."""
        prose = [name for name, text in self._catalog.texts.items() if text.is_prose]
        prose.sort(key=lambda name: sum(len(one.texts[name]) for one in offers))
        others = " ".join(one.texts[name] for one in offers if one is not offer for name in prose)
        sentences = (one for name in prose for one in evidence.sentences(offer.texts[name]))
        own = [one for one in sentences if " " in one and one not in others]
        factual = sorted(filter(facts_in, own), key=lambda one: -facts_in(one))[:2]
        quoted = (one for one in own if one in (factual or own[:1]))
        return " ".join(f'"{shortened(one, _GIST)}"' for one in quoted)

    def _one(self, row: int, question: Question) -> Answer:
        name, whole = item_name(self._catalog, row), self._offer(row)
        if not (question.text or question.columns or question.tests):
            return Answer(self._facts.summary(row, self._wishes, _DESCRIPTION), [row])
        filled = [column for column in question.columns if self._cell(whole, column)]
        stated = " ".join(self._qualified(row, column) for column in question.columns)
        tested = self._tested(row, question.tests) if question.exact else None
        if tested:
            return replace(tested, text=f"{tested.text} {stated}".strip())
        if not question.text or (question.exact and filled and not question.tests):
            return Answer(
                stated or f"The listing for {name} doesn't say.", [row], found=bool(filled)
            )
        passages = evidence.passages_of(self._catalog, whole, cells=not question.in_prose)
        if question.in_prose and not self._catalog.lists_products:
            # A plot says nothing of awards or streaming, unless in so many words.
            asked = evidence.content_stems(question.text)
            passages = [one for one in passages if asked & evidence.content_stems(one.text)]
        finding = self._claimed(row, question.tests, passages) or evidence.find(
            question.text, passages
        )
        finding = self._named(question, passages, finding)
        if filled and finding.verdict is None and not any(not q.label for q in finding.quotes):
            return Answer(stated, [row])
        if not finding.quotes:
            return Answer(f"The listing for {name} doesn't say.", [row], found=False)
        quotes = joined(f'"{q.text}"' + f" ({q.label})" * bool(q.label) for q in finding.quotes)
        return Answer(f"The listing for {name} says: {quotes}", [row], finding.verdict)

    def _tested(self, row: int, tests: Sequence[Wish]) -> Answer | None:
        """The verdict of the cells, if they give one. A loose facet's silence is no denial."""
        if not tests or not all(isinstance(test, Want | Range) for test in tests):
            return None
        columns = list(dict.fromkeys(c for test in tests for c in sorted(columns_of(test))))
        offer, facets = self._offer(row, tests), self._catalog.facets
        passes = all(self._facts.meets(offer, test) for test in tests)
        held = [column for column in columns if self._cell(self._offer(row), column)]
        if not held or any(c in facets and facets[c].loose for c in columns):
            return None
        kinds = (
            self._facts.lexicon.kind_of(c) for c in columns if c in facets and facets[c].multivalued
        )
        if not passes and self._catalog.lists_products and set(kinds) - {"colour", "size"}:
            return None
        known = [*(w for w in self._wishes if columns_of(w).isdisjoint(columns)), *tests]
        facts = " ".join(self._qualified(row, column, known) for column in held)
        return Answer(facts, [row], passes)

    def _named(self, question: Question, passages: list[Passage], finding: Finding) -> Finding:
        """To a question of material or colour, a sentence that names one is worth quoting."""
        said = words(question.text)
        nouns = {n.meaning.label for n in self._facts.lexicon.nouns.find(said).within(0, len(said))}
        for label in ("material", "colour") if finding.verdict is None else ():
            if label in nouns or (not finding.quotes and names_one(question.text, label)):
                quotes = [one for one in passages if not one.label and names_one(one.text, label)]
                if quotes:
                    return Finding(None, (max(quotes, key=lambda one: "%" in one.text),))
        return finding

    def _claimed(self, row: int, tests: Sequence[Wish], passages: list[Passage]) -> Finding | None:
        """A question of allergens or of age gets the verdict that the filter gives."""
        for test in (test for test in tests if isinstance(test, AvoidText | Audience)):
            unfit, confirmed = (bool(mask[row]) for mask in self._index.claims.of(test))
            quotes = tuple(
                p for p in passages if (unfit or confirmed) and shows(p.text, test, unfit)
            )
            if quotes and (unfit or len(tests) == 1):
                return Finding(not unfit, quotes[:1])
        # A plot is too little to vouch for a child's age by.
        aged = any(isinstance(test, Audience) for test in tests)
        return Finding() if aged and not self._catalog.lists_products else None

    def _offer(self, row: int, wishes: Sequence[Wish] = ()) -> Offer:
        return self._index.filter.offer(row, wishes)

    def _cell(self, offer: Offer, column: str) -> str | None:
        if number := self._catalog.numbers.get(column):
            span = offer.spans[column]
            return spanning(number, span, labelled=False) if span else None
        if column in offer.values:
            return joined(offer.values[column]) or None
        return shortened(offer.texts[column], _CELL) or None

    def _qualified(self, row: int, column: str, wishes: Sequence[Wish] | None = None) -> str:
        """A fact about all of an item's variants and, if it differs, about those that fit."""
        whole, filters = self._offer(row), self._index.filter
        statement = self._statement(whole, column)
        others = [
            wish
            for wish in (self._wishes if wishes is None else wishes)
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
        label = self._facts.label(column)
        if (cell := self._cell(offer, column)) is None:
            return f"I don't have the {label} for {name}."
        if column in catalog.texts and catalog.texts[column].role is Role.TEXT:
            return f"{name}: {sentence(cell)}"
        if column in catalog.facets and catalog.facets[column].flag:
            return f"{name} is {value_name(catalog, Value(column, cell))}."
        if verb := _VERBS.get(self._facts.lexicon.kind_of(column) or ""):
            return f"{name} {verb} {cell}."
        if catalog.number(Measure.YEAR) is catalog.numbers.get(column, column):
            return f"{catalog.titles[offer.row]} is from {cell}."
        return f"{name} - {label}: {cell}."

    def _extreme(self, rows: Sequence[int], order: Order) -> Answer:
        catalog = self._catalog
        number = catalog.numbers[order.column]
        values = self._index.filter.figures(order.column, self._wishes, highest=order.descending)
        known = [row for row in rows if not math.isnan(values[row])]
        if not known:
            return Answer(f"I don't have the {number.label} for any of them.", rows)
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
        return Answer(text, [best, *others, *missing])
