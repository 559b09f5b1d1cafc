"""From a name or a folder to a data set, or to its catalogue."""

import os
from collections.abc import Mapping
from pathlib import Path

from shelftalk.catalog import Catalog, Settings, read_settings
from shelftalk.datasets.catalogs import CATALOGS, release_in
from shelftalk.datasets.dataset import Dataset
from shelftalk.datasets.inspired import Inspired
from shelftalk.datasets.opendialkg import Kind, OpenDialKG
from shelftalk.datasets.own import OwnDataset, holds_dataset
from shelftalk.datasets.published import Published
from shelftalk.datasets.redial import Redial
from shelftalk.datasets.sources import Source, sources
from shelftalk.errors import ShelftalkError

SettingsSource = Settings | str | os.PathLike[str] | None

_DIALOGUES: Mapping[str, type[Published]] = {
    "redial": Redial,
    "opendialkg": OpenDialKG,
    "inspired": Inspired,
}
_KINDS: Mapping[str, Kind] = {"opendialkg/films": "film", "opendialkg/books": "book"}


def load_dataset(source: str | os.PathLike[str], settings: SettingsSource = None) -> Dataset:
    """A published data set by its name, or a folder of the user's. Nothing is read until used.

    `settings` override how the columns of the catalogue are read.
    """
    name = os.fspath(source)
    if published := find_source(name):
        if name in _KINDS:
            return OpenDialKG(published, opened_settings(settings), _KINDS[name])
        if name not in _DIALOGUES:
            raise ShelftalkError(
                f"{name} is a catalogue without dialogues. Use {', '.join(_DIALOGUES)} or a folder."
            )
        return _DIALOGUES[name](published, opened_settings(settings))
    if not _is_folder(name):
        raise ShelftalkError(
            f"There is no data set {name!r}. Use one of {', '.join(sources())}, or the path of a "
            "folder with a catalogue and dialogues.jsonl."
        )
    return OwnDataset(Path(name), opened_settings(settings))


def dataset_catalog(
    source: str | os.PathLike[str], settings: SettingsSource = None
) -> Catalog | None:
    """The catalogue of a data set. None if that is none, or if a real file has its name."""
    name = os.fspath(source)
    if _is_own(name):
        return load_dataset(name, settings).catalog
    if release := release_in(name):
        return release.catalog(Path(name).resolve().name, opened_settings(settings), popular=True)
    published = find_source(name)
    if published is None or _is_shadowed(name, published):
        return None
    if name in CATALOGS:
        return CATALOGS[name](published, opened_settings(settings))
    return load_dataset(name, settings).catalog


def find_source(name: str) -> Source | None:
    """The published data set of that name, unless the user has one of their own there."""
    source = sources().get(name.partition("/")[0] if name in _KINDS else name)
    return None if source is None or _is_own(name) else source


def _is_shadowed(name: str, source: Source) -> bool:
    """Seen from the data folder, the name is a real path too, but that of the data set itself."""
    return Path(name).exists() and Path(name).resolve() != source.path.resolve()


def _is_folder(name: str) -> bool:
    return os.path.isdir(name)  # noqa: PTH112 - unlike Path.is_dir, it survives any name


def _is_own(name: str) -> bool:
    return _is_folder(name) and holds_dataset(Path(name))


def opened_settings(settings: SettingsSource) -> Settings | None:
    return read_settings(Path(settings)) if isinstance(settings, str | os.PathLike) else settings
