"""Doing the trials that a sweep still lacks, and putting its runs together."""

import json
import os
import socket
import sys
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Protocol

from shelftalk.app.sweeping.attempts import Job, Outcome
from shelftalk.app.sweeping.cluster import join_cluster
from shelftalk.app.sweeping.local import ThisMachine
from shelftalk.app.sweeping.plans import read_plan
from shelftalk.app.sweeping.trials import Trial, trials_of
from shelftalk.errors import ShelftalkError, ShelftalkWarning, warn
from shelftalk.evaluation.runs import Run, open_run
from shelftalk.evaluation.sweeps import SweepFolder
from shelftalk.llm.rehearsal import Estimate
from shelftalk.progress import progress
from shelftalk.storage import digest

TRIES = 3


class Site(Protocol):
    """Where trials run."""

    most_at_once: int

    def attempt(self, job: Job, stop: Event) -> Outcome: ...


@dataclass(frozen=True)
class Failure:
    trial: Trial
    error: str
    log: Path


class Sweep:
    def __init__(
        self, plan: str, out: str | os.PathLike[str] | None, changes: Mapping[str, object]
    ) -> None:
        """Without `out`, it can only be estimated."""
        self.trials = trials_of(read_plan(plan, changes))
        self._folder = None if out is None else SweepFolder(Path(out))

    @cached_property
    def pending(self) -> list[Trial]:
        folder = self._folder
        return [
            t for t in self.trials if not (folder and folder.is_finished(t.place, t.terms, t.code))
        ]

    def estimate(self) -> dict[str, Estimate]:
        """What the pending trials would ask of language models, by method and run."""
        self._require_data()
        rows: dict[str, list[Trial]] = {}
        for trial in self.pending:
            rows.setdefault(f"{trial.name} on {trial.run}", []).append(trial)
        return {name: _estimate(seeds[0]).times(len(seeds)) for name, seeds in rows.items()}

    def run(self, ray: str | None, workers: int | None) -> tuple[list[Run], list[Failure]]:
        """The runs of all finished trials, and the trials that failed."""
        assert self._folder, "the caller refuses a sweep without a folder"
        if ray is None:
            self._require_data()
        failures: list[Failure] = []
        is_remote = ray is not None and self.pending
        sites = join_cluster(str(ray), workers) if is_remote else nullcontext(ThisMachine(workers))
        with sites as site, self._folder.held():
            # Another sweep may have finished some since they were counted.
            vars(self).pop("pending", None)
            unfinished = {trial.place for trial in self.pending}
            try:
                for trial, failure in self._perform(site, self._folder):
                    if failure:
                        failures.append(failure)
                    else:
                        unfinished.remove(trial.place)
            finally:
                # Even after Ctrl-C, so that what was finished can be reported.
                runs = self._assemble(self._folder, unfinished)
        return runs, sorted(failures, key=lambda failure: self.trials.index(failure.trial))

    def _require_data(self) -> None:
        # The trials will give the same warnings.
        with warnings.catch_warnings(action="ignore", category=ShelftalkWarning):
            for trial in {trial.run: trial for trial in self.pending}.values():
                trial.settings.require_data()

    def _perform(self, site: Site, folder: SweepFolder) -> Iterator[tuple[Trial, Failure | None]]:
        jobs = [_job(trial, folder.path) for trial in self.pending]
        with progress("Trials", len(jobs)) as advance, closing(_outcomes(site, jobs)) as outcomes:
            for number, outcome in outcomes:
                trial, error = self.pending[number], outcome.error
                log = folder.keep_log(trial.place, outcome.log)
                for message in outcome.warnings:
                    warn(f"{trial}: {message}")
                try:
                    if error is None:
                        folder.keep(trial.place, trial.terms, trial.code, outcome.files)
                except ShelftalkError as refusal:
                    error = str(refusal)
                print(f"{'Failed' if error else 'Finished'}: {trial}", file=sys.stderr, flush=True)
                advance(1)
                yield trial, None if error is None else Failure(trial, error, log)

    def _assemble(self, folder: SweepFolder, unfinished: set[Path]) -> list[Run]:
        runs: dict[str, dict[str, list[Path]]] = {}
        for trial in self.trials:
            if trial.place not in unfinished:
                runs.setdefault(trial.run, {}).setdefault(trial.name, []).append(trial.place)
        return [open_run(folder.assemble(rows)) for rows in runs.values()]


def _estimate(trial: Trial) -> Estimate:
    settings = trial.settings
    return settings.estimate(trial.method, trial.options) if settings.models() else Estimate()


def _job(trial: Trial, out: Path) -> Job:
    settings = trial.settings
    order = {
        "protocol": settings.PROTOCOL,
        "settings": settings.model_dump(mode="json"),
        "method": trial.method,
        "options": trial.options,
    }
    whose = (socket.gethostname(), str(out.resolve() / trial.place))
    key = digest(*whose, json.dumps([trial.terms, trial.code], sort_keys=True))
    return Job(key, json.dumps(order, default=str), settings.cpus, settings.gpus)


def _outcomes(site: Site, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
    """By the number of their job, as they come."""
    pool, stop = ThreadPoolExecutor(site.most_at_once), Event()
    try:
        numbers = {pool.submit(_insist, site, job, stop): n for n, job in enumerate(jobs)}
        for done in as_completed(list(numbers)):
            # Let go of its files, which for a large sweep would fill the memory.
            yield numbers.pop(done), done.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _insist(site: Site, job: Job, stop: Event) -> Outcome:
    deaths: list[Outcome] = []
    while (outcome := site.attempt(job, stop)).died and not stop.is_set():
        if len(deaths) + 1 == TRIES:
            return replace(outcome, error=f"{outcome.error} It was tried {TRIES} times.")
        deaths.append(outcome)
    retried = (f"{death.error} It was tried again." for death in deaths)
    log = b"".join(one.log for one in (*deaths, outcome))
    return replace(outcome, log=log, warnings=(*retried, *outcome.warnings))
