"""Following the catalogue's files, so that an edit needs no restart."""

import gc
import logging
import shlex

from shelftalk.catalog import read_catalog
from shelftalk.datasets import dataset_catalog
from shelftalk.errors import ShelftalkError
from shelftalk.language.wording.terms import counted
from shelftalk.server.acceptance import is_accepted
from shelftalk.server.damage import Damage, find_damage
from shelftalk.server.engines import Engines
from shelftalk.server.settings import ServerSettings
from shelftalk.server.stamps import file_stamps

_log = logging.getLogger(__name__)
_KEPT = "The catalogue changed, but the old one is still served. %s"


class Reloader:
    def __init__(self, settings: ServerSettings, engines: Engines) -> None:
        self._settings, self._engines = settings, engines
        self._seen = self._read = engines.current.stamps

    def check(self) -> None:
        """Files are read once they have changed, and then stood still since the last check."""
        before, self._seen = self._seen, file_stamps(self._settings)
        if self._seen != before or self._seen == self._read:
            return
        self._read, damage = self._seen, [Damage.UNREADABLE]
        try:
            if not (found := self._damage()):
                self._replace()
            damage = found
        except ShelftalkError as error:
            _log.warning(_KEPT, error)
        finally:
            self._engines.refused = damage
        # An index refers to itself, so its memory would otherwise wait for a full collection.
        frozen = gc.get_freeze_count()
        gc.unfreeze()
        gc.collect()
        if frozen:
            gc.freeze()

    def _damage(self) -> list[Damage]:
        """A first look, so that a bad file is not indexed and its rows are not warned about."""
        source, columns = self._settings.catalog, self._settings.catalog_settings
        if source is None:
            return []
        new = dataset_catalog(source, columns) or read_catalog(source, columns)
        found = dict(find_damage(self._engines.current.catalog, new.published()))
        if not found or is_accepted(source, columns):
            return []
        causes = " ".join(f"{damage} {particulars}" for damage, particulars in found.items())
        flags = ["--settings", str(columns)] if columns else []
        command = shlex.join(["shelftalk", "accept", source, *flags])
        _log.warning(_KEPT, f"{causes} To serve it as it is, run: {command}")
        return list(found)

    def _replace(self) -> None:
        old, new = self._engines.current.catalog, self._engines.open()
        if file_stamps(self._settings) == self._read and new.catalog.fingerprint != old.fingerprint:
            self._engines.current = new
            size = counted(new.catalog, len(new.catalog))
            _log.info("The catalogue changed, and now has %s.", size)
