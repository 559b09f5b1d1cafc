"""A sweep's folder: every finished trial, and the runs that are put together from them.

SWEEP/sweep.json                     the format, and the runs in order
SWEEP/<run>/                         an ordinary run
SWEEP/.trials/<run>/<method>/<seed>/ a run of one method under one seed, its terms and its log
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from filelock import FileLock, Timeout

from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.journal import (
    code_change,
    first_change,
    method_folder,
    replace_record,
    start_run,
    writing,
)
from shelftalk.evaluation.replay.predictions import PREDICTIONS_FILE, seed_file
from shelftalk.evaluation.runs import (
    FORMAT,
    METHOD_FILE,
    RUN_FILE,
    is_intact,
    read_header,
    read_record,
    reading,
)
from shelftalk.llm import Usage

SWEEP_FILE = "sweep.json"

_TRIALS, _TERMS, _LOG, _LOCK = ".trials", "trial.json", "log.txt", ".lock"


def is_sweep(folder: Path) -> bool:
    return (folder / SWEEP_FILE).is_file()


def runs_of(folder: Path) -> list[Path]:
    with reading(folder / SWEEP_FILE):
        return [folder / Path(name).name for name in read_record(folder / SWEEP_FILE)["runs"]]


class SweepFolder:
    """A `place` is a trial's own path: its run's folder, its method's, and its seed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists() and not is_sweep(path):
            with writing(path):
                if not path.is_dir() or any(one.name[0] != "." for one in path.iterdir()):
                    raise ShelftalkError(
                        f"{path} exists and is not a sweep. Give --out a new or empty folder."
                    )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Nothing is written outside this."""
        lock = FileLock(self.path / _LOCK, blocking=False)
        try:
            with writing(self.path):
                self.path.mkdir(parents=True, exist_ok=True)
                try:
                    lock.acquire()
                except Timeout:
                    raise ShelftalkError(
                        f"Another sweep is writing {self.path}. Wait for it, or give another --out."
                    ) from None
            self._list([])
            yield
        finally:
            lock.release()

    def is_finished(self, place: Path, terms: Mapping[str, Any], code: str | None) -> bool:
        folder = self.path / _TRIALS / place
        if not (folder / _TERMS).exists():
            return False
        stored = read_record(folder / _TERMS)
        # With Ray, this machine need not have a data set's files. Those known both times count.
        before, now = stored.get("published", {}), terms["published"]
        stored["published"] = {name: before.get(name, now[name]) for name in now}
        methods, change = _methods_in(folder), first_change(stored, terms)
        if methods and not change:
            change = code_change(read_record(methods[0] / METHOD_FILE), code)
        if change:
            raise ShelftalkError(
                f"{self.path} already holds results of {place.parent}, but {change}. "
                f"Give another folder to --out, or delete {folder.parent}."
            )
        whole = all(is_intact(one, read_record(one / METHOD_FILE)) for one in methods)
        if not (intact := bool(methods) and whole and (folder / RUN_FILE).exists()):
            warn(f"Files in {folder} have been cut short or removed, so that trial runs again.")
        return intact

    def keep_log(self, place: Path, log: bytes) -> Path:
        path = self.path / _TRIALS / place / _LOG
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(log)
        return path

    def keep(
        self, place: Path, terms: Mapping[str, Any], code: str | None, files: Mapping[str, bytes]
    ) -> None:
        """It refuses a trial of other code, or whose data differ from its run's other trials'."""
        folder, run = self.path / _TRIALS / place, self.path / place.parts[0]
        with writing(folder):
            (folder / _TERMS).unlink(missing_ok=True)
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        if read_record(_methods_in(folder)[0] / METHOD_FILE).get("code") != code:
            raise ShelftalkError(
                "Its worker had other code for the method than the sweep started with. Install "
                "the same code on every node, and repeat the command."
            )
        start_run(replace(read_header(folder), path=run), ())
        # Last, since it marks the trial as finished.
        replace_record(folder / _TERMS, {"format": FORMAT, **terms})

    def assemble(self, rows: Mapping[str, Sequence[Path]]) -> Path:
        """Make one run of finished trials, which are given by the name of their row."""
        parts: dict[str, list[Path]] = {}
        floors: dict[str, list[Path]] = {}
        for name, places in rows.items():
            run, trials = self.path / places[0].parts[0], self.path / _TRIALS
            start_run(replace(read_header(trials / places[0]), path=run), ())
            parts[name] = [_methods_in(trials / place)[0] for place in places]
            # A protocol may add a floor to every run.
            floors |= {one.name: [one] for one in _methods_in(trials / places[0])[1:]}
        for position, (name, folders) in enumerate((parts | floors).items()):
            _merge(folders, name, position, method_folder(run, name))
        self._list([run.name])
        return run

    def _list(self, names: Sequence[str]) -> None:
        known = [run.name for run in runs_of(self.path)] if is_sweep(self.path) else []
        runs = list(dict.fromkeys([*known, *names]))
        replace_record(self.path / SWEEP_FILE, {"format": FORMAT, "runs": runs})


def _methods_in(run: Path) -> list[Path]:
    records = run.glob(f"*/{METHOD_FILE}")
    return [one.parent for one in sorted(records, key=lambda one: read_record(one)["position"])]


def _merge(folders: Sequence[Path], name: str, position: int, into: Path) -> None:
    """What the protocol's own command would have written, had it been given all the seeds."""
    records = [read_record(folder / METHOD_FILE) for folder in folders]
    first, sizes = records[0], dict[str, int]()
    with writing(into):
        into.mkdir(exist_ok=True)
        # Until its record is back, no reader takes the folder for a method.
        (into / METHOD_FILE).unlink(missing_ok=True)
        for old in into.glob("*.jsonl"):
            old.unlink()
        for folder, record in zip(folders, records, strict=True):
            for file in record["sizes"]:
                is_apart = file == PREDICTIONS_FILE and record is not first
                target = seed_file(record["seeds"][0]) if is_apart else file
                with (folder / file).open("rb") as part, (into / target).open("ab") as whole:
                    shutil.copyfileobj(part, whole)
                    sizes[target] = whole.tell()
    own_name = {"method": first["name"]} if first["name"] != name else {}
    merged = first | {"name": name, "position": position, "sizes": sizes}
    merged |= {
        "source": own_name | first["source"],
        "seeds": [seed for one in records for seed in one["seeds"]],
        "training_by_seed": {k: v for one in records for k, v in one["training_by_seed"].items()},
        "notes": list(dict.fromkeys(note for one in records for note in one["notes"])),
    }
    for part_name in ("seconds", "summary"):
        merged[part_name] = {
            k: fmean(one[part_name][k] for one in records) for k in first[part_name]
        }
    if spent := [Usage.from_record(one["usage"]) for one in records if "usage" in one]:
        merged["usage"] = sum(spent, Usage()).as_record()
    replace_record(into / METHOD_FILE, merged)
