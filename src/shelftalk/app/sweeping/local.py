"""This machine as the place where trials run."""

import math
import os
import subprocess
from threading import Condition, Event

from shelftalk.app.sweeping.attempts import Job, Outcome, attempt
from shelftalk.retrieval.encoder import usable_cores

_SECONDS_BETWEEN_LOOKS = 0.2


class ThisMachine:
    """It runs as many trials at once as its cores and GPUs have room for, or else `workers`."""

    def __init__(self, workers: int | None) -> None:
        self.most_at_once = workers or usable_cores()
        self._cores = self._free_cores = math.inf if workers else usable_cores()
        self._free_gpus: dict[str, float] | None = None
        self._changed = Condition()

    def attempt(self, job: Job, stop: Event) -> Outcome:
        cores, count = min(job.cpus, self._cores), math.ceil(job.gpus)
        with self._changed:
            free = self._gpus() if count else {}
            if len(free) < count:
                return Outcome(
                    error=f"It asks for {job.gpus:g} GPUs, and this machine has {len(free)}. "
                    "Lower gpus in the plan, or give --ray."
                )
            share = job.gpus / max(1, count)
            while True:
                taken = [name for name, left in free.items() if left >= share - 1e-9][:count]
                if stop.is_set() or (cores <= self._free_cores and len(taken) == count):
                    break
                self._changed.wait(_SECONDS_BETWEEN_LOOKS)
            self._book(-cores, taken, -share)
        try:
            return attempt(job, {"CUDA_VISIBLE_DEVICES": ",".join(taken)}, stop)
        finally:
            self._book(cores, taken, share)

    def _book(self, cores: float, gpus: list[str], share: float) -> None:
        with self._changed:
            self._free_cores += cores
            for name in gpus:
                self._gpus()[name] += share
            self._changed.notify_all()

    def _gpus(self) -> dict[str, float]:
        if self._free_gpus is None:
            self._free_gpus = dict.fromkeys(_visible_gpus(), 1.0)
        return self._free_gpus


def _visible_gpus() -> list[str]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is None:
        command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        try:
            listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            return []
    return listed.replace(",", " ").split()
