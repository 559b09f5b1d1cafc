"""Telling whether a file or folder has changed, without reading large files at every start."""

import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from shelftalk.catalog.formats.faults import UnreadableError, blaming
from shelftalk.catalog.formats.folder import contents, data_files
from shelftalk.catalog.formats.options import Limits
from shelftalk.storage import cache_folder, digest

_FORMAT = "1"
_LARGE_BYTES = 2**20
_SETTLED_NS = 3 * 10**9
"""Some file systems keep times to two seconds, so a newer file could change and keep its stamp."""


class _Stamp(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the time of modification, a program that copies or restores files cannot set this."""
    inode: int


class Snapshot:
    """A file or folder as it was when this was made."""

    def __init__(self, path: Path, limits: Limits) -> None:
        self._path = path
        with blaming(path):
            self._stamps = _stamps(path)
            limits.check_size(sum(stamp.size for stamp in self._stamps.values()))
            names = [entry.name for entry in contents(path)] if path.is_dir() else [path.name]
            self.digest = digest(*names, *map(_digest, self._stamps, self._stamps.values()))

    def check_unchanged(self) -> None:
        """Refuse what was read since, if it might not be the content that the digest stands for."""
        with blaming(self._path):
            if _stamps(self._path) != self._stamps:
                raise UnreadableError("it changed while it was read. Try again once it is saved.")


def _stamps(path: Path) -> dict[Path, _Stamp]:
    return {file: _stamp(file) for file in (data_files(path) if path.is_dir() else [path])}


def _stamp(path: Path) -> _Stamp:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("it is a pipe or a device. Save the data to a file first.")
    return _Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def _digest(path: Path, stamp: _Stamp) -> str:
    settled = time.time_ns() - max(stamp.modified_ns, stamp.changed_ns) > _SETTLED_NS
    if stamp.size < _LARGE_BYTES or not settled:
        return _hash(path)
    note = cache_folder() / "digests" / digest(str(path.resolve()))
    # A note only saves time, so one that cannot be read or written is done without.
    with suppress(OSError, ValueError):
        content, seal = note.read_text("ascii").split()
        if seal == _seal(content, stamp):
            return content
    content = _hash(path)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{content} {_seal(content, stamp)}", "ascii")
    return content


def _seal(content: str, stamp: _Stamp) -> str:
    """Ties a digest to a stamp, so that neither a stale note nor a damaged one is believed."""
    return digest(_FORMAT, content, *map(str, stamp))


def _hash(path: Path) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(2**20):
            hasher.update(block)
    return hasher.hexdigest()
