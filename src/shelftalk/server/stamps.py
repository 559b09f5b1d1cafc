"""Telling cheaply whether the files behind a served catalogue have changed."""

from contextlib import suppress
from pathlib import Path

from shelftalk.catalog.cells.dates import today
from shelftalk.catalog.formats.folder import data_files
from shelftalk.catalog.settings import settings_beside
from shelftalk.datasets.own import settings_of
from shelftalk.errors import ShelftalkError
from shelftalk.server.settings import ServerSettings

Stamps = dict[Path, tuple[int, ...]]


def file_stamps(settings: ServerSettings) -> Stamps:
    """Files that are missing or out of reach are left out."""
    files = [settings.catalog_settings] if settings.catalog_settings else []
    if source := settings.catalog:
        with suppress(OSError, ShelftalkError):
            files = [*catalog_files(source, settings.catalog_settings), acceptance_note(source)]
    # A sale starts or ends at midnight, with no change to any file.
    stamps: Stamps = {Path(): (today().toordinal(),)} if settings.catalog else {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps[file] = status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
    return stamps


def catalog_files(catalog: str, settings: Path | None) -> list[Path]:
    source = Path(catalog)
    data = data_files(source) if source.is_dir() else [source]
    return [settings or settings_of(source), *data]


def acceptance_note(catalog: str) -> Path:
    return settings_beside(Path(catalog)).with_suffix(".accepted")
