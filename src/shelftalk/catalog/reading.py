"""Reading a catalogue: source, table, layout, arrays. Only the first start does the work."""

import hashlib
import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from shelftalk.catalog.build import build_arrays
from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.inference import infer_layout
from shelftalk.catalog.readers import Record, read_file, read_records
from shelftalk.catalog.settings import Settings, read_settings, settings_beside
from shelftalk.catalog.table import Table
from shelftalk.errors import ShelftalkError
from shelftalk.storage import Arrays, cached, digest

FilePath = str | os.PathLike[str]

_UNNAMED = "catalogue"


def read_catalog(
    source: FilePath | Iterable[Record], settings: Settings | FilePath | None = None
) -> Catalog:
    """Read a CSV or JSON Lines file, or dicts. What is wrong with rows is in `Catalog.warnings`.

    Without `settings`, those in `<file stem>.shelftalk.toml` beside the file apply, if it exists.
    """
    if isinstance(settings, str | os.PathLike):
        settings = read_settings(Path(settings))
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), settings)
    return _from_records(source, settings or Settings())


@cache
def _code_version() -> str:
    """A hash of this package, so that no change to it can meet a stale cache entry."""
    package = Path(__file__).parent
    files = sorted((*package.rglob("*.py"), *package.glob("data/*.toml")))
    return digest(*(file.read_bytes() for file in files))


def _from_file(path: Path, given: Settings | None) -> Catalog:
    content = _file_digest(path)
    beside = settings_beside(path)
    settings = given or (read_settings(beside) if beside.is_file() else Settings())
    fingerprint = _fingerprint(settings, content, path.name)
    arrays = cached("catalog", fingerprint, lambda: _build(read_file(path), path.stem, settings))
    return Catalog(path.stem, fingerprint, arrays, settings.synonyms)


def _from_records(records: Iterable[Record], settings: Settings) -> Catalog:
    table = read_records(records)
    fingerprint = _fingerprint(settings, json.dumps(table.columns))
    return Catalog(_UNNAMED, fingerprint, _build(table, _UNNAMED, settings), settings.synonyms)


def _fingerprint(settings: Settings, *content: str) -> str:
    return digest(*content, settings.model_dump_json(), _code_version())


def _build(table: Table, name: str, settings: Settings) -> Arrays:
    if not any(map(any, table.columns.values())):
        raise ShelftalkError(
            f"There are no items in {name!r}. Give each item a row, below a row of column names."
        )
    settings.check_columns(table.columns)
    return build_arrays(table, infer_layout(table, name, settings), settings.synonyms)


def _file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest()
    except OSError as error:
        raise ShelftalkError(
            f"Cannot read the catalogue {path}: {error.strerror}. "
            "Give the path of a CSV or JSON Lines file."
        ) from None
