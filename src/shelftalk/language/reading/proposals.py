"""What the catalogue's names say that some words could mean. Proposing decides nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum, IntFlag, auto
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from shelftalk.catalog import Catalog, Measure, NameIndex, TitleName, ValueName
from shelftalk.catalog.words import name_key, singular, words
from shelftalk.language.english import English
from shelftalk.language.lexicon import AnyOf, Lexicon
from shelftalk.language.reading.quantities import quantity
from shelftalk.language.reading.tokens import Token, key_of, text_of
from shelftalk.preferences import Value

_LONGEST_VALUE, _LONGEST_TITLE = 6, 16
_MOST_MATCHES, _LONGEST_SERIES = 40, 40
_MANY_PEOPLE, _FEW_ITEMS = 2000, 4
_KNOWN_WORD, _LONGEST_TYPO = 100, 24
_SAME_NAME = 82
"""The least `fuzz.ratio` of a person's name to a misspelling of it."""
_OPPOSING = {"non", "anti", "no", "not"}


class Hint(IntEnum):
    """What the model is told about a token, beside its text."""

    TITLE_START = 0
    TITLE_REST = auto()
    ONE_WORD_TITLE = auto()
    IN_LISTED_TITLE = auto()
    VALUE_START = auto()
    VALUE_REST = auto()
    PERSON = auto()
    PART_OF_NAME = auto()
    GRADE = auto()
    """One of the few whole numbers that some column holds, as a class does."""
    CAPITAL = auto()


class Match(IntFlag):
    """How some words name a value."""

    WHOLE = auto()
    TAIL = auto()
    OPENING = auto()
    SYNONYM = auto()
    MISSPELT = auto()
    INNER = auto()
    """Only some of the words name it."""


