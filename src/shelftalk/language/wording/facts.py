"""True statements about items, each taken from the item's own row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from shelftalk.catalog import Facet, Measure
from shelftalk.catalog.variants import Offer
from shelftalk.catalog.words import name_key, words
from shelftalk.language.evidence import sentences
from shelftalk.language.lexicon import Lexicon
from shelftalk.language.wording.terms import (
    LEADS,
    SELF_EVIDENT,
    item_name,
    joined,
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
_BLURB, _SAMPLE = 150, 60


def _first_few(facet: Facet, names: Sequence[str], choice: bool) -> Sequence[str]:
    if not choice:
        return names[: 2 if facet.people else _VALUES_SHOWN]
    # A shopper would take a list of sizes that was cut short for the whole of it.
    left_out = len(names) - _CHOICES_SHOWN
    return [*names[:_CHOICES_SHOWN], f"{left_out} more"] if left_out > 1 else names


class Facts:
    def __init__(self, index: Index, lexicon: Lexicon) -> None:
        self.index, self._catalog, self.lexicon = index, index.catalog, lexicon

    def line(self, row: int, state: Preferences) -> str:
        """An item's entry in a list: its name, then the facts that matter most to this user."""
        facts = self._key_facts(self._offer(row, state.wishes), state)
        name = item_name(self._catalog, row)
        return f"{name} - {'; '.join(facts)}" if facts else name

    def blurb(self, row: int, length: int = _BLURB) -> str:
        text = self._catalog.description.values[row] if self._catalog.description else ""
        for notice in self._notices:
            text = text.replace(notice, "")
        return shortened(re.sub(r"(?<=\w)\n+", ". ", text.strip()), length)

    @cached_property
    def _notices(self) -> list[str]:
        """Sentences that a shop pastes into most descriptions."""
        if (description := self._catalog.description) is None:
            return []
        rows = range(0, len(self._catalog), len(self._catalog) // _SAMPLE + 1)
        counts = Counter(one for row in rows for one in set(sentences(description.values[row])))
        return [
            one for one, count in counts.items() if count > max(len(rows) / 3, 10) and " " in one
        ]

    def reasons(self, row: int, state: Preferences) -> tuple[str, ...]:
        """What ties an item to the user's wishes or, failing that, what stands out about it."""
        offer = self._offer(row, state.wishes)
        found = [fact for wish in state.wishes if (fact := self.meets(offer, wish))]
        found += self._likenesses(offer, state)
        return tuple(dict.fromkeys(found or self._key_facts(offer, state)[:2]))

    def summary(self, row: int, wishes: Sequence[Wish], length: int) -> str:
        """What an item is: its main facts, and the start of its description."""
        facts = "; ".join(self._key_facts(self._offer(row, wishes), Preferences(), most=8))
        opening = f"{item_name(self._catalog, row)}{': ' if facts else ''}{facts}."
        return f"{opening} {self.blurb(row, length)}".strip()

    def _offer(self, row: int, wishes: Sequence[Wish] = ()) -> Offer:
        return self.index.filter.offer(row, wishes)

    def label(self, column: str) -> str:
        catalog = self._catalog
        return (
            catalog.facets.get(column) or catalog.numbers.get(column) or catalog.texts[column]
        ).label

    def meets(self, offer: Offer, wish: Wish) -> str | None:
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
                if found := [term for term in terms if row in self.index.mentioning(term)]:
                    return f"""mentions {joined(f'"{term}"' for term in found)}"""
        return None

    @staticmethod
    def _allows(wish: Range | Order, span: tuple[float, float]) -> bool:
        return isinstance(wish, Order) or bool(within(np.array(span), wish).all())

    def _likenesses(self, offer: Offer, state: Preferences) -> Iterator[str]:
        catalog = self._catalog
        for liked in self.index.rows_of(state.liked)[-2:]:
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
            if names and (facet.name in discussed or not (minor or self._is_idle(facet, offer))):
                choice = bool(catalog.variants and catalog.variants.differ_in(facet.name))
                fact = self._facet_fact(facet, _first_few(facet, names, choice))
                described.append((choice or facet.name in discussed, fact))
        room = most - sum(vital for vital, _ in described)
        optional = [fact for vital, fact in described if not vital][: max(room, 0)]
        return [fact for vital, fact in (*described, *facts) if vital or fact in optional]

    def _is_idle(self, facet: Facet, offer: Offer) -> bool:
        """Whether a product's line gains nothing by a facet: stray tags, or what its title says."""
        if not self._catalog.lists_products:
            return False
        title, names = name_key(self._catalog.titles[offer.row]), offer.values[facet.name]
        repeats = not facet.flag and len(names) == 1 and name_key(names[0]) in title
        return facet.loose or (repeats and len(names[0]) > 2)

    def _facet_fact(self, facet: Facet, names: Sequence[str]) -> str:
        kind = self.lexicon.kind_of(facet.name) or ""
        if facet.flag:
            return value_name(self._catalog, Value(facet.name, names[0]))
        if kind in LEADS:
            return f"{LEADS[kind]} {joined(names)}"
        return ", ".join(names) if kind in SELF_EVIDENT else f"{facet.label}: {', '.join(names)}"
