"""A user's own data set: a folder with a catalogue and logs of dialogues."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from shelftalk.catalog import Catalog, Settings, read_catalog
from shelftalk.catalog.formats import short_name
from shelftalk.catalog.formats.folder import contents, data_files
from shelftalk.catalog.settings import settings_beside
from shelftalk.datasets.dataset import SPLITS, Dataset, MissingFileError, Split
from shelftalk.datasets.lines import readable
from shelftalk.datasets.log_format import read_dialogues
from shelftalk.datasets.recordings import TEST_SEED, Recordings, count_mentions, hold_out
from shelftalk.dialogue import Recording
from shelftalk.errors import ShelftalkError
from shelftalk.storage import digest

_WHOLE = "dialogues.jsonl"
_SPLIT_FILES: Mapping[Split, str] = {split: f"{split}.jsonl" for split in SPLITS}
_LOGS = (_WHOLE, *_SPLIT_FILES.values())
_CATALOG_NAMES = ("catalog", "catalogue")


def logs_in(folder: Path) -> list[str]:
    with readable(folder):
        return [name for name in _LOGS if (folder / name).is_file()]


def holds_dataset(folder: Path) -> bool:
    """A folder of nothing but train.jsonl and test.jsonl may be a catalogue in parts."""
    logs = logs_in(folder)
    return _WHOLE in logs or bool(logs and _catalog_candidates(folder))


class OwnDataset(Dataset):
    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        super().__init__(folder.resolve().name, folder, settings)
        self._logs = logs_in(folder)
        if not self._logs:
            raise ShelftalkError(
                f"{folder} has no dialogues. Put {_WHOLE} there, or train.jsonl and test.jsonl."
            )
        if _WHOLE in self._logs and len(self._logs) > 1:
            raise ShelftalkError(f"{folder} has both {_WHOLE} and {self._logs[1]}. Remove one.")
        self._catalog_path = _find_catalog(folder)

    def _read(self, split: Split) -> Recordings:
        if _WHOLE in self._logs:
            rest, test = hold_out(self._recordings[_WHOLE], TEST_SEED)
            return test if split == "test" else rest
        if (name := _SPLIT_FILES[split]) not in self._logs:
            raise MissingFileError(f"There is no {split} split. Put {name} in {self.folder}.")
        return self._recordings[name]

    def _has_validation(self) -> bool:
        return _SPLIT_FILES["validation"] in self._logs

    def _catalog(self) -> Catalog:
        counts = count_mentions(self.unmerged("train") if self._has_training() else ())
        if not counts:
            return self._listed
        catalog = copy(self._listed)
        catalog.popularity = np.zeros(len(catalog), np.float32)
        for item, count in counts.items():
            catalog.popularity[catalog.row(item)] = count
        catalog.popularity.flags.writeable = False
        catalog.fingerprint = digest(catalog.fingerprint, catalog.popularity.tobytes())
        return catalog

    def _item_ids(self) -> tuple[str, ...]:
        return tuple(self._listed.ids)

    def _files(self) -> list[Path]:
        path = self._catalog_path
        beside = self.folder / settings_beside(path).name
        parts = data_files(path) if path.is_dir() else [path]
        return [*parts, beside, *(self.folder / name for name in self._logs)]

    def _notes(self) -> tuple[str, ...]:
        if _WHOLE not in self._logs:
            return ()
        return (f"The test split is about a tenth of {_WHOLE}, chosen by each dialogue's id.",)

    def _has_training(self) -> bool:
        return _WHOLE in self._logs or _SPLIT_FILES["train"] in self._logs

    @cached_property
    def _listed(self) -> Catalog:
        return read_catalog(self._catalog_path, self._settings)

    @cached_property
    def _recordings(self) -> dict[str, Recordings]:
        """All logs are read together, so that no dialogue can be in two splits."""
        places: dict[str, str] = {}
        return {
            name: read_dialogues(self.folder / name, partial(self._check, name, places))
            for name in self._logs
        }

    def _check(self, log: str, places: dict[str, str], recording: Recording) -> None:
        if recording.id in places:
            raise ValueError(f"{places[recording.id]} already has a dialogue {recording.id!r}")
        places[recording.id] = log
        named = [item.id for turn in recording.turns for item in turn.items]
        for item in dict.fromkeys([*named, *recording.opinions]):
            if self._listed.row(item) is None:
                raise ValueError(
                    f"{self._catalog_path.name} has no item with the id {item!r} "
                    f"(its first is {self._listed.ids[0]!r})"
                )


def _catalog_candidates(folder: Path) -> list[Path]:
    with readable(folder):
        named = [path for path in contents(folder) if short_name(path).lower() in _CATALOG_NAMES]
        return named or [path for path in data_files(folder) if path.name not in _LOGS]


def _find_catalog(folder: Path) -> Path:
    found = _catalog_candidates(folder)
    if not found:
        raise ShelftalkError(f"{folder} has no catalogue. Put one there, such as catalog.csv.")
    if len(found) > 1:
        raise ShelftalkError(
            f"Both {found[0].name} and {found[1].name} in {folder} could be the catalogue. "
            "Give the name 'catalog' to one file only, as in catalog.csv."
        )
    return found[0]
