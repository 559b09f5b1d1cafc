"""Finding the items that an earlier reply listed, from its text alone."""

import re

from shelftalk.catalog import Catalog, Measure, NameIndex
from shelftalk.catalog.titles import title_forms
from shelftalk.catalog.words import name_key, words
from shelftalk.language.title_lists import parse_title
from shelftalk.language.title_matching import TitleMatcher
from shelftalk.language.wording.terms import item_name, labelled_figure
from shelftalk.preferences import ItemRef

_ENTRY = re.compile(r"^ {0,2}\d{1,3}[.)] +(.{1,600})", re.MULTILINE)
_BEFORE_FACTS = " - "
_MOST_ENTRIES, _MOST_DASHES = 50, 6
_YEAR = re.compile(r" \(\d+(?: BC)?\)$")
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
_GONE = ItemRef("")
"""Holds the place of an item that left the catalogue, so that "the third" stays the third."""


def entries(text: str) -> list[str]:
    return _ENTRY.findall(text)[:_MOST_ENTRIES]


def _form(fact: str) -> str:
    return _FIGURE.sub("#", fact).replace("from ", "")


class ListReader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._names = catalog, NameIndex(catalog)
        self._matcher = TitleMatcher(catalog, self._names)

    def items(self, text: str) -> tuple[ItemRef, ...]:
        items = [self._item(entry) for entry in entries(text)]
        return tuple(item or _GONE for item in items) if any(items) else ()

    def _item(self, entry: str) -> ItemRef | None:
        """A title may hold the dash that parts it from the facts, so the longest is tried first."""
        parts = entry.split(_BEFORE_FACTS, _MOST_DASHES)
        for count in range(len(parts), 0, -1):
            if rows := self._named(_BEFORE_FACTS.join(parts[:count])):
                facts = " ".join(parts[count:])
                said = set(words(facts))
                likeliest = max(rows, key=lambda row: len(said & self._words_of(row)))
                return self._as_listed(likeliest, facts)
        # A model or a person may have laid the list out their own way.
        row = self._matcher.match(parse_title(entry))
        return None if row is None else self._catalog.ref(row)

    def _as_listed(self, row: int, facts: str) -> ItemRef:
        """With another price it gets no key, which would vouch for today's price.

        If another fact is wrong as well, the row is a namesake of what was listed.
        """
        catalog, ref = self._catalog, self._catalog.ref(row)
        price, offer = catalog.number(Measure.PRICE), catalog.offer(row)
        span = offer.spans[price.name] if price else None
        if not (price and span):
            return ref
        stated, form = facts.split("; "), _form(labelled_figure(price, span[0]))
        quotes = (_FIGURE.search(fact) for fact in stated if _form(fact) == form)
        quoted = [float(found[0].replace(",", "")) for found in quotes if found]
        if all(round(span[0], 2) <= one <= round(span[1], 2) for one in quoted):
            return ref
        flags = " ".join(facet.label for facet in catalog.facets.values() if facet.flag)
        own = self._words_of(row) | set(words(flags))
        worded = (fact for fact in stated if not _FIGURE.search(fact))
        wrong = any(own.isdisjoint(words(fact)) for fact in worded)
        return _GONE if wrong else ItemRef(ref.id)

    def _named(self, name: str) -> list[int]:
        spellings = (name, _YEAR.sub("", name))
        keys = dict.fromkeys(name_key(form) for one in spellings for form in title_forms(one).whole)
        rows = dict.fromkeys(title.row for key in keys for title in self._names.titles(key))
        return [row for row in rows if item_name(self._catalog, row) == name]

    def _words_of(self, row: int) -> set[str]:
        """What tells namesakes apart: the entry's facts are drawn from these."""
        cells = self._catalog.item(row).fields.values()
        return set(words(" ".join(map(str, cells))))
