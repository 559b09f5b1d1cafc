"""The paper's retrieval: the cosine of a query to each item's title and facets, with no filter.

It needs no model and nothing else of this package, so other published methods can share it.
"""

from collections.abc import Sequence

import numpy as np

from shelftalk.catalog import Catalog, Facet, Mask
from shelftalk.errors import ShelftalkError
from shelftalk.progress import progress
from shelftalk.retrieval import Encoder, Index
from shelftalk.retrieval.ranking import best
from shelftalk.retrieval.scanning import Scanner
from shelftalk.storage import Arrays, cached, digest

_VERSION = "1"
_FACETS = 3
_VALUES_PER_FACET = 8
_COMMONPLACE_SHARE = 0.85
_CHUNK_ROWS = 1024


class PublishedRetrieval:
    """It is safe to share between threads."""

    def __init__(self, index: Index, columns: Sequence[str] = ()) -> None:
        encoder = index.encoder
        if encoder is None:
            raise ShelftalkError(
                "This method finds items by sentence embeddings alone, so it needs an encoder. "
                "Leave out `--encoder none`, or name an encoder that can be loaded."
            )
        self.index, self.catalog, self.encoder = index, index.catalog, encoder
        self.facets = _named(self.catalog, columns) if columns else _like_the_papers(self.catalog)
        """The columns that stand for the paper's genre, actor and director."""
        kind = digest(_VERSION, encoder.name, *(facet.name for facet in self.facets))
        key = f"{self.catalog.fingerprint}-{kind}"
        arrays = cached("published", key, lambda: self._embedded(encoder))
        self._scanner = Scanner(arrays["vectors"], encoder)

    def search(self, query: str, k: int, allowed: Mask) -> list[int]:
        """The rows of the `k` allowed items nearest to the query, one to a work."""
        rows = np.flatnonzero(allowed)
        if k < 1 or not len(rows):
            return []
        (cosines,) = self._scanner.scan([self._scanner.query(query)])
        found: list[int] = rows[best(cosines[rows], self.catalog.works[rows], k)].tolist()
        return found

    def text(self, row: int) -> str:
        """What an item is embedded as."""
        cells = ((facet.label, facet.values_of(row)[:_VALUES_PER_FACET]) for facet in self.facets)
        parts = (f"{label}: {', '.join(values)}" for label, values in cells if values)
        return ". ".join([self.catalog.titles[row], *parts])

    def _embedded(self, encoder: Encoder) -> Arrays:
        rows, chunks = range(len(self.catalog)), []
        with progress(f"Indexing {self.catalog.name} by titles and facets", len(rows)) as advance:
            for start in rows[::_CHUNK_ROWS]:
                texts = [self.text(row) for row in rows[start : start + _CHUNK_ROWS]]
                chunks.append(encoder.encode(texts))
                advance(len(texts))
        return {"vectors": np.concatenate(chunks, dtype=np.float32)}


def _named(catalog: Catalog, columns: Sequence[str]) -> tuple[Facet, ...]:
    if unknown := [column for column in columns if column not in catalog.facets]:
        raise ShelftalkError(
            f"The option `columns` names {unknown[0]!r}, which is not a facet column. "
            f"The catalogue's are: {', '.join(catalog.facets) or 'none'}."
        )
    return tuple(catalog.facets[column] for column in dict.fromkeys(columns))


def _like_the_papers(catalog: Catalog) -> tuple[Facet, ...]:
    """A kind of thing, then people, then whatever else tells items apart."""
    most = max(1, _COMMONPLACE_SHARE * len(catalog))
    telling = [
        facet
        for facet in catalog.facets.values()
        if not facet.flag and np.diff(facet.code_offsets).max(initial=0) <= most
    ]
    people = [facet for facet in telling if facet.people]
    kinds = [facet for facet in telling if not facet.people]
    kinds.sort(key=lambda facet: facet.label not in ("genre", "category"))
    return (*kinds[:1], *people, *kinds[1:])[:_FACETS]
