"""Where files are kept, and a cache of memory-mapped arrays."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash
from numpy.typing import NDArray

from shelftalk.errors import warn

Arrays = dict[str, NDArray[Any]]

_MANIFEST = "manifest.json"
_FORMAT = 1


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

    `key` must change whenever the result would, the code that builds it included. A damaged entry
    is rebuilt, and a cache that cannot be written is done without; both give a warning.
    """
    folder = cache_folder() / kind / key
    if folder.exists():
        try:
            return _load(folder)
        except (OSError, ValueError, KeyError, EOFError):
            warn(f"The cache entry {folder} is damaged, so it is being rebuilt.")
            shutil.rmtree(folder, ignore_errors=True)
    arrays = build()
    try:
        _save(arrays, folder)
        return _load(folder)
    except (OSError, ValueError, KeyError, EOFError):
        warn(
            f"Cannot write to the cache {cache_folder()}, so every start repeats the indexing. "
            "Set SHELFTALK_CACHE to a folder with room that you can write to."
        )
        return arrays


def nest(prefix: str, arrays: Arrays) -> Arrays:
    """Name one part's arrays so that several parts can share an entry."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nest`."""
    start = f"{prefix}."
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}


def _load(folder: Path) -> Arrays:
    manifest = json.loads((folder / _MANIFEST).read_text("utf-8"))
    if manifest["format"] != _FORMAT:
        raise ValueError("unknown format")
    # A plain view of the map: numpy's memmap subclass makes every slice several times slower.
    return {
        name: np.asarray(np.load(folder / f"{number}.npy", mmap_mode="r", allow_pickle=False))
        for number, name in enumerate(manifest["arrays"])
    }


def _save(arrays: Arrays, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".draft-") as scratch:
        draft = Path(scratch) / "entry"
        draft.mkdir()
        for number, array in enumerate(arrays.values()):
            np.save(draft / f"{number}.npy", array, allow_pickle=False)
        manifest = {"format": _FORMAT, "arrays": list(arrays)}
        (draft / _MANIFEST).write_text(json.dumps(manifest), "utf-8")
        try:
            draft.rename(folder)
        except OSError:
            # Another process may have finished the same entry first.
            if not (folder / _MANIFEST).exists():
                raise
