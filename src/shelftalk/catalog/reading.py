"""Reading a catalogue: source, table, layout, arrays. Only the first start does the work."""

import os
from functools import cache
from pathlib import Path

from shelftalk.catalog.build import build_arrays
from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.cells.dates import today
from shelftalk.catalog.formats import (
    Items,
    Snapshot,
    blaming,
    read_file,
    read_folder,
    read_items,
    short_name,
)
from shelftalk.catalog.inference import infer_layout
from shelftalk.catalog.listing import list_items
from shelftalk.catalog.outline import Outline
from shelftalk.catalog.settings import Settings, read_settings, settings_beside
from shelftalk.catalog.table import Table
from shelftalk.errors import ShelftalkError
from shelftalk.storage import Arrays, cached, digest

FilePath = str | os.PathLike[str]

_UNNAMED = "catalogue"


def read_catalog(source: FilePath | Items, settings: Settings | FilePath | None = None) -> Catalog:
    """Read a file, a folder, dicts or a data frame. Faults in rows are in `Catalog.warnings`.

    Without `settings`, those in `<file stem>.shelftalk.toml` beside the file apply, if it exists.
    """
    if isinstance(settings, str | os.PathLike):
        settings = read_settings(Path(settings))
    if isinstance(source, str | os.PathLike):
        return _from_path(Path(source), settings)
    return _from_items(source, settings or Settings())


@cache
def _code_version() -> str:
    """A hash of this package, so that no change to it can meet a stale cache entry."""
    package = Path(__file__).parent
    files = sorted((*package.rglob("*.py"), *package.glob("data/*.toml")))
    return digest(*(file.read_bytes() for file in files))


def _from_path(path: Path, given: Settings | None) -> Catalog:
    with blaming(path):
        name, beside = short_name(path), settings_beside(path)
        settings = given or (read_settings(beside) if beside.is_file() else Settings())
    snapshot = Snapshot(path, settings.limits)

    def build() -> Arrays:
        table = read_folder(path, settings) if path.is_dir() else read_file(path, settings)
        snapshot.check_unchanged()
        return _build(table, name, settings)

    fingerprint = fingerprint_of(settings, snapshot.digest, name)
    arrays = cached("catalog", fingerprint, build)
    if (current := _as_of_today(fingerprint, arrays)) != fingerprint:
        arrays = cached("catalog", current, build)
    return Catalog(name, current, arrays, settings.synonyms)


def _from_items(items: Items, settings: Settings) -> Catalog:
    table = read_items(items, settings.limits)
    fingerprint = fingerprint_of(
        settings, *(digest(name, *cells) for name, cells in table.columns.items())
    )
    arrays = _build(table, _UNNAMED, settings)
    return Catalog(_UNNAMED, _as_of_today(fingerprint, arrays), arrays, settings.synonyms)


def _as_of_today(fingerprint: str, arrays: Arrays) -> str:
    """The same file gives other prices once a sale has started or ended."""
    passed = int((arrays["sale_days"] <= today().toordinal()).sum())
    return digest(fingerprint, str(passed)) if passed else fingerprint


def fingerprint_of(settings: Settings, *content: str) -> str:
    return digest(*content, settings.model_dump_json(), _code_version())


def _build(table: Table, name: str, settings: Settings) -> Arrays:
    if not any(map(any, table.columns.values())):
        raise ShelftalkError(
            f"There are no items in {name!r}. Give each item a row, below a row of column names."
        )
    listing = list_items(table, settings)
    arrays = build_arrays(listing, infer_layout(listing.items, name, listing.settings))
    return arrays | {"outline": Outline.of(table, listing, settings).pack()}