class Proposer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.names = catalog, NameIndex(catalog)
        self.lexicon, self.english = Lexicon(catalog, self.names), English()
        self._grades = {grade for number in catalog.numbers.values() for grade in number.grades}

    def hints(self, tokens: Sequence[Token], listed: Sequence[int]) -> NDArray[np.float32]:
        """For each token, a flag per `Hint`. Of overlapping names, the first and longest counts."""
        hints = np.zeros((len(tokens), len(Hint)), np.float32)
        shown = {singular(word) for row in listed for word in words(self.catalog.titles[row])}
        has_word = self.names.has_word
        known = [not t.key or any(map(has_word, {t.word, t.key, f"{t.key}s"})) for t in tokens]
        title_end = value_end = 0
        for start, token in enumerate(tokens):
            if not token.key:
                continue
            telling = token.word not in self.lexicon.chatter
            hints[start, Hint.IN_LISTED_TITLE] = telling and token.key in shown
            hints[start, Hint.CAPITAL] = token.text[0].isupper()
            if self._grades and (figure := quantity(token.text)):
                hints[start, Hint.GRADE] = figure.low in self._grades
            for end, key in _keys_from(tokens, start, known):
                if end > title_end and self.names.has_title(key):
                    if end == start + 1:
                        hints[start, Hint.ONE_WORD_TITLE] = 1
                    else:
                        hints[start, Hint.TITLE_START] = start >= title_end or hints[start, 0]
                        hints[start + 1 : end, Hint.TITLE_REST], title_end = 1, end
                if end > value_end and (found := self.names.best_value(key)):
                    if found.whole:
                        hints[start, Hint.VALUE_START] = 1
                        hints[start + 1 : end, Hint.VALUE_REST], value_end = 1, end
                    else:
                        hints[start:end, Hint.PART_OF_NAME] = 1
                    hints[start:end, Hint.PERSON] = self.catalog.facets[found.column].people
        return hints

    def values(self, tokens: Sequence[Token]) -> dict[Value, Match]:
        """Every value that the tokens may name, the likelier first within each kind of match."""
        tokens = [token for token in tokens if token.key][: 2 * _LONGEST_VALUE]
        found: dict[Value, Match] = defaultdict(lambda: Match(0))
        ordinary = len(tokens) == 1 and self.english.count(tokens[0].word) >= English.RARE
        for value, match in self._named(key_of(tokens)):
            # Among thousands of names, some bit player is called Mars or He.
            if not (ordinary and self._is_obscure(value)):
                found[value] |= match
        if not any(len(tokens) == 1 or Match.WHOLE in match for match in found.values()):
            for value, match in self._misspelt(tokens):
                if len(tokens) > 1 or not self._is_obscure(value):
                    found.setdefault(value, match | Match.MISSPELT)
        for synonym in self.lexicon.synonyms.find([t.word for t in tokens]).within(0, len(tokens)):
            inner = Match.INNER * (synonym.end - synonym.start < len(tokens))
            for value in (option for options in synonym.meaning for option in options):
                if not inner or value not in found:
                    found[value] |= Match.SYNONYM | inner
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_VALUE, len(tokens) - (not start)) + 1):
                for value, match in self._named(key_of(tokens[start:end])):
                    # "Tom Holland" is nobody else called Tom or Holland.
                    if match is Match.WHOLE or not self.catalog.facets[value.column].people:
                        found.setdefault(value, match | Match.INNER)
        return dict(found)

    def blend(self, tokens: Sequence[Token]) -> tuple[AnyOf, ...]:
        """The parts of a word such as "romcom"; none for any other."""
        said = [token.word for token in tokens if token.key]
        found = self.lexicon.synonyms.find(said).within(0, len(said))
        return next((synonym.meaning for synonym in found if len(synonym.meaning) > 1), ())

    def titles(self, tokens: Sequence[Token], recent: Sequence[int]) -> tuple[list[int], bool]:
        """The rows that the tokens name, likeliest first, and whether these are a series."""
        tokens = [token for token in tokens if token.key]
        said, text = {token.key for token in tokens} - {"the"}, text_of(tokens) if tokens else ""
        matches = self.names.titles(key_of(tokens)) or self._undated(tokens)
        whole = [match.row for match in matches if match.whole]
        shown = [
            row for row in recent if said <= set(map(singular, words(self.catalog.titles[row])))
        ]
        if whole:
            spelled = self.names.spelled_as
            return sorted(whole, key=lambda row: (not spelled(row, text), row not in recent)), False
        if said and shown:
            return shown, False
        if matches:
            return [match.row for match in matches[:_LONGEST_SERIES]], len(matches) > 1
        if len(tokens) > 1 and tokens[0].word in ("the", "a"):
            return self.titles(tokens[1:], recent)
        if near := self.names.near_title(text) if text else None:
            return [near.row], False
        return self._inner_title(tokens), False

    def renown(self, value: Value) -> float:
        """The summed popularity of a value's items."""
        facet = self.catalog.facets[value.column]
        return float(self.catalog.popularity[facet.rows_with(facet.code(value.name) or 0)].sum())

    def _is_obscure(self, value: Value) -> bool:
        facet = self.catalog.facets[value.column]
        crowded = facet.people and len(facet.values) > _MANY_PEOPLE
        return crowded and len(facet.rows_with(facet.code(value.name) or 0)) < _FEW_ITEMS

    def _inner_title(self, tokens: Sequence[Token]) -> list[int]:
        """A title of several words, with an ordinary word or two taken for part of it."""
        for size in range(len(tokens) - 1, max(len(tokens) - 3, 1), -1):
            for start in range(len(tokens) - size + 1):
                extra = (*tokens[:start], *tokens[start + size :])
                if all(t.text.islower() and self.english.count(t.word) for t in extra):
                    found = self.names.titles(key_of(tokens[start : start + size]))
                    if rows := [match.row for match in found if match.whole]:
                        return rows
        return []

    def _undated(self, tokens: Sequence[Token]) -> list[TitleName]:
        """ "Dune 2020", where the only Dune is from another year."""
        dated = len(tokens) > 1 and len(tokens[-1].word) == 4 and tokens[-1].word.isdecimal()
        has_years = self.catalog.number(Measure.YEAR) is not None
        return self.names.titles(key_of(tokens[:-1])) if dated and has_years else []

    def _named(self, key: str) -> Iterator[tuple[Value, Match]]:
        twins = (m for noun in self.lexicon.item_nouns for m in self.names.values(key + noun))
        # A file may hold both "Action" and "Action film", which are one wish.
        for found in (*self.names.values(key)[:_MOST_MATCHES], *(m for m in twins if m.whole)):
            value = self._value(found)
            # "Non-fiction" ends as "science fiction" does, and is no kind of fiction.
            if found.whole or _OPPOSING.isdisjoint(words(value.name)):
                yield value, Match.WHOLE if found.whole else Match.TAIL
        for found in self.names.first_names(key)[:_MOST_MATCHES]:
            yield self._value(found), Match.OPENING

    def _misspelt(self, tokens: Sequence[Token]) -> Iterator[tuple[Value, Match]]:
        if not 0 < len(tokens) <= 3:
            return
        for parts in islice(product(*map(self._spellings, tokens)), 1, None):
            for value, match in self._named("".join(parts)):
                if match is not Match.OPENING:
                    yield value, match
            for synonym in self.lexicon.synonyms.find(parts).starting(0):
                if synonym.end == len(parts):
                    yield from ((v, Match.SYNONYM) for options in synonym.meaning for v in options)
        if len(tokens) > 1:
            # One half of a name may be too short or too far out for the speller: "brad pit".
            halves = self.names.first_names(tokens[0].key), self.names.values(tokens[-1].key)
            for value in (self._value(match) for half in halves for match in half[:_MOST_MATCHES]):
                if fuzz.ratio(name_key(value.name), key_of(tokens)) >= _SAME_NAME:
                    yield value, Match.WHOLE

    def _spellings(self, token: Token) -> list[str]:
        """The token's key and, unless it is a known word, those that it may be a slip of."""
        if self.english.count(token.word) >= _KNOWN_WORD or not token.word.isalpha():
            return [token.key]
        near = (*self.names.near_words(token.word)[:3], *self.names.near_words(token.key)[:2])
        corrected = self.english.correction(token.word[:_LONGEST_TYPO])
        return list(dict.fromkeys((token.key, *map(singular, filter(None, (*near, corrected))))))

    def _value(self, match: ValueName) -> Value:
        return Value(match.column, self.catalog.facets[match.column].values[match.code])


def _keys_from(tokens: Sequence[Token], start: int, known: list[bool]) -> Iterator[tuple[int, str]]:
    """The key of each stretch from a position. Past two tokens, all must be words of some name."""
    key = ""
    for end, token in enumerate(tokens[start : start + _LONGEST_TITLE], start + 1):
        if end > start + 2 and not all(known[start:end]):
            return
        if token.key:
            key += token.key
            yield end, key
