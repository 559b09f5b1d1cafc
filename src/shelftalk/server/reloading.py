"""Following the catalogue's files, so that an edit needs no restart."""

import gc
import logging
from contextlib import suppress
from pathlib import Path

from shelftalk.catalog import Catalog, read_catalog
from shelftalk.datasets import dataset_catalog
from shelftalk.errors import ShelftalkError
from shelftalk.language.wording.terms import counted
from shelftalk.server.engines import Engines
from shelftalk.server.settings import ServerSettings
from shelftalk.server.stamps import file_stamps

_log = logging.getLogger(__name__)
_LINE_FORMATS = {".csv", ".tsv", ".txt", ".jsonl", ".ndjson"}


class Reloader:
    def __init__(self, settings: ServerSettings, engines: Engines) -> None:
        self._settings, self._engines = settings, engines
        self._source = Path(settings.catalog) if settings.catalog else None
        self._seen = self._read = engines.current.stamps
        self._ended_its_line = self._ends_its_line()

    def check(self) -> None:
        """Files are read once they have changed, and then stood still since the last check."""
        before, self._seen = self._seen, file_stamps(self._settings)
        if self._seen != before or self._seen == self._read:
            return
        self._read = self._seen
        try:
            self._reload()
        except ShelftalkError as error:
            _log.warning("The catalogue changed, but the old one is still served. %s", error)
        # An index refers to itself, so its memory would otherwise wait for a full collection.
        frozen = gc.get_freeze_count()
        gc.unfreeze()
        gc.collect()
        if frozen:
            gc.freeze()

    def _reload(self) -> None:
        old, settings = self._engines.current.catalog, self._settings
        if settings.catalog:
            # A first look, so that a bad file is not indexed and its rows are not warned about.
            source = settings.catalog, settings.catalog_settings
            self._check_whole(old, (dataset_catalog(*source) or read_catalog(*source)).published())
        new = self._engines.open()
        if file_stamps(settings) != self._read or new.catalog.fingerprint == old.fingerprint:
            return
        self._engines.current, self._ended_its_line = new, self._ends_its_line()
        _log.info("The catalogue changed, and now has %s.", counted(new.catalog, len(new.catalog)))

    def _check_whole(self, old: Catalog, new: Catalog) -> None:
        """Half a table is still a table, and so is an error page saved in its place."""
        if len(new) < len(old) and self._ended_its_line and not self._ends_its_line():
            raise ShelftalkError(
                "The new file is shorter and stops in mid-line, as if half written. "
                "If it is whole, end it with a line break."
            )
        if old.roles.keys().isdisjoint(new.roles):
            raise ShelftalkError(
                "The new file has none of the old one's columns. If that is meant, restart."
            )

    def _ends_its_line(self) -> bool:
        if self._source is None or self._source.suffix.lower() not in _LINE_FORMATS:
            return True
        with suppress(OSError), self._source.open("rb") as file:
            file.seek(-2, 2)
            # In UTF-16 a line break has a zero byte beside it.
            return file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
        return False
