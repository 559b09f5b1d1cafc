"""A data set: a catalogue, and dialogues about it in three splits."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Container, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from shelftalk.catalog import Catalog, Settings
from shelftalk.datasets.lines import readable
from shelftalk.datasets.recordings import (
    TUNING_SEED,
    VALIDATION_SEED,
    Recordings,
    count_mentions,
    hold_out,
    merge,
)
from shelftalk.dialogue import Training
from shelftalk.errors import ShelftalkError
from shelftalk.storage import digest

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class MissingFileError(ShelftalkError):
    """A part of a data set cannot be read because its file is not there."""


class Dataset(ABC):
    """Made by `load_dataset`. Each part is read when it is first used."""

    def __init__(self, name: str, folder: Path, settings: Settings | None = None) -> None:
        self.name = name
        self.folder = folder
        self._settings = settings
        self._unmerged: dict[Split, Recordings] = {}

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r} in {self.folder}>"

    @cached_property
    def train(self) -> Recordings:
        return tuple(map(merge, self.unmerged("train")))

    @cached_property
    def validation(self) -> Recordings:
        return tuple(map(merge, self.unmerged("validation")))

    @cached_property
    def test(self) -> Recordings:
        return tuple(map(merge, self.unmerged("test")))

    @cached_property
    def catalog(self) -> Catalog:
        """Its popularity is the number of dialogues in `train` that mention an item."""
        return self._catalog()

    @cached_property
    def item_ids(self) -> tuple[str, ...]:
        """In the order of the catalogue's rows."""
        return self._item_ids()

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """The SHA-256 of each file that is there."""
        return fingerprint_files(self.folder, self._files())

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader of results on this data must know."""
        return self._notes()

    def unmerged(self, split: Split) -> Recordings:
        """The dialogues with a turn for each message, as they were recorded."""
        if split not in self._unmerged:
            if split == "test" or self._has_validation():
                self._unmerged[split] = self._read(split)
            else:
                kept, held = hold_out(self._read("train"), VALIDATION_SEED)
                self._unmerged |= {"train": kept, "validation": held}
        return self._unmerged[split]

    def training_mentions(self) -> Counter[str]:
        """For each item id, how many dialogues of `train` mention it."""
        return count_mentions(self.unmerged("train"))

    def training(self) -> Training:
        return Training(self.train, self.validation, self._side_data())

    def tuning(self) -> Training:
        """For a method that validation will score. A tenth of `train` takes that split's place."""
        return Training(*hold_out(self.train, TUNING_SEED), self._side_data())

    def catalog_without(self, dialogues: Container[str]) -> Catalog:
        """The catalogue with a popularity that does not count the dialogues of these ids."""
        try:
            train = self.unmerged("train")
        except MissingFileError:
            return self.catalog
        if len(others := [one for one in train if one.id not in dialogues]) == len(train):
            return self.catalog
        return with_popularity(self.catalog, count_mentions(others))

    @abstractmethod
    def _read(self, split: Split) -> Recordings: ...

    @abstractmethod
    def _has_validation(self) -> bool:
        """Whether the data set brings its own validation split."""

    @abstractmethod
    def _catalog(self) -> Catalog: ...

    @abstractmethod
    def _item_ids(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _files(self) -> list[Path]: ...

    @abstractmethod
    def _notes(self) -> tuple[str, ...]: ...

    def _side_data(self) -> Mapping[str, Path]:
        return {}


def with_popularity(catalog: Catalog, counts: Counter[str]) -> Catalog:
    """`counts` are by id. Without any, all items are equally popular."""
    catalog = copy(catalog)
    catalog.popularity = np.array([counts[id_] if counts else 1 for id_ in catalog.ids], np.float32)
    catalog.popularity.flags.writeable = False
    catalog.fingerprint = digest(catalog.fingerprint, catalog.popularity.tobytes())
    return catalog


def fingerprint_files(folder: Path, files: list[Path]) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): sha256(file) for file in files if file.is_file()}


def sha256(path: Path) -> str:
    with readable(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
