"""The columns and values that a mention may be linked to, and the evidence for each.

The model holds no list of columns. It scores a candidate by the cosines of the mention to the
texts of the candidate's column and value, and by the features here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from shelftalk.catalog import Facet, Measure, Number
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.words import singular, words
from shelftalk.language.context import Context
from shelftalk.language.lexicon import Attribute
from shelftalk.language.reading.labels import Kind
from shelftalk.language.reading.proposals import Match, Proposer
from shelftalk.language.reading.quantities import Quantity, dimensions, exchange, quantity
from shelftalk.language.reading.tokens import Token, text_of
from shelftalk.preferences import Value, columns_of, values_of

_MOST_VALUES, _MOST_IN_ALL = 300, 1200
"""Of one column and of all: the values that get a vector. Others are found only by name."""
_SAMPLES, _SAMPLED_ROWS, _NEARBY = 4, 5000, 3
_USUAL = ("year", "price", "rating", "running time", "popularity", "description")
"""Where a catalogue lacks any other attribute, it is a candidate only if words name it."""


class Feature(IntEnum):
    NOTHING = 0
    """The candidate that stands for "none of them"."""
    FACET = auto()
    MAIN_FACET = auto()
    PEOPLE = auto()
    FLAG = auto()
    NUMBER = auto()
    TEXT = auto()
    DESCRIPTION = auto()
    UNRECORDED = auto()
    YEAR = auto()
    PRICE = auto()
    RATING = auto()
    MINUTES = auto()
    POPULARITY = auto()
    ASKED = auto()
    DISCUSSED = auto()
    NAMED = auto()
    NAMED_NEARBY = auto()
    SAME_UNIT = auto()
    OTHER_UNIT = auto()
    IN_RANGE = auto()
    FAR_OUT = auto()
    YEARLIKE = auto()
    VALUE = auto()
    NO_VECTOR = auto()
    HELD = auto()
    SAME_FIGURE = auto()
    SPELLING = auto()
    """How alike the mention and the value, or else the column's label, are written."""
    SHARED_WORD = auto()
    WHOLE = auto()
    TAIL = auto()
    OPENING = auto()
    SYNONYM = auto()
    MISSPELT = auto()
    INNER = auto()


@dataclass(frozen=True)
class Candidates:
    """The first stands for "none of them". A position of -1 stands for no text."""

    attributes: NDArray[np.int64]
    """Positions in `Linker.attributes`."""
    vectors: NDArray[np.int64]
    """Positions in `Linker.values`."""
    values: list[Value | None]
    """None for a column itself, or for a value of it that the catalogue lacks."""
    features: NDArray[np.float32]
    matches: dict[Value, Match]
    quantity: Quantity | None


