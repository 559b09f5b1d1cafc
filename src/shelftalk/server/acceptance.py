"""The owner's word that a version of the catalogue is meant, whatever it looks like.

It is a note beside the catalogue, so that it reaches every worker and machine that reads that.
"""

import hashlib
from pathlib import Path

from shelftalk.errors import ShelftalkError
from shelftalk.server.stamps import acceptance_note, catalog_files
from shelftalk.storage import digest


def accept(catalog: str, settings: Path | None) -> None:
    if not Path(catalog).exists():
        raise ShelftalkError(f"{catalog} is no file or folder. Give the one that is served.")
    note = acceptance_note(catalog)
    try:
        note.write_text(_version(catalog, settings), "ascii")
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {note}: {error.strerror}. Run this as someone who may change the "
            "catalogue, or restart the server."
        ) from None


def is_accepted(catalog: str, settings: Path | None) -> bool:
    try:
        return acceptance_note(catalog).read_bytes() == _version(catalog, settings).encode()
    except OSError:
        return False


def _version(catalog: str, settings: Path | None) -> str:
    digests = []
    for path in filter(Path.exists, catalog_files(catalog, settings)):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(*digests)
