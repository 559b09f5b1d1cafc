"""A folder of vectors that grows a chunk at a time and can be memory-mapped at any moment.

`vectors` holds the bare numbers. `ledger` has a record per chunk, written after it: the keys of its
rows' texts and a checksum. Only chunks that match their records count, so after a kill or damage
exactly the others are written again. Neither file is ever shortened under a reader.
"""

import mmap
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from shelftalk.retrieval.encoder import Vectors

Keys = NDArray[np.uint64]

CHUNK_ROWS = 256
NO_KEY = 0

_LEDGER, _VECTORS = "ledger", "vectors"
_NUMBER = np.dtype("<f4")
_RECORD = np.dtype([("width", "<u8"), ("checksum", "<u8"), ("keys", "<u8", CHUNK_ROWS)])


@dataclass(frozen=True, eq=False)
class Saved:
    keys: Keys
    """Per row, in whole chunks. `NO_KEY` where a row's vector is absent or damaged."""
    vectors: Vectors
    damaged: bool = False

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.keys))


def claimed_keys(folder: Path) -> Keys:
    """The ledger's keys, without the cost of checking the vectors."""
    keys: Keys = _ledger(folder)["keys"]
    return np.asarray(keys[keys != NO_KEY])


def read_saved(folder: Path) -> Saved:
    ledger, numbers = _ledger(folder), _mapped(folder / _VECTORS)
    keys, width = np.zeros_like(ledger["keys"]), 1
    for chunk, record in enumerate(ledger):
        start = chunk * CHUNK_ROWS * int(record["width"])
        size = int(np.count_nonzero(record["keys"])) * int(record["width"])
        if size and _checksum(record["keys"], numbers[start : start + size]) == record["checksum"]:
            keys[chunk], width = record["keys"], int(record["width"])
    vectors = numbers[: len(numbers) // width * width].reshape(-1, width)
    return Saved(keys.ravel(), vectors, damaged=not np.array_equal(keys, ledger["keys"]))


def write_chunks(folder: Path, chunks: Iterable[tuple[int, Keys, Vectors]]) -> None:
    """Save each numbered chunk as it comes. Writing through a map would crash on a full disk."""
    with _opened(folder / _VECTORS) as vector_file, _opened(folder / _LEDGER) as ledger_file:
        for chunk, keys, vectors in chunks:
            numbers = np.ascontiguousarray(vectors, _NUMBER)
            padded = np.pad(keys, (0, CHUNK_ROWS - len(keys)))
            record = np.array((numbers.shape[1], _checksum(padded, numbers), padded), _RECORD)
            _write(vector_file, chunk * CHUNK_ROWS * numbers[0].nbytes, numbers)
            _write(ledger_file, chunk * _RECORD.itemsize, record)


def _checksum(keys: Keys, numbers: Vectors) -> int:
    return xxh3_64_intdigest(numbers.data, seed=xxh3_64_intdigest(keys.tobytes()))


def _ledger(folder: Path) -> NDArray[np.void]:
    try:
        content = (folder / _LEDGER).read_bytes()
    except OSError:
        content = b""
    return np.frombuffer(content, _RECORD, len(content) // _RECORD.itemsize)


def _mapped(path: Path) -> Vectors:
    try:
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return np.empty(0, _NUMBER)
    return np.frombuffer(content, _NUMBER, len(content) // _NUMBER.itemsize)


def _opened(path: Path) -> BinaryIO:
    """For writing anywhere, created if absent and never emptied."""
    return open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o666))


def _write(file: BinaryIO, offset: int, array: NDArray[Any]) -> None:
    file.seek(offset)
    file.write(array.tobytes())
    file.flush()
