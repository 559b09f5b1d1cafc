"""Building the tables of a `NameIndex`.

Each table files `2 * thing + whole` under a name key, the most popular thing first. A thing is a
row, or a facet value numbered across all facets.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.columns import Facet, Measure
from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.nicknames import nicknames
from shelftalk.catalog.packed import Lookup
from shelftalk.catalog.spelling import Speller
from shelftalk.catalog.titles import Forms, in_figures, openings, title_forms
from shelftalk.catalog.words import name_key, words
from shelftalk.storage import Arrays, nest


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

    def add(self, thing: int, whole: Iterable[str], partial: Iterable[str]) -> None:
        keys = dict.fromkeys(partial, False) | dict.fromkeys(whole, True)
        keys.pop("", None)
        self._keys += keys
        self._entries.extend(2 * thing + is_whole for is_whole in keys.values())

    def arrays(self) -> Arrays:
        return Lookup.of(self._keys, self._entries).arrays()


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(name_key, set(names)))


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
            yield (facet.label * is_yes(value) if facet.flag else value), facet


def _value_tables(catalog: Catalog, weights: NDArray[np.float64]) -> Arrays:
    values, by_name, by_first = list(_all_values(catalog)), _Filing(), _Filing()
    for number in _heaviest_first(weights):
        names = nicknames(*values[number])
        by_name.add(number, _keys(names.whole), _keys(names.tails))
        by_first.add(number, (), _keys(names.firsts))
    return nest("values", by_name.arrays()) | nest("first_names", by_first.arrays())


def _title_tables(catalog: Catalog) -> Arrays:
    popularity = np.bincount(catalog.works, catalog.popularity, len(catalog)).astype(np.float64)
    rows_of: dict[int, list[int]] = defaultdict(list)
    for row, work in enumerate(catalog.works.tolist()):
        rows_of[work].append(row)
    works = [work for work in _heaviest_first(popularity) if work in rows_of]
    shared = _shared_openings(catalog, works)
    filing, spellings = _Filing(), dict[str, float]()
    for work in works:
        forms = _forms(catalog, rows_of[work])
        whole = {in_figures(form) for form in forms.whole}
        parts = {in_figures(form) for form in forms.parts}
        parts |= _openings(forms) & shared
        whole_keys, part_keys = _keys(whole), _keys(parts)
        for key in sorted(whole_keys | part_keys):
            spellings.setdefault(key, popularity[work])
        whole_keys |= _keys(forms.whole)
        whole_keys |= {key + year for key in whole_keys for year in _years(catalog, rows_of[work])}
        filing.add(work, whole_keys, part_keys | _keys(forms.parts))
    return nest("titles", filing.arrays()) | nest("title_speller", Speller.pack(spellings))


def _forms(catalog: Catalog, rows: list[int]) -> Forms:
    titles = {column[row] for column in (catalog.titles, *catalog.other_titles) for row in rows}
    merged = Forms([], [])
    for forms in map(title_forms, titles):
        merged.whole.extend(forms.whole)
        merged.parts.extend(forms.parts)
    return merged


def _years(catalog: Catalog, rows: list[int]) -> set[str]:
    column = catalog.number(Measure.YEAR)
    return {f"{column.values[row]:.0f}" for row in rows} - {"nan"} if column else set()


def _openings(forms: Forms) -> set[str]:
    return {start for form in forms.whole for start in openings(form, load_hints().fillers)}


def _shared_openings(catalog: Catalog, works: list[int]) -> set[str]:
    counts: Counter[str] = Counter()
    for work in works:
        counts.update(_openings(title_forms(catalog.titles[work])))
    return {opening for opening, count in counts.items() if count > 1}


def _vocabulary(catalog: Catalog, value_weights: NDArray[np.float64]) -> dict[str, float]:
    """Each word of a title or a facet value, with the popularity of all that it occurs in."""
    weights: dict[str, float] = defaultdict(float)
    sources: list[tuple[Iterable[str], NDArray[np.floating]]] = [
        ((value for value, _ in _all_values(catalog)), value_weights),
        *((titles, catalog.popularity) for titles in (catalog.titles, *catalog.other_titles)),
    ]
    for names, name_weights in sources:
        for name, weight in zip(names, name_weights.tolist(), strict=True):
            for word in words(name):
                weights[word] += weight
    return weights
