"""Sorting runs into the sets whose methods may share a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, ValidationError

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import method_folder
from shelftalk.evaluation.runs import METHOD_FILE, MethodRun, Run, read_record

_RUNS = TypeAdapter(
    list[Run], config=ConfigDict(revalidate_instances="always", allow_inf_nan=False)
)


@dataclass(frozen=True)
class Cohort:
    """Runs of one protocol, on the same data, with the same settings."""

    runs: tuple[Run, ...]
    methods: tuple[MethodRun, ...]
    """The finished ones, under names that differ."""
    original_names: dict[str, str]
    folders: dict[str, Path]
    unfinished: tuple[str, ...]

    @property
    def first(self) -> Run:
        return self.runs[0]

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for run in self.runs for note in run.notes))

    @property
    def method_notes(self) -> list[str]:
        return [f"{method.name}: {note}" for method in self.methods for note in method.notes]

    def find(self, name: str) -> MethodRun | None:
        """The first method that its own run knows by this name."""
        return next((one for one in self.methods if self.original_names[one.name] == name), None)


def cohorts(runs: Sequence[Run]) -> list[Cohort]:
    distinct = {run.path.resolve(): run for run in map(_checked, runs)}
    groups: list[list[Run]] = []
    for run in distinct.values():
        alike = next((group for group in groups if _terms(group[0]) == _terms(run)), None)
        if alike:
            alike.append(run)
        else:
            groups.append([run])
    return [_cohort(group) for group in groups]


def _checked(run: Run) -> Run:
    """Files can be well-formed JSON and still hold a word or NaN where a figure belongs."""
    try:
        return _RUNS.validate_python([run])[0]
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][1:]))
        raise ShelftalkError(
            f"The run {run.path} is damaged at {place} ({fault['msg']}). "
            "Restore its files, or delete it and run again."
        ) from error


def _terms(run: Run) -> tuple[object, ...]:
    return run.protocol, run.dataset, run.settings, run.fingerprints


def _cohort(runs: Sequence[Run]) -> Cohort:
    finished = [(run, method) for run in runs for method in run.methods]
    unfinished = [(run, name) for run in runs for name in _unfinished(run)]
    uses = Counter([method.name for _, method in finished] + [name for _, name in unfinished])

    def label(run: Run, name: str) -> str:
        return name if uses[name] == 1 else f"{name} ({run.path})"

    return Cohort(
        runs=tuple(runs),
        methods=tuple(replace(method, name=label(run, method.name)) for run, method in finished),
        original_names={label(run, method.name): method.name for run, method in finished},
        folders={label(run, one.name): method_folder(run.path, one.name) for run, one in finished},
        unfinished=tuple(label(run, name) for run, name in unfinished),
    )


def _unfinished(run: Run) -> list[str]:
    """The methods that had started, but were not finished when the run was read."""
    finished = {method.name for method in run.methods}
    paths = sorted(run.path.glob(f"*/{METHOD_FILE}"))
    names = (str(read_record(path).get("name", path.parent.name)) for path in paths)
    return [name for name in names if name not in finished]
