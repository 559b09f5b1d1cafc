"""Finding facet values and titles by the names that people give them."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.name_tables import build_name_tables
from shelftalk.catalog.packed import Lookup
from shelftalk.catalog.spelling import Speller
from shelftalk.catalog.titles import in_figures, title_forms
from shelftalk.catalog.words import name_key, words
from shelftalk.storage import cached, part

# Of whole and of partial matches each, so that a look-up costs the same in any catalogue.
_MOST_MATCHES = 200
# The lengths from which one more typo is forgiven.
_WORD_TYPO_LENGTHS = (4, 8)
_TITLE_TYPO_LENGTHS = (6, 12, 22)


class ValueName(NamedTuple):
    column: str
    code: int
    whole: bool
    """False for a surname, a first name or the last words of a value."""
    weight: float
    """The summed popularity of the value's rows."""


class TitleName(NamedTuple):
    row: int
    """The best row of the work."""
    whole: bool
    """False for a subtitle, a series, or an opening that several titles share."""


class NameIndex:
    """Every `key` is a `words.name_key`, and every `word` is folded."""

    def __init__(self, catalog: Catalog) -> None:
        arrays = cached("names", catalog.fingerprint, lambda: build_name_tables(catalog))
        self._catalog = catalog
        self._columns = list(catalog.facets)
        self._starts = [0, *accumulate(len(facet.values) for facet in catalog.facets.values())]
        self._weights = arrays["value_weights"]
        self._values = Lookup(**part("values", arrays))
        self._first_names = Lookup(**part("first_names", arrays))
        self._titles = Lookup(**part("titles", arrays))
        self._words = Lookup(**part("words", arrays))
        self._word_speller = Speller(part("word_speller", arrays))
        self._title_speller = Speller(part("title_speller", arrays))

    def values(self, key: str) -> list[ValueName]:
        """Heaviest first. Each level of a path such as "Men > Shoes" counts as whole."""
        return [self._value(*entry) for entry in _entries(self._values, key)]

    def first_names(self, key: str) -> list[ValueName]:
        """People by their first name and other values by their first word, heaviest first."""
        return [self._value(*entry) for entry in _entries(self._first_names, key)]

    def titles(self, key: str) -> list[TitleName]:
        """Most popular first."""
        return [TitleName(*entry) for entry in _entries(self._titles, key)]

    def has_title(self, key: str) -> bool:
        return self._titles.first(key) is not None

    def best_value(self, key: str) -> ValueName | None:
        """The heaviest value that the key names whole, or else in part."""
        entries = self._values.all(key)
        if not len(entries):
            return None
        entry = int(entries[(entries % 2).argmax()])
        return self._value(entry // 2, entry % 2 == 1)

    def spelled_as(self, row: int, phrase: str) -> bool:
        """Whether the phrase is this title word for word. "Alien" and "Aliens" share a key."""
        return words(phrase) in map(words, title_forms(self._catalog.titles[row]).whole)

    def has_word(self, word: str) -> bool:
        """Whether a title or a facet value has the word."""
        return self._words.first(word) is not None

    def near_words(self, word: str) -> list[str]:
        """Other words of titles and facet values within a typo or two, likeliest first."""
        found = self._word_speller.near(word, bisect_right(_WORD_TYPO_LENGTHS, len(word)))
        others = (other for other in found if other != word and _digits(other) == _digits(word))
        return list(others)

    def near_title(self, phrase: str) -> TitleName | None:
        """The title that the whole phrase misspells. A different number is never a typo."""
        key = name_key(in_figures(phrase))
        for near in self._title_speller.near(key, bisect_right(_TITLE_TYPO_LENGTHS, len(key))):
            if _digits(near) == _digits(key):
                return max(self.titles(near), key=lambda title: title.whole)
        return None

    def _value(self, number: int, whole: bool) -> ValueName:
        facet = bisect_right(self._starts, number) - 1
        code = number - self._starts[facet]
        return ValueName(self._columns[facet], code, whole, float(self._weights[number]))


def _entries(table: Lookup, key: str) -> list[tuple[int, bool]]:
    entries = table.all(key)
    if len(entries) > _MOST_MATCHES:
        whole = entries % 2 == 1
        entries = entries[np.where(whole, whole.cumsum(), (~whole).cumsum()) <= _MOST_MATCHES]
    return [(entry // 2, entry % 2 == 1) for entry in entries.tolist()]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
