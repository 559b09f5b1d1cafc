"""A catalogue made searchable: exact filters, words and meanings."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial

import numpy as np

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import ItemRef, Preferences, Value, Wish
from shelftalk.retrieval.encoder import Encoder
from shelftalk.retrieval.filtering import Filter
from shelftalk.retrieval.item_texts import ItemTexts
from shelftalk.retrieval.keywords import match_keywords
from shelftalk.retrieval.postings import Postings
from shelftalk.retrieval.ranking import Scores, renown
from shelftalk.retrieval.scanning import Scanner
from shelftalk.retrieval.suitability import Claims
from shelftalk.retrieval.vectors import item_vectors

_REMEMBERED_TOPICS = 16


class Index:
    """Built once for a catalogue and then read-only, so threads may share it."""

    def __init__(self, catalog: Catalog, encoder: Encoder | None) -> None:
        self.catalog = catalog
        self.encoder = encoder
        self.texts = ItemTexts(catalog)
        self.postings = Postings(catalog)
        self.claims = Claims(catalog, self.postings)
        self.filter = Filter(catalog, self.postings, self.claims)
        self.keywords = lru_cache(_REMEMBERED_TOPICS)(
            partial(match_keywords, catalog, self.postings)
        )
        vectors = None if encoder is None else item_vectors(catalog, encoder)
        self.scanner = None if encoder is None or vectors is None else Scanner(vectors, encoder)
        """None without an encoder, and while a large catalogue's embeddings are incomplete."""

    @cached_property
    def renown(self) -> Scores:
        """Per row, how well known it is, from 0 to 1."""
        return renown(self.catalog)

    def matching(self, prefs: Preferences) -> Mask:
        """The rows that meet every wish."""
        return self.filter.matching(prefs.wishes)

    def meeting(self, wish: Wish) -> Mask:
        """The rows that meet one wish. No row has a value or column that the catalogue lacks."""
        return self.filter.meeting(wish)

    def unmarked(self, prefs: Preferences) -> Mask:
        """False for every row of a work that was shown, seen, liked, rejected or accepted."""
        works = self.catalog.works
        marked = np.zeros(len(works), np.bool_)
        marked[works[self.rows_of(prefs.marked)]] = True
        return ~marked[works]

    def rows_of(self, refs: Iterable[ItemRef]) -> list[int]:
        """The rows of those items that are still in the catalogue."""
        return [row for ref in refs if (row := self.catalog.row(ref)) is not None]

    def having(self, value: Value) -> Rows:
        return self.filter.having(value)

    def mentioning(self, phrase: str) -> Rows:
        """The rows whose title, facets or text hold the phrase, in any inflection."""
        return self.postings.mentioning(phrase)

    def naming(self, phrase: str) -> Rows:
        """The rows whose title or closed facets hold the phrase: those that are such a thing."""
        return self.postings.naming(phrase)

    def word_count(self, word: str) -> int:
        """How many rows mention the word."""
        return len(self.mentioning(word))

    def closeness(self, text: str) -> float:
        """The best cosine of any item to the text; 0 without embeddings."""
        if self.scanner is None:
            return 0.0
        (cosines,) = self.scanner.scan([self.scanner.query(text)])
        return float(cosines.max(initial=0.0))
