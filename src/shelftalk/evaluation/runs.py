"""A run: a folder of results, laid out alike for every protocol.

RUN/run.json                what was measured, on which data
RUN/<method>/method.json    the method's config, seeds and timings
RUN/<method>/results.jsonl  a `Result` a line
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shelftalk.errors import ShelftalkError, warn
from shelftalk.llm import Usage

FORMAT = 1
RUN_FILE = "run.json"
METHOD_FILE = "method.json"
RESULTS_FILE = "results.jsonl"


@dataclass(frozen=True)
class Result:
    """What one method scored on one instance, conversation or user, under one seed."""

    key: str
    """The same for every method and seed, so that results can be paired."""
    cluster: str
    """Results of one cluster, such as a dialogue, are not independent of each other."""
    seed: int
    values: Mapping[str, float]
    """By metric. A metric that does not apply is absent, so count results with `estimate`."""
    tags: Mapping[str, str | int | float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    """By metric, where a value counts other than once in the mean."""


@dataclass(frozen=True)
class MethodRun:
    name: str
    config: Mapping[str, Any] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)
    """For "training" and "inference", each as the mean over seeds."""
    notes: Sequence[str] = ()
    results: Sequence[Result] = ()
    summary: Mapping[str, float] = field(default_factory=dict)
    """Metrics of the whole run that are not a mean of results, such as coverage."""
    usage: Usage | None = None
    """What it asked of a language model, over all seeds and attempts."""
    method: str | None = None
    """The method's own name, where `name` is that of a folder or has options."""

    @property
    def seeds(self) -> list[int]:
        return list(dict.fromkeys(result.seed for result in self.results))


@dataclass(frozen=True)
class Run:
    path: Path
    protocol: str
    dataset: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    methods: Sequence[MethodRun] = ()
    """The finished ones, in the order in which they joined the run."""


def open_run(path: str | os.PathLike[str]) -> Run:
    """Read a run. A method that has not finished is left out, with a warning."""
    folder = Path(path)
    if not (folder / RUN_FILE).is_file():
        raise ShelftalkError(
            f"{folder} is not a run: it has no {RUN_FILE}. Name a folder that --out wrote."
        )
    return replace(read_header(folder), methods=tuple(_finished_methods(folder)))


def read_header(folder: Path) -> Run:
    """A run without its methods."""
    header = read_record(folder / RUN_FILE)
    with reading(folder / RUN_FILE):
        described = (header[key] for key in ("settings", "fingerprints", "versions"))
        settings, fingerprints, versions = map(dict, described)
        protocol, dataset, notes = header["protocol"], header["dataset"], tuple(header["notes"])
    return Run(folder, protocol, dataset, settings, fingerprints, versions, notes)


def read_method(folder: Path) -> MethodRun:
    record = read_record(folder / METHOD_FILE)
    results = read_results(folder / RESULTS_FILE)
    with reading(folder / METHOD_FILE):
        name, config, seconds = record["name"], dict(record["config"]), dict(record["seconds"])
        notes, summary = tuple(record["notes"]), dict(record.get("summary", {}))
        usage = Usage.from_record(record["usage"]) if record.get("usage") else None
        method = dict(record.get("source", {})).get("method")
    return MethodRun(name, config, seconds, notes, results, summary, usage, method)


def read_results(path: Path) -> tuple[Result, ...]:
    with reading(path), path.open("rb") as lines:
        return tuple(Result(**json.loads(line)) for line in lines)


def read_record(path: Path) -> dict[str, Any]:
    """The contents of a run.json or a method.json."""
    with reading(path):
        record = dict(json.loads(path.read_bytes()))
        require_format(path, record, FORMAT)
    return record


def require_format(path: Path, record: Mapping[str, Any], known: int) -> None:
    if record["format"] != known:
        raise ShelftalkError(
            f"{path} has format {record['format']}, and this version reads format {known}. "
            "Upgrade shelftalk."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever is wrong with a stored file as damage to it."""
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ShelftalkError(
            f"Cannot read {path} ({type(error).__name__}: {error}). "
            "Restore the file, or delete its folder and run again."
        ) from error


def _finished_methods(folder: Path) -> Iterator[MethodRun]:
    records = {path: read_record(path) for path in sorted(folder.glob(f"*/{METHOD_FILE}"))}
    for path in sorted(records, key=lambda path: records[path].get("position", 0)):
        if not records[path].get("complete"):
            warn(f"{path.parent} is unfinished and is left out. Repeat its command to resume it.")
        elif is_intact(path.parent, records[path]):
            yield read_method(path.parent)
        else:
            raise ShelftalkError(
                f"Files in {path.parent} have been cut short or removed. "
                "Repeat the run's command to make them again."
            )


def is_intact(folder: Path, record: Mapping[str, Any]) -> bool:
    """Whether a method's files still hold all that its record says was written to them."""
    return all(
        (folder / name).is_file() and (folder / name).stat().st_size >= size
        for name, size in record.get("sizes", {}).items()
    )
