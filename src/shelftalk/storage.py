"""Where files are kept, and a cache of memory-mapped arrays."""

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash
from numpy.typing import NDArray

from shelftalk.errors import warn

Arrays = dict[str, NDArray[Any]]

_MANIFEST = "manifest.json"
_FORMAT = 2
_SCRATCH = ".draft-"
_DIGEST = re.compile("[0-9a-f]{32}")
"""How entries are named. Nothing else in the cache's folder is ever pruned."""
_SOURCES = "sources"
_DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError)
_MOST_ENTRIES = 64
_DAY = 24 * 60 * 60
_IDLE_SECONDS = 90 * _DAY


def cache_folder() -> Path:
    return Path(os.environ.get("SHELFTALK_CACHE") or platformdirs.user_cache_dir("shelftalk"))


def data_folder() -> Path:
    return Path(os.environ.get("SHELFTALK_DATA") or platformdirs.user_data_dir("shelftalk"))


def digest(*parts: str | bytes) -> str:
    hasher = xxhash.xxh3_128()
    for part in parts:
        hasher.update(part.encode(errors="surrogatepass") if isinstance(part, str) else part)
        hasher.update(b"\0")
    return hasher.hexdigest()


def cached(kind: str, key: str, build: Callable[[], Arrays]) -> Arrays:
    """The read-only arrays that `build` makes, from the cache if they are there.

    `key` must change whenever the result would, the code that builds it included. If it starts with
    a catalogue's fingerprint, the entry goes when that is superseded. A damaged entry is rebuilt,
    and a cache that cannot be written is done without; both give a warning.
    """
    folder = cache_folder() / kind / f"{key}.{_FORMAT}"
    if os.path.exists(folder):  # noqa: PTH110 - unlike Path.exists, it survives a locked folder
        try:
            return _load(folder)
        except _DAMAGE:
            # Unless another process has just pruned it.
            if folder.exists():
                warn(f"The cache entry {folder} is damaged, so it is being rebuilt.")
                remove(folder)
    arrays = build()
    try:
        _save(arrays, folder)
        prune(folder.parent)
        return _load(folder)
    except _DAMAGE:
        warn_unwritable()
        return arrays


def warn_unwritable() -> None:
    warn(
        f"Cannot write to the cache {cache_folder()}, so every start repeats the indexing. "
        "Set SHELFTALK_CACHE to a folder with room that you can write to."
    )


def supersede(source: str, fingerprint: str) -> None:
    """Note what a source holds now, and remove the entries of what it held before."""
    note = cache_folder() / _SOURCES / digest(source)
    # Where the cache cannot be written, it cannot grow either.
    with suppress(OSError):
        before = note.read_bytes() if note.exists() else b""
        if before == fingerprint.encode():
            mark_used(note)
            return
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(fingerprint.encode())
        prune(note.parent)
        wanted = {other.read_bytes() for other in entries(note.parent)}
        if len(before) == len(fingerprint) and before.isalnum() and before not in wanted:
            for entry in entries_of(before.decode()):
                remove(entry)


def entries_of(fingerprint: str) -> list[Path]:
    """What `cached` keeps for one catalogue."""
    return [manifest.parent for manifest in cache_folder().glob(f"*/{fingerprint}*/{_MANIFEST}")]


def entries(folder: Path) -> list[Path]:
    """The entries of one kind, the last used first."""
    try:
        return sorted((p for p in folder.iterdir() if _DIGEST.match(p.name)), key=_idle_seconds)
    except OSError:
        return []


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def prune(folder: Path) -> None:
    """Remove the entries of one kind that have long gone unused, and killed processes' drafts."""
    for place, entry in enumerate(entries(folder)):
        if place >= _MOST_ENTRIES or _idle_seconds(entry) > _IDLE_SECONDS:
            remove(entry)
    for draft in folder.glob(f"{_SCRATCH}*"):
        if _idle_seconds(draft) > _DAY:
            shutil.rmtree(draft, ignore_errors=True)


def remove(entry: Path) -> None:
    """Others see the whole entry or none of it, and those who have it mapped keep their arrays."""
    with suppress(OSError), tempfile.TemporaryDirectory(dir=entry.parent, prefix=_SCRATCH) as trash:
        entry.rename(Path(trash) / entry.name)


def nest(prefix: str, arrays: Arrays) -> Arrays:
    """Name one part's arrays so that several parts can share an entry."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nest`."""
    start = f"{prefix}."
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def _idle_seconds(entry: Path) -> float:
    try:
        return time.time() - entry.stat().st_mtime
    except OSError:
        return 0.0


def _checksum(paths: dict[str, Path]) -> str:
    hasher = xxhash.xxh3_128(digest(*paths).encode())
    for path in paths.values():
        # Read and not mapped, so that checking adds nothing to the memory of the process.
        with path.open("rb") as file:
            while block := file.read(1 << 18):
                hasher.update(block)
    return hasher.hexdigest()


def _paths(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    return {name: folder / f"{number}.npy" for number, name in enumerate(names)}


def _load(folder: Path) -> Arrays:
    manifest = json.loads((folder / _MANIFEST).read_text("utf-8"))
    paths = _paths(folder, manifest["arrays"])
    if manifest["format"] != _FORMAT or manifest["checksum"] != _checksum(paths):
        raise ValueError("not as it was saved")
    mark_used(folder)
    # A plain view of the map: numpy's memmap subclass makes every slice several times slower.
    return {
        name: np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        for name, path in paths.items()
    }


def _save(arrays: Arrays, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=_SCRATCH) as scratch:
        draft = Path(scratch) / "entry"
        draft.mkdir()
        paths = _paths(draft, arrays)
        for name, path in paths.items():
            np.save(path, arrays[name], allow_pickle=False)
        manifest = {"format": _FORMAT, "arrays": list(arrays), "checksum": _checksum(paths)}
        (draft / _MANIFEST).write_text(json.dumps(manifest), "utf-8")
        try:
            draft.rename(folder)
        except OSError:
            # Another process may have finished the same entry first.
            if not (folder / _MANIFEST).exists():
                raise
