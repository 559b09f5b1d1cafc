"""The text that each row is embedded as."""

from functools import cached_property

import numpy as np

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Facet
from shelftalk.retrieval.vector_files import Keys
from shelftalk.storage import digest

VERSION = "2"
_VALUES_PER_FACET = 6
_COMMONPLACE_SHARE = 0.6


class ItemTexts:
    """What each row is about: its title, kinds and prose.

    Names of people blur a description, so they are given only where there is none.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._titles, self._main = catalog.titles, catalog.description
        self._facets = [f for f in catalog.facets.values() if not _commonplace(f, len(catalog))]
        prose = (text for text in catalog.texts.values() if text.is_prose)
        self._others = [text for text in prose if text is not self._main]

    def __getitem__(self, row: int) -> str:
        title = self._titles[row]
        description = self._main.values[row] if self._main else ""
        kinds = [
            ", ".join(facet.values_of(row)[:_VALUES_PER_FACET])
            for facet in self._facets
            if not (facet.people and description)
        ]
        notes = [note for text in self._others if (note := text.values[row]) not in title]
        return ". ".join(filter(None, [title, *kinds, description, *notes]))

    @cached_property
    def keys(self) -> Keys:
        """A hash of each row's text. It is odd, so it is never `NO_KEY`."""
        rows = range(len(self._titles))
        return np.fromiter((int(digest(self[row])[:16], 16) | 1 for row in rows), np.uint64)


def _commonplace(facet: Facet, size: int) -> bool:
    """Whether most rows share one value, as with a language code."""
    return bool(np.diff(facet.code_offsets).max(initial=0) > _COMMONPLACE_SHARE * size)
