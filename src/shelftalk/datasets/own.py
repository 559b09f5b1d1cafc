"""A user's own data set: a folder with a catalogue and logs of dialogues."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path

from shelftalk.catalog import Catalog, Settings, read_catalog
from shelftalk.catalog.formats import short_name
from shelftalk.catalog.formats.folder import contents, data_files
from shelftalk.catalog.settings import SUFFIX, settings_beside
from shelftalk.datasets.dataset import SPLITS, Dataset, MissingFileError, Split, with_popularity
from shelftalk.datasets.lines import readable
from shelftalk.datasets.log_format import read_dialogues
from shelftalk.datasets.recordings import TEST_SEED, Recordings, count_mentions, hold_out
from shelftalk.dialogue import Recording
from shelftalk.errors import ShelftalkError

_WHOLE = "dialogues.jsonl"
_SPLIT_FILES: Mapping[Split, str] = {split: f"{split}.jsonl" for split in SPLITS}
_LOGS = (_WHOLE, *_SPLIT_FILES.values())
_CATALOG_NAMES = ("catalog", "catalogue")
_COPIED = "# Each export replaces this copy. To keep your own edits, delete this line.\n"


def logs_in(folder: Path) -> list[str]:
    with readable(folder):
        return [name for name in _LOGS if (folder / name).is_file()]


def holds_dataset(folder: Path) -> bool:
    """A folder of nothing but train.jsonl and test.jsonl may be a catalogue in parts."""
    logs = logs_in(folder)
    return _WHOLE in logs or bool(logs and _catalog_candidates(folder))


def settings_of(source: Path) -> Path:
    """Where the settings of a catalogue, or of a data set's catalogue, are or would be."""
    if not (source.is_dir() and holds_dataset(source)):
        return settings_beside(source)
    beside = settings_beside(_find_catalog(source))
    # The catalogue may have been renamed on its way here, and its settings not.
    others = sorted(source.glob(f"*{SUFFIX}"))
    if beside.exists() or not others:
        return beside
    if len(others) > 1:
        raise ShelftalkError(
            f"Both {others[0].name} and {others[1].name} in {source} could be the catalogue's "
            f"settings. Rename the right one to {beside.name}."
        )
    return others[0]


def send_settings(settings: Path, log: Path) -> Path | None:
    """Copy a catalogue's settings to the data set that this log is part of. Gives the copy.

    Without them, a model would be trained on the ignored columns, and would serve them.
    """
    if log.name not in _LOGS or not settings.is_file():
        return None
    is_whole = len(_catalog_candidates(log.parent)) == 1 and holds_dataset(log.parent)
    path = settings_of(log.parent) if is_whole else log.with_name(f"catalog{SUFFIX}")
    try:
        if path.exists() and (
            path.samefile(settings) or not path.read_bytes().startswith(_COPIED.encode())
        ):
            return None
        path.write_text(_COPIED + settings.read_text("utf-8-sig"), "utf-8")
    except OSError as error:
        raise ShelftalkError(
            f"Cannot copy the settings to {path}: {error.strerror}. Copy {settings} there yourself."
        ) from None
    return path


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
        return with_popularity(self._listed, counts) if counts else self._listed

    def _item_ids(self) -> tuple[str, ...]:
        return tuple(self._listed.ids)

    def _files(self) -> list[Path]:
        path = self._catalog_path
        beside = self.folder / settings_of(self.folder).name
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
        own = settings_of(self.folder)
        return read_catalog(self._catalog_path, self._settings or (own if own.is_file() else None))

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
