"""Building the tables of a `NameIndex`.

Each table files `2 * thing + whole` under a name key, the most popular thing first. A thing is a
row, or a facet value numbered across all facets.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.columns import Facet, Measure
from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.nicknames import nicknames
from shelftalk.catalog.packed import Lookup
from shelftalk.catalog.spelling import Speller
from shelftalk.catalog.titles import Forms, in_figures, openings, title_forms, without_article
from shelftalk.catalog.words import name_key, spelled, words
from shelftalk.storage import Arrays, nest

_PLAIN_TITLE = re.compile(r"[\w' ]+")
_NUMERAL = re.compile(r"\d|\b[ivx]+\b", re.I)


def build_name_tables(catalog: Catalog) -> Arrays:
    weights = [_value_weights(facet, catalog.popularity) for facet in catalog.facets.values()]
    value_weights = np.concatenate([np.empty(0), *weights])
    vocabulary = _vocabulary(catalog, value_weights)
    return {
        "value_weights": value_weights,
        **_value_tables(catalog, value_weights),
        **_title_tables(catalog),
        **nest("words", Lookup.of(vocabulary).arrays()),
        **nest("word_speller", Speller.pack(vocabulary)),
    }


class _Filing:
    def __init__(self) -> None:
        self._keys: list[str] = []
        self._entries = array("q")

    def add(self, thing: int, whole: set[str], partial: set[str]) -> None:
        for key in whole | partial:
            if key:
                self._keys.append(key)
                self._entries.append(2 * thing + (key in whole))

    def arrays(self) -> Arrays:
        return Lookup.of(self._keys, self._entries).arrays()


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(name_key, names))


def _heaviest_first(weights: NDArray[np.float64]) -> list[int]:
    order: list[int] = np.argsort(-weights, kind="stable").tolist()
    return order


def _value_weights(facet: Facet, popularity: NDArray[np.float32]) -> NDArray[np.float64]:
    weights = np.repeat(popularity, np.diff(facet.row_offsets))
    return np.bincount(facet.row_codes, weights, len(facet.values)).astype(np.float64)


def _all_values(catalog: Catalog) -> Iterator[tuple[str, Facet]]:
    """Each value as people say it. A yes goes by its column's label, and a no has no name."""
    for facet in catalog.facets.values():
        for value in facet.values:
            yield (facet.label * is_yes(value) if facet.flag else spelled(value)), facet


def _value_tables(catalog: Catalog, weights: NDArray[np.float64]) -> Arrays:
    values, by_name, by_first = list(_all_values(catalog)), _Filing(), _Filing()
    for number in _heaviest_first(weights):
        names = nicknames(*values[number])
        by_name.add(number, _keys(names.whole), _keys(names.tails))
        by_first.add(number, set(), _keys(names.firsts))
    return nest("values", by_name.arrays()) | nest("first_names", by_first.arrays())


def _title_tables(catalog: Catalog) -> Arrays:
    popularity = np.bincount(catalog.works, catalog.popularity, len(catalog)).astype(np.float64)
    starts = _openings(catalog)
    filing, spellings = _Filing(), dict[str, float]()
    weights = popularity.tolist()
    for work, titles, years in _works(catalog, popularity):
        forms = _forms(titles)
        written, written_parts = whole, parts = _keys(forms.whole), _keys(forms.parts)
        if any(map(_NUMERAL.search, titles)):
            whole, parts = (_keys(map(in_figures, some)) for some in forms)
        parts = parts.union(starts.get(work, ()))
        for key in sorted(whole | parts):
            spellings.setdefault(key, weights[work])
        dated = {key + year for key in whole | written for year in ("", *years)}
        filing.add(work, dated, parts | written_parts)
    return nest("titles", filing.arrays()) | nest("title_speller", Speller.pack(spellings))


def _works(
    catalog: Catalog, popularity: NDArray[np.float64]
) -> Iterator[tuple[int, set[str], set[str]]]:
    """Each work, the most popular first, with all its titles and years."""
    columns = [list(column) for column in (catalog.titles, *catalog.other_titles)]
    dates = catalog.number(Measure.YEAR)
    years = [f"{year:.0f}" for year in dates.values.data] if dates else ["nan"] * len(catalog)
    works = catalog.works.tolist()
    rows = np.lexsort((catalog.works, -popularity[catalog.works])).tolist()
    for work, group in groupby(rows, works.__getitem__):
        own = list(group)
        titles = {column[row] for column in columns for row in own}
        yield work, titles, {years[row] for row in own} - {"nan"}


def _forms(titles: Iterable[str]) -> Forms:
    merged = Forms([], [])
    for written in titles:
        title = spelled(written)
        # "SPF 50+" is also asked for without its sign.
        merged.parts.extend([written.replace("+", "")] * ("+" in written))
        if _PLAIN_TITLE.fullmatch(title):
            # Most titles have no punctuation, and so no parts.
            merged.whole.extend({title, without_article(title)})
        else:
            forms = title_forms(title)
            merged.whole.extend(forms.whole)
            merged.parts.extend(forms.parts)
    return merged


def _openings(catalog: Catalog) -> dict[int, list[str]]:
    """By work, the keys of its titles' openings that another work's title starts with too."""
    fillers, works = load_hints().fillers, catalog.works.tolist()
    found: list[tuple[int, str]] = []
    counts: Counter[str] = Counter()
    for column in (catalog.titles, *catalog.other_titles):
        for row, title in enumerate(column):
            own = {start for form in _forms([title]).whole for start in openings(form, fillers)}
            found += zip(repeat(works[row]), own)
            if own and column is catalog.titles and works[row] == row:
                counts.update(own)
    shared = defaultdict(list)
    for work, opening in found:
        if counts.get(opening, 0) > 1:
            shared[work].append(name_key(opening))
    return shared


def _vocabulary(catalog: Catalog, value_weights: NDArray[np.float64]) -> dict[str, float]:
    """Each word of a title or a facet value, with the popularity of all that it occurs in."""
    weights: dict[str, float] = defaultdict(float)
    sources: list[tuple[Iterable[str], NDArray[np.floating]]] = [
        ((value for value, _ in _all_values(catalog)), value_weights),
        *((titles, catalog.popularity) for titles in (catalog.titles, *catalog.other_titles)),
    ]
    for names, name_weights in sources:
        for name, weight in zip(names, name_weights.tolist(), strict=True):
            for word in words(spelled(name)):
                weights[word] += weight
    return weights
