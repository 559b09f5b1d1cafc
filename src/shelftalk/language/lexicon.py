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
from shelftalk.language.phrases import Phrases
from shelftalk.preferences import AvoidText, Value

DATA = files("shelftalk.language") / "data"

_MEASURED = {
    Measure.YEAR: "year",
    Measure.PRICE: "price",
    Measure.RATING: "rating",
    Measure.MINUTES: "running time",
    Measure.POPULARITY: "popularity",
}

_CONTRACTED = {"whats", "hows", "thats", "theres", "im", "id", "ive", "dont", "isnt", "doesnt"}
_GROUPED = ("ingredients", "material", "category")

AnyOf = tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Attribute:
    """Something an item can have. `column` is None where this catalogue does not record it."""

    label: str
    column: str | None
    numeric: bool
    units: frozenset[str]
    """Words that stand beside its figures."""


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


class Lexicon:
    def __init__(self, catalog: Catalog, names: NameIndex) -> None:
        self._catalog, self._names = catalog, names
        self._entries = {column.name: self._entry_for(column) for column in self._columns()}
        lines = (DATA / "chatter.txt").read_text("utf-8").splitlines()
        self.chatter = frozenset(w for line in lines if line[:1] != "#" for w in line.split())
        groups = table("attributes")["item_nouns"].values()
        nouns = next((group for group in groups if catalog.noun in group), [catalog.noun])
        self.item_nouns = frozenset(map(name_key, (*nouns, catalog.plural)))
        self.attributes = self._attributes()
        """The catalogue's columns, and then common ones that it lacks."""
        self.nouns = Phrases(self._nouns())
        self._groups = _groups()
        self.synonyms = Phrases([*self._synonyms(), *self._grouped()])
        """Each meaning lists choices of values, all of which must be met: a "rom com" has two."""
        self.vocabulary = self.chatter | self.nouns.vocabulary | self.synonyms.vocabulary

    def kind_of(self, column: str) -> str | None:
        """The label in attributes.toml that a column answers to."""
        return self._entries.get(column, {}).get("label")

    def is_substance(self, column: str) -> bool:
        return self.kind_of(column) in ("ingredients", "material")

    def for_children(self) -> AnyOf:
        """The values that mark an item as one for children."""
        found = self.synonyms.find(["for", "kids"]).starting(0)
        return found[0].meaning[0] if found else ()

    def members(self, phrase: str) -> tuple[str, ...]:
        """What a word such as "nuts" covers; nothing if it names no group."""
        return self._groups.get(name_key(phrase), ((), ()))[1]

    def ban(self, phrase: str) -> AvoidText:
        """The wish that items have none of a thing."""
        lists = table("needs")["declarations"].items()
        unless = next((said for name, said in lists if name_key(name) == name_key(phrase)), ())
        return AvoidText(phrase, self.members(phrase), tuple(unless))

    def is_idle(self, word: str) -> bool:
        """Whether a word is chatter, or only means "item"."""
        return word in self.chatter or word in _CONTRACTED or singular(word) in self.item_nouns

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

    def _attributes(self) -> list[Attribute]:
        def units(entry: dict[str, Any]) -> frozenset[str]:
            return frozenset(map(singular, entry.get("units", ())))

        numbers, recorded = self._catalog.numbers, set(map(self.kind_of, self._entries))
        # A count of "ratings" must not be taken for the rating.
        popular = self._catalog.number(Measure.POPULARITY)
        own = [
            Attribute(label, c.name, c.name in numbers, units(self._entries[c.name]))
            for c in self._columns()
            for label in ["popularity" if c is popular else c.label]
        ]
        lacking = (e for e in table("attributes")["attribute"] if e["label"] not in recorded)
        return own + [Attribute(e["label"], None, "units" in e, units(e)) for e in lacking]

    def _nouns(self) -> Iterator[tuple[str, Attribute]]:
        by_label = {entry["label"]: entry for entry in table("attributes")["attribute"]}
        for attribute in self.attributes:
            label, column = attribute.label, attribute.column
            entry = by_label[label] if column is None else self._entries[column]
            for noun in dict.fromkeys((label, column or label, *entry.get("nouns", ()))):
                yield noun, attribute

    def _synonyms(self) -> Iterator[tuple[str, tuple[AnyOf, ...]]]:
        for phrase, name in self._catalog.synonyms.items():
            if options := self._values_named([name]):
                yield phrase, (options,)
        present: dict[str, AnyOf] = {}
        for entry in table("synonyms")["value"]:
            if options := self._values_named(entry["names"]):
                present[entry["names"][0]] = options
                for said in (*entry["names"], *entry.get("phrases", ())):
                    yield said, (options,)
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


def names_one(text: str, label: str) -> bool:
    """Whether a text names a colour, or a material. False for any other label."""
    names = table("attributes").get(f"{label}s", {})
    return "names" in names and not set(words(text)).isdisjoint(names["names"])


def is_colour(text: str) -> bool:
    return names_one(" ".join(words(text)[-1:]), "colour")


def facts_in(text: str) -> int:
    """How far a text speaks of material, colour and figures, which count in that order."""
    figures = any(map(str.isdigit, text))
    return 3 * names_one(text, "material") + 2 * names_one(text, "colour") + figures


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
