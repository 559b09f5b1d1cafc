"""Strings and look-up tables held in flat arrays, so that they can be memory-mapped."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import methodcaller
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from shelftalk.storage import Arrays

_encoded = methodcaller("encode", "utf-8", "replace")


@dataclass(frozen=True, eq=False)
class Strings:
    """A read-only list of strings."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        data, ends = bytearray(), array("q", [0])
        for encoded in map(_encoded, strings):
            data += encoded
            ends.append(len(data))
        return cls(np.frombuffer(data, np.uint8), np.array(ends, np.int64))

    def arrays(self) -> Arrays:
        return {"data": self.data, "offsets": self.offsets}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        view = self.data.data
        return (str(view[start:end], "utf-8") for start, end in pairwise(self.offsets.data))


@dataclass(frozen=True, eq=False)
class Lookup:
    """From a string to the integers filed under it. Only 64-bit hashes of the strings are kept."""

    hashes: NDArray[np.uint64]
    numbers: NDArray[np.int64]

    @classmethod
    def of(cls, keys: Iterable[str], numbers: ArrayLike | None = None) -> Self:
        """File each number under its key; without numbers, each key's position."""
        hashes = np.fromiter(map(xxh3_64_intdigest, map(_encoded, keys)), np.uint64)
        order = np.argsort(hashes, kind="stable")
        filed = order if numbers is None else np.asarray(numbers, np.int64)[order]
        return cls(hashes[order], filed.astype(np.int64, copy=False))

    def arrays(self) -> Arrays:
        return {"hashes": self.hashes, "numbers": self.numbers}

    def all(self, key: str) -> NDArray[np.int64]:
        hashed = np.uint64(xxh3_64_intdigest(_encoded(key)))
        start, end = self.hashes.searchsorted(hashed), self.hashes.searchsorted(hashed, "right")
        return self.numbers[start:end]

    def first(self, key: str) -> int | None:
        found = self.all(key)
        return int(found[0]) if len(found) else None
