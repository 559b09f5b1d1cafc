"""The phrases that name an entity, leaving out those that are more likely everyday words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from shelftalk.catalog import Catalog, Facet, NameIndex
from shelftalk.catalog.nicknames import nicknames
from shelftalk.catalog.titles import without_article
from shelftalk.catalog.words import singular, words
from shelftalk.language.lexicon import Lexicon

_LOWER_CASE_WORD = re.compile(r"\b[a-z]{3,}\b")
_MOST_DESCRIPTIONS = 20_000
_SHORTEST_NAME = 3
_MOST_MEANINGS = 3
# One word stands for a person or a firm only if they are tied to this many items.
_KNOWN = 5
_SURNAME_SHARE = 0.7
_TENS = ("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine")


class Entity(NamedTuple):
    name: str
    facet: Facet | None = None
    decade: int | None = None


def entity_phrases(
    catalog: Catalog, entities: Sequence[Entity], ties: Sequence[int]
) -> dict[str, list[int]]:
    """`ties` counts each entity's items. A phrase of several entities keeps the best tied."""
    namer = _Namer(catalog)
    others = sorted(range(len(catalog), len(entities)), key=lambda number: -ties[number])
    found: dict[str, list[int]] = {}
    for number in others:
        for phrase in namer.names(entities[number], ties[number]):
            found.setdefault(_stems(phrase), [number])
    for phrase, meant in namer.synonyms({entities[number]: number for number in others}):
        found.setdefault(phrase, meant)
    for surname, number in namer.surnames([(n, entities[n], ties[n]) for n in others]):
        found.setdefault(surname, [number])
    return found


class _Namer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lexicon = Lexicon(catalog, NameIndex(catalog))
        plain = (*self._lexicon.chatter, *words(catalog.noun), *words(catalog.plural))
        self._chatter = set(map(singular, plain))
        # What descriptions write in lower case is a word first, and a name second.
        prose = catalog.description.values if catalog.description else ()
        written = _LOWER_CASE_WORD.findall(" ".join(islice(prose, _MOST_DESCRIPTIONS)))
        self._everyday = set(map(singular, {*written, *self._lexicon.vocabulary}))
        self._knows_words = bool(written)

    def names(self, entity: Entity, ties: int) -> list[str]:
        name, facet, decade = entity
        if decade is not None:
            tens = decade // 10 % 10
            spoken = [f"{tens}0s", f"{_TENS[tens - 2]}ties"] if 1920 <= decade < 2000 else []
            return [name, *spoken]
        if facet is not None:
            forms = nicknames(name, facet).whole
            # "Common" is an actor, but "Drama" is a genre whenever it is said.
            fits = self._distinctive if facet.people else self._telling
            return [form for form in forms if fits(form)]
        bare = name.partition(" (")[0]
        kind = bare.removesuffix(f" {self._catalog.noun}")
        if kind != bare and self._telling(kind):
            return [kind]
        needed = 1 if " " in without_article(bare) else _KNOWN
        return [bare] if ties >= needed and self._distinctive(bare) else []

    def synonyms(self, numbers: dict[Entity, int]) -> Iterator[tuple[str, list[int]]]:
        facets = self._catalog.facets
        for phrase, choices in self._lexicon.synonyms:
            values = (Entity(v.name, facets[v.column]) for options in choices for v in options)
            meant = [numbers[value] for value in values if value in numbers]
            if 0 < len(meant) <= _MOST_MEANINGS:
                yield phrase, meant

    def surnames(self, entities: list[tuple[int, Entity, int]]) -> Iterator[tuple[str, int]]:
        """Those that one person all but has to themselves, among first names and titles too."""
        uses = Counter(word for title in self._catalog.titles for word in _stems(title).split())
        bearers: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for number, (name, facet, _), ties in entities:
            if facet is not None and facet.people and self._knows_words:
                short = nicknames(name, facet)
                uses.update(dict.fromkeys(map(_stems, short.tails + short.firsts), ties))
                for tail in filter(self._distinctive, short.tails):
                    bearers[_stems(tail)].append((ties, number))
        for surname, people in bearers.items():
            ties, number = max(people)
            if ties >= max(_KNOWN, _SURNAME_SHARE * uses[surname]):
                yield surname, number

    def _telling(self, name: str) -> bool:
        parts = _stems(name).split()
        solid = "".join(parts)
        plain = self._chatter.issuperset(parts)
        return len(solid) >= _SHORTEST_NAME and not solid.isdigit() and not plain

    def _distinctive(self, name: str) -> bool:
        return self._telling(name) and _stems(without_article(name)) not in self._everyday


def _stems(text: str) -> str:
    return " ".join(map(singular, words(text)))
