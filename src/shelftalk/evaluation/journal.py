"""Writing a run so that it survives a kill, and can be shared between processes.

Files only grow. After each batch, method.json is replaced at once by one that gives their sizes,
and whatever lies past those sizes is dropped on resuming.
"""

import json
import os
import platform
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock, Timeout

from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.failures import failed_calls
from shelftalk.evaluation.runs import (
    FORMAT,
    METHOD_FILE,
    RESULTS_FILE,
    RUN_FILE,
    Result,
    Run,
    is_intact,
    read_record,
    read_results,
)
from shelftalk.llm import Usage
from shelftalk.methods.code_version import NO_SOURCE
from shelftalk.storage import digest

_LOCK = ".lock"
_DRAFT = ".draft"
_LONGEST_NAME = 200
_PACKAGES = ("shelftalk", "numpy", "scipy", "onnxruntime", "lightgbm", "torch")


@dataclass(frozen=True, slots=True)
class Entry:
    """What makes a method's results its own. A run refuses another entry of the same name."""

    name: str
    config: Mapping[str, Any]
    seeds: Sequence[int]
    source: Mapping[str, str]
    """Whatever else the results depend on, such as an encoder's name or a file's fingerprint."""
    code: str | None = None
    """The method's `code_version`. A file of predictions has none."""

    def as_record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "config": dict(self.config),
            "seeds": list(self.seeds),
            "source": dict(self.source),
        }


class Journal:
    """One method's part of a run. Get it from `open_journal`, and write from one thread."""

    def __init__(self, folder: Path, record: dict[str, Any]) -> None:
        self.folder = folder
        self._record = record
        self._models: dict[str, Usage] = {}

    @property
    def complete(self) -> bool:
        return bool(self._record["complete"])

    def holds(self, name: str) -> bool:
        """Whether a batch has been written to the file of this name."""
        return name in self._record["sizes"]

    def done(self) -> set[tuple[int, str]]:
        """The seed and key of each result so far."""
        if not self.holds(RESULTS_FILE):
            return set()
        return {(result.seed, result.key) for result in read_results(self.folder / RESULTS_FILE)}

    def prepared(self, seed: int, seconds: float, notes: Iterable[str]) -> None:
        """Note how the method was made ready. The first time counts, as later ones are cached."""
        training = self._record["training_by_seed"]
        training.setdefault(str(seed), seconds)
        self._record["seconds"]["training"] = sum(training.values()) / len(training)
        self._record["notes"] = list(dict.fromkeys([*self._record["notes"], *notes]))
        self._commit()

    def append(
        self,
        results: Iterable[Result],
        seconds: float,
        lines: Mapping[str, Iterable[object]] | None = None,
    ) -> None:
        """Add a batch, all or nothing. `lines` go to the protocol's own files, by their names."""
        for name, rows in {RESULTS_FILE: map(vars, results), **(lines or {})}.items():
            path = self.folder / name
            # A file that no commit has named yet may hold the start of a killed batch.
            with writing(path), path.open("ab" if name in self._record["sizes"] else "wb") as file:
                file.write("".join(json.dumps(row) + "\n" for row in rows).encode())
                self._record["sizes"][name] = file.tell()
        self._record["seconds"]["inference"] += seconds / len(self._record["seeds"])
        self._commit()

    @contextmanager
    def metering(self, usage: Usage | None) -> Iterator[None]:
        """Add the model calls that are made inside to the record, even if the work is cut short."""
        if usage is None:
            yield
            return
        before = usage.snapshot()
        try:
            yield
        except BaseException:
            # The work will be redone, and its failures counted then.
            self._spend(replace(usage.since(before), failures=Counter()))
            raise
        self._spend(usage.since(before))

    @contextmanager
    def scoring(self, usage: Usage | None, **others: Usage) -> Iterator[None]:
        """As `metering`, for calls that the scores rest on. `others` are those of other roles."""
        self._models = others | ({"method": usage} if usage else {})
        before = {role: one.snapshot() for role, one in self._models.items()}
        with self.metering(usage):
            yield
        # They are committed with their batch, so those of one that is redone count once.
        for role, one in self._models.items():
            tallies, used = self._record.setdefault("scored_calls", {}), one.since(before[role])
            used += Usage.from_record(tallies[role]) if role in tallies else Usage()
            tallies[role] = used.as_record()

    def require_answers(self) -> None:
        """Where most calls to a model failed, the scores would be those of the fallbacks."""
        for role, tally in self._record.get("scored_calls", {}).items():
            if (used := Usage.from_record(tally)).mostly_failed:
                self.fail(failed_calls(role, used))

    def fail(self, cause: str) -> NoReturn:
        """Disown the results, so that none is reported and the next attempt starts afresh.

        The files stay until then, to show what went wrong. What was paid stays on the record.
        """
        self._record |= {"sizes": {}, "scored_calls": {}}
        self._record["seconds"]["inference"] = 0.0
        self._record.get("usage", {}).update(failures={})
        self._commit()
        for usage in self._models.values():
            usage.forget_useless()
        raise ShelftalkError(f"{self._record['name']} gets no scores: {cause}")

    def finish(self, summary: Mapping[str, float]) -> None:
        self.require_answers()
        self._record |= {"summary": dict(summary), "complete": True}
        self._commit()

    def _spend(self, usage: Usage) -> None:
        if "usage" in self._record:
            usage += Usage.from_record(self._record["usage"])
        self._record["usage"] = usage.as_record()
        self._commit()

    def _commit(self) -> None:
        replace_record(self.folder / METHOD_FILE, self._record)


def installed_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return versions


