"""One try at a trial, in a process of its own, so that nothing of another trial can sway it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from shelftalk import storage

VERDICT_FILE = "verdict.json"
RUN_FOLDER = "run"

_WORKER = "shelftalk.app.sweeping.worker"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Job:
    """It holds only text and numbers, so it can be sent to another machine."""

    key: str
    """A try with the same key on the same machine goes on where the last one stopped."""
    order: str
    """What the worker is to do, as a line of JSON."""
    cpus: int
    gpus: float


@dataclass(frozen=True)
class Outcome:
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Those of a finished run, by their path in it."""
    log: bytes = b""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    died: bool = False
    """The worker ended without a verdict, so another try may succeed."""


def attempt(job: Job, environment: Mapping[str, str], stop: Event) -> Outcome:
    folder = Path(environment.get("SHELFTALK_CACHE") or storage.cache_folder(), "trials", job.key)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / VERDICT_FILE).unlink(missing_ok=True)
        status, log = _work(job, folder, environment, stop)
        if not (folder / VERDICT_FILE).exists():
            return Outcome(log=log, error=_death(status), died=True)
        verdict = json.loads((folder / VERDICT_FILE).read_bytes())
        files = {} if verdict["error"] else _files_of(folder / RUN_FOLDER)
    except OSError as error:
        return Outcome(
            error=f"The worker cannot use {folder}: {error.strerror}. "
            "Set SHELFTALK_CACHE to a folder with room that it can write to."
        )
    if files:
        storage.remove(folder)
    return Outcome(files, log, tuple(verdict["warnings"]), verdict["error"])


def _work(job: Job, folder: Path, environment: Mapping[str, str], stop: Event) -> tuple[int, bytes]:
    environment = {**os.environ, **dict.fromkeys(_THREAD_LIMITS, str(job.cpus)), **environment}
    if not job.gpus:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    # With -P, a file in the current folder cannot stand in for a library.
    command = [sys.executable, "-P", "-m", _WORKER, str(folder)]
    with tempfile.TemporaryFile(dir=folder) as log:
        # In a session of its own, Ctrl-C does not look like a death.
        worker = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            bufsize=0,
            start_new_session=True,
        )
        assert worker.stdin
        # The worker ends when its input does, and so never outlives this process.
        with worker, worker.stdin:
            with suppress(BrokenPipeError):
                worker.stdin.write(f"{job.order}\n".encode())
            while worker.poll() is None and not stop.wait(_SECONDS_BETWEEN_LOOKS):
                pass
        log.seek(0)
        return worker.returncode, log.read()


def _death(status: int) -> str:
    if status < 0:
        return f"Its worker was killed by signal {-status}, perhaps for lack of memory."
    return f"Its worker ended with status {status} and no result."


def _files_of(run: Path) -> dict[str, bytes]:
    files = (path for path in run.rglob("[!.]*") if path.is_file())
    return {path.relative_to(run).as_posix(): path.read_bytes() for path in files}