class Linker:
    def __init__(self, proposer: Proposer) -> None:
        self._proposer, self._catalog = proposer, proposer.catalog
        self.attributes = proposer.lexicon.attributes
        self._places = {a.column: at for at, a in enumerate(self.attributes) if a.column}
        facets = self._catalog.facets
        self.values = [value for facet in facets.values() for value in _comparable(facet)]
        del self.values[_MOST_IN_ALL:]
        self._value_places = {value: at for at, value in enumerate(self.values)}
        self._owners = [self._places[value.column] for value in self.values]
        self._features = np.array([self._describe(a) for a in self.attributes], np.float32)
        self._limitable = [
            at
            for at, a in enumerate(self.attributes)
            if a.numeric or (a.column and a.column in facets and not facets[a.column].flag)
        ]
        self._usual = [bool(a.column) or a.label in _USUAL for a in self.attributes]
        self._labels = [_spelling(attribute.label) for attribute in self.attributes]
        self._names = [_spelling(text) for text in self.value_texts()]
        self._reaches = {name: _reach(number) for name, number in self._catalog.numbers.items()}
        numbered = (value for value in self.values if any(map(str.isdigit, value.name)))
        self.figures = {v: found for v in numbered if (found := quantity(v.name))}
        """The values that are numbers, such as sizes."""

    def column_texts(self) -> list[str]:
        return [self._column_text(attribute) for attribute in self.attributes]

    def value_texts(self) -> list[str]:
        facets = self._catalog.facets
        return [facets[v.column].label if facets[v.column].flag else v.name for v in self.values]

    def candidates(
        self, tokens: Sequence[Token], start: int, end: int, kind: Kind, context: Context
    ) -> Candidates:
        following = tokens[end].word if end < len(tokens) else ""
        figure = quantity(text_of(tokens[start:end]), following)
        if figure and kind is Kind.TERM and not any(map(str.isdigit, text_of(tokens[start:end]))):
            figure = figure if end - start <= 2 else None
        by_column = self._column_evidence(tokens, start, end, figure, context)
        if kind is Kind.COLUMN:
            columns, values, matches = list(range(len(self.attributes))), [], {}
        else:
            columns, matches = self._limitable, self._proposer.values(tokens[start:end])
            values = [*self.values, *(v for v in matches if v not in self._value_places)]
        named = by_column[:, [Feature.NAMED, Feature.NAMED_NEARBY, Feature.SAME_UNIT]].sum(axis=1)
        columns = [at for at in columns if self._usual[at] or named[at]]
        known = min(len(values), len(self.values))
        owners = [*self._owners[:known], *(self._places[v.column] for v in values[known:])]
        attributes = np.array([-1, *columns, *owners])
        features, first = by_column[attributes], 1 + len(columns)
        features[0] = np.arange(len(Feature)) == Feature.NOTHING
        if values:
            self._add_value_evidence(features[first:], values, matches, figure, context)
        names = ["", *(self._labels[at] for at in columns), *self._names[:known]]
        names += [_spelling(value.name) for value in values[known:]]
        said = _spelling(text_of(tokens[start:end]))
        features[:, Feature.SPELLING] = (
            process.cdist([said], names, scorer=fuzz.ratio)[0] / 100
        ) ** 3
        telling = set(said.split()) - self._proposer.lexicon.chatter
        features[:, Feature.SHARED_WORD] = [not telling.isdisjoint(name.split()) for name in names]
        vectors = np.array([*[-1] * first, *range(known), *[-1] * (len(values) - known)])
        return Candidates(
            attributes, vectors, [*[None] * first, *values], features, matches, figure
        )

    def _column_evidence(
        self,
        tokens: Sequence[Token],
        start: int,
        end: int,
        figure: Quantity | None,
        context: Context,
    ) -> NDArray[np.float32]:
        features = self._features.copy()
        for wish in context.state.wishes:
            for column in columns_of(wish) & self._places.keys():
                features[self._places[column], Feature.DISCUSSED] = 1
        if context.asked in self._places:
            features[self._places[context.asked], Feature.ASKED] = 1
        first = max(start - _NEARBY, 0)
        near = [token.word for token in tokens[first : end + _NEARBY]]
        for noun in self._proposer.lexicon.nouns.find(near).within(0, len(near)):
            inside = first + noun.start < end and first + noun.end > start
            feature = Feature.NAMED if inside else Feature.NAMED_NEARBY
            features[self.attributes.index(noun.meaning), feature] = 1
        for at in self._limitable if figure else ():
            if figure and self.attributes[at].numeric:
                features[at, self._fit(figure, self.attributes[at])] = 1
        return features

    def _fit(self, figure: Quantity, attribute: Attribute) -> list[Feature]:
        number = self._catalog.numbers.get(attribute.column or "")
        unit = unit_of(number) if number else ""
        rate, said = exchange(figure.unit, unit), singular(figure.unit)
        labelled = said in map(singular, attribute.label.lower().split())
        found = []
        if rate or (said and (labelled or said in (*attribute.units, singular(unit.lower())))):
            found.append(Feature.SAME_UNIT)
        elif dimensions(figure.unit) and (unit or attribute.units):
            found.append(Feature.OTHER_UNIT)
        if figure.could_be_years and (attribute.label == "year" or _is_year(number)):
            found.append(Feature.YEARLIKE)
        if number:
            (low, high), value = self._reaches[number.name], figure.high * (rate or 1)
            found += [Feature.IN_RANGE] * (low <= value <= high)
            found += [Feature.FAR_OUT] * (not low / 3 <= value <= high * 3)
        return found

    def _add_value_evidence(
        self,
        features: NDArray[np.float32],
        values: list[Value],
        matches: dict[Value, Match],
        figure: Quantity | None,
        context: Context,
    ) -> None:
        extra = {value: at for at, value in enumerate(values[len(self.values) :], len(self.values))}
        places = self._value_places | extra if extra else self._value_places
        features[:, Feature.VALUE] = 1
        features[len(self.values) :, Feature.NO_VECTOR] = 1
        for value, match in matches.items():
            features[places[value], Feature.WHOLE :] = [one in match for one in Match]
        for value in matches.keys() & {v for wish in context.state.wishes for v in values_of(wish)}:
            features[places[value], Feature.HELD] = 1
        for value, own in self.figures.items() if figure else ():
            if (
                figure
                and own.low <= figure.low * (exchange(figure.unit, own.unit) or 1) <= own.high
            ):
                features[places[value], Feature.SAME_FIGURE] = 1

    def _describe(self, attribute: Attribute) -> list[bool]:
        catalog, name = self._catalog, attribute.column or ""
        facet, number = catalog.facets.get(name), catalog.numbers.get(name)
        main = number is not None and number is catalog.number(number.measure)
        things = [f for f in catalog.facets.values() if not f.people]
        holds = {
            Feature.FACET: facet is not None,
            Feature.MAIN_FACET: things[:1] == [facet],
            Feature.PEOPLE: facet is not None and facet.people,
            Feature.FLAG: facet is not None and facet.flag,
            Feature.NUMBER: attribute.numeric,
            Feature.TEXT: name in catalog.texts,
            Feature.DESCRIPTION: name in catalog.texts
            and catalog.texts[name] is catalog.description,
            Feature.UNRECORDED: attribute.column is None,
        }
        if number and main and number.measure is not Measure.OTHER:
            holds[Feature[number.measure.name]] = True
        return [holds.get(feature, False) for feature in Feature]

    def _column_text(self, attribute: Attribute) -> str:
        facet = self._catalog.facets.get(attribute.column or "")
        if number := self._catalog.numbers.get(attribute.column or ""):
            return f"{attribute.label} {number.unit}".strip()
        if facet is None or facet.flag:
            return attribute.label
        commonest = np.argsort(-np.diff(facet.code_offsets), kind="stable")
        samples = (facet.values[code][:30] for code in commonest[: 1 if facet.people else _SAMPLES])
        return f"{attribute.label}: {', '.join(samples)}"


def unit_of(number: Number) -> str:
    return "$" if number.measure is Measure.PRICE else number.unit


def _spelling(text: str) -> str:
    return " ".join(map(singular, words(text)))


def _is_year(number: Number | None) -> bool:
    return number is not None and number.measure is Measure.YEAR


def _comparable(facet: Facet) -> list[Value]:
    """The values that other words can stand for. People go only by their names."""
    if facet.people or len(facet.values) > _MOST_VALUES:
        return []
    return [Value(facet.name, name) for name in facet.values if not facet.flag or is_yes(name)]


def _reach(number: Number) -> tuple[float, float]:
    sample = number.values[:: max(len(number.values) // _SAMPLED_ROWS, 1)]
    known = sample[~np.isnan(sample)]
    return (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