def start_run(run: Run, entries: Iterable[Entry]) -> None:
    """Make the run's folder, or check that the run in it is this one and takes these entries."""
    header = {
        "format": FORMAT,
        "protocol": run.protocol,
        "dataset": run.dataset,
        "settings": dict(run.settings),
        "fingerprints": dict(run.fingerprints),
        "versions": dict(run.versions),
        "notes": list(run.notes),
    }
    with writing(run.path):
        _require_run_or_nothing(run.path)
        run.path.mkdir(parents=True, exist_ok=True)
        with FileLock(run.path / _LOCK):
            if (run.path / RUN_FILE).exists():
                _require_same_run(run.path, header)
            else:
                replace_record(run.path / RUN_FILE, header)
    for entry in entries:
        _earlier_record(method_folder(run.path, entry.name), entry)


@contextmanager
def open_journal(run: Path, entry: Entry) -> Iterator[Journal]:
    """Take up a method where it stopped. If another process has it, wait for that one first."""
    folder = method_folder(run, entry.name)
    lock = FileLock(folder / _LOCK)
    with writing(folder):
        folder.mkdir(exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            warn(f"Another process is writing {folder}. Waiting for it.")
            lock.acquire()
    try:
        yield Journal(folder, _resumed(folder, entry) or _new_record(run, entry))
    finally:
        lock.release()


def method_folder(run: Path, name: str) -> Path:
    safe = re.sub(r"^\.|[^\w.+=@ -]", "_", name)
    if len(safe.encode()) > _LONGEST_NAME:
        safe = f"{safe.encode()[:_LONGEST_NAME].decode(errors='ignore')}-{digest(name)[:8]}"
    return run / (f"_{safe}" if safe.lower() == RUN_FILE else safe)


def _new_record(run: Path, entry: Entry) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **entry.as_record(),
        "code": entry.code,
        "position": len(list(run.glob(f"*/{METHOD_FILE}"))),
        "seconds": {"training": 0.0, "inference": 0.0},
        "training_by_seed": {},
        "notes": [],
        "sizes": {},
        "complete": False,
    }


def _resumed(folder: Path, entry: Entry) -> dict[str, Any] | None:
    if (record := _earlier_record(folder, entry)) is None:
        return None
    if not is_intact(folder, record):
        warn(f"Files in {folder} have been cut short or removed, so {entry.name} starts again.")
        return None
    for name, size in record["sizes"].items():
        path = folder / Path(name).name
        if path.stat().st_size > size:
            with writing(path):
                os.truncate(path, size)
    return record


def _earlier_record(folder: Path, entry: Entry) -> dict[str, Any] | None:
    """None unless there are results to keep, so that an attempt that failed binds nobody."""
    if not (folder / METHOD_FILE).exists():
        return None
    record = read_record(folder / METHOD_FILE)
    change = first_change(record, entry.as_record()) or code_change(record, entry.code)
    if not record.get("sizes"):
        # Model calls that were paid for before the first batch ended stay on the record.
        return record if "usage" in record and not change else None
    if change:
        raise ShelftalkError(
            f"{folder.parent} already holds results of {entry.name}, but {change}. "
            f"Give another folder to --out, or delete {folder}."
        )
    return record


def _require_run_or_nothing(folder: Path) -> None:
    if not folder.exists():
        return
    # Listed first: another process makes run.json before anything else that would count.
    empty = folder.is_dir() and {path.name for path in folder.iterdir()} <= {_LOCK, _DRAFT}
    if empty:
        return
    if not (folder / RUN_FILE).is_file():
        raise ShelftalkError(f"{folder} exists and is not a run. Give --out a new or empty folder.")
    read_record(folder / RUN_FILE)


def _require_same_run(folder: Path, header: Mapping[str, Any]) -> None:
    stored = read_record(folder / RUN_FILE)
    binding = {key: header[key] for key in ("protocol", "dataset", "settings", "fingerprints")}
    if change := first_change(stored, binding):
        raise ShelftalkError(
            f"{folder} holds a different run: {change}. "
            "Use the same settings and data, or give another folder to --out."
        )
    if change := first_change(stored, {"versions": header["versions"]}):
        warn(f"{folder} was started with other software: {change}.")


def code_change(record: Mapping[str, Any], code: str | None) -> str | None:
    """Words for why a method's record may be the work of other code than this."""
    if code is None or record.get("code") == code:
        return None
    if code.startswith(NO_SOURCE):
        return "its class has no source file, so its code may have changed"
    if "code" in record:
        return "its code has changed"
    # 0.1.0 recorded no code. What its own methods finished stands as the work of that release.
    if "usage" in record and Usage.from_record(record["usage"]).mostly_failed:
        return "most of its model calls failed"
    if code.startswith("shelftalk:") and record.get("complete"):
        warn(f"The stored results of {record['name']} are those of shelftalk 0.1.0.")
        return None
    return "they do not say which code made them"


def first_change(
    stored: Mapping[str, Any], wanted: Mapping[str, Any], prefix: str = ""
) -> str | None:
    """Words for the first difference, if there is one."""
    for key, now in json.loads(json.dumps(wanted)).items():
        before = stored.get(key)
        if isinstance(before, dict) and isinstance(now, dict):
            if change := first_change(before, dict.fromkeys(before) | now, f"{prefix}{key}."):
                return change
        elif before != now:
            return f"{prefix}{key} was {json.dumps(before)} and is now {json.dumps(now)}"
    return None


def replace_record(path: Path, record: Mapping[str, Any]) -> None:
    draft = path.with_name(_DRAFT)
    with writing(path):
        draft.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
        draft.replace(path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {path}: {error.strerror}. "
            "Give --out a folder with room that you can write to."
        ) from error
