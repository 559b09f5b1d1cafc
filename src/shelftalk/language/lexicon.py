"""The word lists in `data/`, tied to one catalogue's columns and values."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from shelftalk.catalog import Catalog, NameIndex
from shelftalk.catalog.columns import Facet, Measure, Number, Text
from shelftalk.catalog.words import name_key, singular, words
from shelftalk.language.reading.phrases import Phrases
from shelftalk.preferences import Value

DATA = files("shelftalk.language") / "data"

_MEASURED = {
    Measure.YEAR: "year",
    Measure.PRICE: "price",
    Measure.RATING: "rating",
    Measure.MINUTES: "running time",
    Measure.POPULARITY: "popularity",
}

_GROUPED = ("ingredients", "material", "category")

AnyOf = tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Attribute:
    """Something an item can have. `column` is None where this catalogue does not record it."""

    label: str
    column: str | None


@dataclass(frozen=True, slots=True)
class Aspect:
    """How a phrase speaks of an attribute. `use` is a key in attributes.toml, such as "leads"."""

    attribute: Attribute
    use: str


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


class Lexicon:
    def __init__(self, catalog: Catalog, names: NameIndex) -> None:
        self._catalog, self._names = catalog, names
        self._entries = {column.name: self._entry_for(column) for column in self._columns()}
        lines = (DATA / "chatter.txt").read_text("utf-8").splitlines()
        self.chatter = frozenset(w for line in lines if line[:1] != "#" for w in line.split())
        self.shorthand: dict[str, str] = table("shorthand")
        self.cues = Phrases(self._cues())
        self.aspects = Phrases(self._aspects())
        self._groups = _groups()
        self.synonyms = Phrases([*self._synonyms(), *self._grouped()])
        """Each meaning lists choices of values, all of which must be met: a "rom com" has two."""
        tables = self.cues.vocabulary | self.aspects.vocabulary | self.synonyms.vocabulary
        self.vocabulary = self.chatter | tables

    def kind_of(self, column: str) -> str | None:
        """The label in attributes.toml that a column answers to."""
        return self._entries.get(column, {}).get("label")

    def members(self, phrase: str) -> tuple[str, ...]:
        """What a word such as "nuts" covers; nothing if it names no group."""
        return self._groups.get(name_key(phrase), ((), ()))[1]

    def _columns(self) -> list[Facet | Number | Text]:
        catalog = self._catalog
        return [*catalog.facets.values(), *catalog.numbers.values(), *catalog.texts.values()]

    def _entry_for(self, column: Facet | Number | Text) -> dict[str, Any]:
        entries: dict[str, dict[str, Any]] = {
            entry["label"]: entry for entry in table("attributes")["attribute"]
        }
        if isinstance(column, Number) and column is self._catalog.number(column.measure):
            if column.measure in _MEASURED:
                return entries[_MEASURED[column.measure]]
        elif column is self._catalog.description:
            return entries["description"]
        name, label = (f" {_stems(text)} " for text in (column.name, column.label))
        fits = [
            (f" {hint} " in (name, label), len(hint), -order)
            for order, entry in enumerate(entries.values())
            for hint in map(_stems, entry.get("columns", ()))
            if f" {hint} " in name or f" {hint} " in label
        ]
        return list(entries.values())[-max(fits)[2]] if fits else {}

    def _cues(self) -> Iterator[tuple[str, str]]:
        cues = table("cues")
        for name, phrases in cues.items():
            if isinstance(phrases, list):
                yield from ((phrase, name) for phrase in phrases)
        noun = self._catalog.noun
        nouns = next((group for group in cues["noun_groups"].values() if noun in group), [noun])
        for word in (*nouns, self._catalog.plural):
            yield from ((word, "noun"), (word, "title_lead"), (word, "joiner"))
            yield from ((f"{word} like", "title_lead"), (f"{word} like", "similar"))
            yield from ((f"{word} is", "title_lead"), (f"{word} was", "title_lead"))

    def _aspects(self) -> Iterator[tuple[str, Aspect]]:
        for column in self._columns():
            attribute = Attribute(column.label, column.name)
            for name in dict.fromkeys((column.label, column.name)):
                yield name, Aspect(attribute, "nouns")
            if isinstance(column, Number):
                yield from _comparisons(attribute, column.unit)
            yield from _uses(self._entries[column.name], attribute)
        recorded = {entry.get("label") for entry in self._entries.values()}
        for entry in table("attributes")["attribute"]:
            if entry["label"] not in recorded and not entry.get("figurative"):
                yield from _uses(entry, Attribute(entry["label"], None))

    def _synonyms(self) -> Iterator[tuple[str, tuple[AnyOf, ...]]]:
        for phrase, name in self._catalog.synonyms.items():
            if options := self._values_named([name]):
                yield phrase, (options,)
        present: dict[str, AnyOf] = {}
        for entry in table("synonyms")["value"]:
            if options := self._values_named(entry["names"]):
                present[entry["names"][0]] = options
                # Very short names are codes, which users' words would match by accident.
                names = [name for name in entry["names"] if len(name) > 3]
                yield from ((said, (options,)) for said in (*names, *entry.get("phrases", ())))
        for blend in table("synonyms")["blend"]:
            if all(name in present for name in blend["all"]):
                parts = tuple(present[name] for name in blend["all"])
                yield from ((phrase, parts) for phrase in blend["phrases"])

    def _grouped(self) -> Iterator[tuple[str, tuple[AnyOf, ...]]]:
        facets = self._catalog.facets
        for names, members in dict.fromkeys(self._groups.values()):
            keys = [name_key(member) for member in members]
            matches = [
                m for key in keys for m in (*self._names.values(key), *self._names.first_names(key))
            ]
            options = [
                Value(m.column, facets[m.column].values[m.code])
                for m in matches
                if self.kind_of(m.column) in _GROUPED
            ]
            same_column = tuple(dict.fromkeys(o for o in options if o.column == options[0].column))
            yield from ((name, (same_column,)) for name in names if same_column)

    def _values_named(self, names: list[str]) -> AnyOf:
        facets = self._catalog.facets
        found = (match for name in names for match in self._names.values(name_key(name)))
        return tuple(
            dict.fromkeys(
                Value(match.column, facets[match.column].values[match.code])
                for match in found
                if match.whole and not facets[match.column].people
            )
        )


def _groups() -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
    """From the key of a group's name to all its names and members."""
    groups: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
    for entry in table("synonyms")["group"]:
        nested = (
            member for name in entry.get("groups", ()) for member in groups[name_key(name)][1]
        )
        members = tuple(dict.fromkeys((*entry.get("members", ()), *nested)))
        groups |= {name_key(name): (tuple(entry["names"]), members) for name in entry["names"]}
    return groups


def _stems(text: str) -> str:
    return " ".join(map(singular, words(text)))


def _uses(entry: dict[str, Any], attribute: Attribute) -> Iterator[tuple[str, Aspect]]:
    for use, phrases in entry.items():
        if use not in ("label", "columns", "figurative"):
            yield from ((phrase, Aspect(attribute, use)) for phrase in phrases)


def _comparisons(attribute: Attribute, unit: str) -> Iterator[tuple[str, Aspect]]:
    """Ways to compare a number that no word list knows: "more torque", "lowest mileage"."""
    degrees = {
        "more": ("more", "higher", "bigger"),
        "less": ("less", "lower", "fewer", "smaller"),
        "high": ("high", "lots of"),
        "low": ("low",),
        "most": ("most", "highest", "biggest"),
        "least": ("least", "lowest", "fewest", "smallest"),
    }
    for use, adjectives in degrees.items():
        for adjective in adjectives:
            yield f"{adjective} {attribute.label}", Aspect(attribute, use)
    if unit:
        yield unit, Aspect(attribute, "units")
