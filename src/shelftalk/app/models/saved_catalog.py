"""A catalogue as plain JSON, which does not depend on how a release infers or indexes columns.

`columns.json` says what each column is. A line of `items.jsonl` is an item's id and popularity, and
then its cells; one of `variants.jsonl` is its item's row, and then its cells. Ignored columns are
left out.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shelftalk.catalog import Catalog, Facet, Measure, Number, Role, Settings
from shelftalk.catalog.build import build_arrays
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.listing import Listing
from shelftalk.catalog.reading import fingerprint_of
from shelftalk.catalog.shops.sheet import as_list
from shelftalk.catalog.table import Table
from shelftalk.catalog.variants import Variants
from shelftalk.storage import Arrays, cached

_COLUMNS, _ITEMS, _VARIANTS = "columns.json", "items.jsonl", "variants.jsonl"


def save_catalog(catalog: Catalog, folder: Path) -> None:
    folder.mkdir()
    roles = {name: role for name, role in catalog.roles.items() if role is not Role.IGNORED}
    # A sum is worked out again on opening, so that it goes when one of its parts is withheld.
    read = (name for name, number in catalog.numbers.items() if not number.parts)
    roles |= {name: Role.NUMBER for name in read if name not in roles}
    own = {Role.ID: catalog.ids, Role.TITLE: catalog.titles}
    cells = (own[role] if role in own else _cells(catalog, name) for name, role in roles.items())
    heads = zip(catalog.ids, catalog.popularity.tolist(), strict=True)
    _write_lines(folder / _ITEMS, heads, *cells)
    varying = []
    if variants := catalog.variants:
        varying = [*variants.facets, *variants.numbers, *variants.texts]
        owners = np.repeat(np.arange(len(catalog)), np.diff(variants.offsets)).tolist()
        _write_lines(folder / _VARIANTS, owners, *(_cells(variants, name) for name in varying))
    about = {
        "name": catalog.name,
        "noun": catalog.noun,
        "plural": catalog.plural,
        "synonyms": dict(catalog.synonyms),
        "columns": [_described(catalog, name, role) for name, role in roles.items()],
        "varying": varying,
        "publish": [name for name in roles if name not in catalog.unvetted],
    }
    (folder / _COLUMNS).write_text(json.dumps(about, indent=2) + "\n", "utf-8")


def open_saved_catalog(folder: Path, content: str) -> Catalog:
    """`content` must change whenever the folder's files do."""
    about = json.loads((folder / _COLUMNS).read_bytes())
    settings = Settings(synonyms=about["synonyms"], publish=about.get("publish", ()))
    fingerprint = fingerprint_of(settings, content)
    arrays = cached("catalog", fingerprint, lambda: _build(folder, about, settings))
    return Catalog(about["name"], fingerprint, arrays, settings.synonyms)


def _described(catalog: Catalog, name: str, role: Role) -> dict[str, Any]:
    column: dict[str, Any] = {"name": name, "role": role, "label": name}
    if facet := catalog.facets.get(name):
        column |= {"label": facet.label, "people": facet.people, "flag": facet.flag}
    elif number := catalog.numbers.get(name):
        column |= {"label": number.label, "measure": number.measure, "unit": number.unit}
        column |= {"main": catalog.number(number.measure) is number}
        column |= {"derived": name not in catalog.roles}
    elif text := catalog.texts.get(name):
        column |= {"label": text.label, "main": catalog.description is text}
        column |= {"alias": text.values in catalog.other_titles}
    return column


def _cells(source: Catalog | Variants, name: str) -> Iterable[object]:
    match source.facets.get(name) or source.numbers.get(name):
        case Facet() as facet:
            return map(facet.values_of, range(len(source)))
        case Number() as number:
            return (None if np.isnan(value) else value for value in number.values.tolist())
    return source.texts[name].values


def _write_lines(path: Path, *columns: Iterable[object]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(row) + "\n" for row in zip(*columns, strict=True))


def _build(folder: Path, about: dict[str, Any], settings: Settings) -> Arrays:
    columns = tuple(
        Column(**c | {"role": Role(c["role"]), "measure": Measure(c.get("measure", "other"))})
        for c in about["columns"]
    )
    layout = Layout(columns, about["noun"], about["plural"])
    heads, items = _read_table(folder / _ITEMS, [column.name for column in columns])
    ids, counts = zip(*heads, strict=True)
    # Without an id column, an id is the item's row number in the original file.
    origins = range(len(ids)) if layout.with_role(Role.ID) else [int(id_) - 1 for id_ in ids]
    listing = Listing(items, settings, origins, Table())
    if about["varying"]:
        owners, variants = _read_table(folder / _VARIANTS, about["varying"])
        listing = replace(listing, variants=variants, variant_counts=np.bincount(owners).tolist())
    # A data set's popularity comes from its dialogues, and so is in no column.
    return build_arrays(listing, layout) | {"popularity": np.array(counts, np.float32)}


def _read_table(path: Path, names: list[str]) -> tuple[list[Any], Table]:
    """The first entry of each line, and the others as a reader of files would give them."""
    keys, columns = [], [list[str]() for _ in names]
    for key, *cells in _read_lines(path):
        keys.append(key)
        for column, cell in zip(columns, cells, strict=True):
            column.append(_as_cell(cell))
    return keys, Table(dict(zip(names, columns, strict=True)), [*range(1, len(keys) + 1)])


def _read_lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _as_cell(cell: list[str] | float | str | None) -> str:
    if isinstance(cell, list):
        return as_list(cell)
    if isinstance(cell, float):
        return np.format_float_positional(cell, trim="-")
    return cell or ""
