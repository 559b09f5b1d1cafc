"""The items and terms that a model knows. It is a snapshot, so it outlives edits to a catalogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from shelftalk.catalog import Catalog, Measure
from shelftalk.catalog.words import name_key
from shelftalk.dialogue import Recording, Turn
from shelftalk.methods.hybrid import phrases
from shelftalk.methods.hybrid.matrices import (
    Dense,
    Sparse,
    flags,
    holders,
    rarity,
    scale_columns,
    transposed,
    unit,
    unit_rows,
)
from shelftalk.retrieval import Index

_FEWEST_USES = 3
_MOST_TERMS = 150_000
_EMBEDDED_WORDS = 6_000
_MEANING_SIZE = 128
_NUMBER_BANDS = 16
_PROSE_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False)
class Shelf:
    ids: list[str]
    titles: list[str]
    terms: list[str]
    habits: list[str]
    facets: list[Sparse]
    """For each facet, items by values."""
    value_names: list[Sparse]
    """For each facet, terms by values: 1 where a term names a value, -1 where it denies it."""
    numbers: Dense
    """Items by number columns, NaN where a cell is empty."""
    title_words: Sparse
    """Terms by items, as are the next two."""
    whole_titles: Sparse
    prose: Sparse
    item_meanings: Dense
    term_meanings: Sparse
    """Like `item_meanings`, it has no columns if there was no encoder."""

    @cached_property
    def places(self) -> dict[str, int]:
        return _numbered(self.ids)

    @cached_property
    def term_places(self) -> dict[str, int]:
        return _numbered(self.terms)

    @cached_property
    def habit_places(self) -> dict[str, int]:
        return _numbered(self.habits)

    @cached_property
    def likenesses(self) -> list[tuple[Sparse, Sparse]]:
        """Pairs whose product is the likeness of items by title, by prose and by each facet."""
        facets = (unit_rows(scale_columns(facet, rarity(facet))) for facet in self.facets)
        kinds = [transposed(self.title_words), transposed(self.prose), *facets]
        return [(kind, transposed(kind)) for kind in kinds]

    def traits(self) -> Sparse:
        """Items by what they share with others: facet values, and bands of each number."""
        shared = [facet[:, np.flatnonzero(holders(facet) >= _FEWEST_USES)] for facet in self.facets]
        itself = sparse.eye_array(len(self.ids), dtype=np.float32)
        return sparse.hstack([itself, *map(unit_rows, shared), *map(_bands, self.numbers.T)], "csr")

    def mentioned(self, turn: Turn) -> list[int]:
        return known((item.id for item in turn.items), self.places)


def known(keys: Iterable[str], places: dict[str, int]) -> list[int]:
    return [places[key] for key in keys if key in places]


def stock_shelf(index: Index, recordings: Sequence[Recording], most_items: int) -> Shelf:
    catalog = index.catalog
    turns = [turn for recording in recordings for turn in recording.turns]
    rows = _chosen_rows(catalog, turns, most_items)
    ids = [catalog.ids[row] for row in rows]
    titles = [phrases.bare_title(catalog.titles[row]) for row in rows]
    title_of = dict(zip(ids, titles, strict=True))
    texts = [
        phrases.without_titles(t.text, (title_of.get(i.id, "") for i in t.items)) for t in turns
    ]
    values = [[f.values_of(row) for row in rows] for f in catalog.facets.values()]
    value_keys = [[[name_key(value) for value in cell] for cell in cells] for cells in values]
    names = [sorted({key for cell in cells for key in cell}) for cells in value_keys]
    prose = [phrases.stems(catalog.prose(row)[:_PROSE_CHARACTERS]) for row in rows]
    title_keys = [[name_key(title)] for title in titles]

    said = _common(phrases.terms(text, longest=2) for text in texts)
    denials = [[phrases.DENIED + key for key in keys] for keys in names]
    listed = (term for group in (*prose, *title_keys, *names, *denials) for term in group)
    places = _numbered(dict.fromkeys([*said, *listed]))
    item_meanings, term_meanings = _meanings(index, rows, texts, places)
    return Shelf(
        ids=ids,
        titles=titles,
        terms=list(places),
        habits=_common(map(phrases.habits, texts)),
        facets=[_bags(cells, _numbered(k)) for cells, k in zip(value_keys, names, strict=True)],
        value_names=[_value_names(keys, places) for keys in names],
        numbers=_numbers(catalog, rows),
        title_words=_postings(_bags(map(phrases.stems, titles), places)),
        whole_titles=transposed(_bags(title_keys, places)),
        prose=_postings(_bags(prose, places)),
        item_meanings=item_meanings,
        term_meanings=term_meanings,
    )


def _chosen_rows(catalog: Catalog, turns: Sequence[Turn], most: int) -> list[int]:
    """The most mentioned rows, and then the most popular."""
    mentions = np.zeros(len(catalog))
    for item, count in Counter(item.id for turn in turns for item in turn.items).items():
        if (row := catalog.row(item)) is not None:
            mentions[row] = count
    # In the catalogue's order, so that an item's place says nothing of later dialogues.
    return sorted(np.lexsort((-catalog.popularity, -mentions))[:most].tolist())


def _numbered(keys: Iterable[str]) -> dict[str, int]:
    return {key: place for place, key in enumerate(keys)}


def _common(groups: Iterable[list[str]], most: int = _MOST_TERMS) -> list[str]:
    uses = Counter(term for group in groups for term in group)
    return [term for term, count in uses.most_common(most) if count >= _FEWEST_USES]


def _bags(groups: Iterable[list[str]], places: dict[str, int]) -> Sparse:
    return flags((known(group, places) for group in groups), len(places))


def _postings(bags: Sparse) -> Sparse:
    return transposed(unit_rows(scale_columns(bags, rarity(bags))))


def _value_names(keys: list[str], places: dict[str, int]) -> Sparse:
    named = _bags(([key] for key in keys), places)
    return transposed(named - _bags(([phrases.DENIED + key] for key in keys), places))


def _numbers(catalog: Catalog, rows: list[int]) -> Dense:
    # Popularity may have been counted in these very dialogues, and would give their targets away.
    kept = [n.values[rows] for n in catalog.numbers.values() if n.measure is not Measure.POPULARITY]
    return np.array(kept, np.float32).reshape(len(kept), len(rows)).T


def _bands(values: Dense) -> Sparse:
    """Items by the quantile that their value is in. An empty cell has a band of its own."""
    ordered = np.sort(values[~np.isnan(values)])
    bands = ordered.searchsorted(values) * _NUMBER_BANDS // max(len(ordered), 1)
    return flags(bands[:, None].tolist(), _NUMBER_BANDS + 1)


def _meanings(
    index: Index, rows: list[int], texts: list[str], places: dict[str, int]
) -> tuple[Dense, Sparse]:
    """Embeddings of items and of single words, on the axes along which the items differ most.

    A text's meaning is then a sum over its words, so ranking never waits for the encoder.
    """
    said = [w for w in _common(map(phrases.stems, texts), _EMBEDDED_WORDS) if w in places]
    if index.encoder is None or index.scanner is None or not said:
        return np.zeros((len(rows), 0), np.float32), flags([[]] * len(places), 0)
    items = np.array(index.scanner.vectors[rows], np.float32)
    items -= items.mean(axis=0)
    axes = np.linalg.eigh(items.T @ items)[1][:, -_MEANING_SIZE:]
    vectors = index.encoder.encode(said)
    projected = sparse.csr_array((vectors - vectors.mean(axis=0)) @ axes)
    return unit(items @ axes), transposed(_bags(([word] for word in said), places)) @ projected
