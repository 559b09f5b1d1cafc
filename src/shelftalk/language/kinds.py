"""The kinds of thing that a shop sells, and which of them come nearest to one that it does not."""

from functools import cached_property

import numpy as np

from shelftalk.catalog import Facet, NameIndex
from shelftalk.catalog.words import name_key, words
from shelftalk.language import evidence
from shelftalk.language.lexicon import Lexicon
from shelftalk.retrieval import Index
from shelftalk.retrieval.encoder import Vectors
from shelftalk.retrieval.ranking import Scores, highest
from shelftalk.retrieval.topics import match_topic

_SAME_KIND, _SUITS = 0.72, 0.7
"""The cosine from which two names are of one kind, and the chance from which an item is such."""
_MOST_KINDS, _JUDGED, _NEAR = 300, 6, 0.6


class Kinds:
    def __init__(self, index: Index, lexicon: Lexicon, names: NameIndex) -> None:
        self._index, self._lexicon, self._known = index, lexicon, names
        closed = [f for f in index.catalog.facets.values() if not (f.people or f.loose or f.flag)]
        named = (facet for facet in closed if lexicon.kind_of(facet.name) == "category")
        self.facet: Facet | None = next(named, next(iter(closed), None))

    def is_sold(self, text: str) -> bool:
        """By titles, categories and tags. A description may only say "pair it with jeans"."""
        index, telling = self._index, [w for w in words(text) if w not in self._lexicon.chatter]
        if not telling or any(one.whole for one in self._known.values(name_key(text))):
            return True
        kin = (telling[-1], "".join(telling[-2:]), *self._lexicon.members(telling[-1]))
        if any(len(index.naming(word)) for word in kin):
            return True
        if len(telling) == 1 and self._cosines(text).max(initial=0) >= _SAME_KIND:
            return True
        match = match_topic(index, text, slice(None))
        rows = [row for row in highest(match.nearness, _JUDGED) if match.nearness[row] >= _NEAR]
        chances = evidence.suits(text, [index.texts[row] for row in rows]) if rows else None
        return chances is not None and bool(chances[:, evidence.Bearing.YES].max() >= _SUITS)

    def nearest(self, text: str, count: int) -> list[str]:
        """By meaning or, without an encoder, the commonest."""
        return [self._names[at] for at in highest(self._cosines(text), count).tolist()]

    def _cosines(self, text: str) -> Scores:
        if self._index.encoder is None or not self._names:
            return np.zeros(len(self._names), np.float32)
        return np.asarray(self._vectors @ self._index.encoder.encode([text])[0], np.float32)

    @cached_property
    def _names(self) -> list[str]:
        if self.facet is None:
            return []
        commonest = highest(np.diff(self.facet.code_offsets).astype(float), _MOST_KINDS)
        return [self.facet.values[code] for code in commonest.tolist()]

    @cached_property
    def _vectors(self) -> Vectors:
        assert self._index.encoder is not None
        return self._index.encoder.encode(self._names)
