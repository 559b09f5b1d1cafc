"""A Ray cluster as the place where trials run. Results come back through Ray, not a disk."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from shelftalk.app.sweeping.attempts import Job, Outcome, attempt
from shelftalk.errors import ShelftalkError, needs_extra

_FOLDERS = ("SHELFTALK_DATA", "SHELFTALK_CACHE")
_MOST_WAITING = 256
_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_TO_CONNECT = 5


class Cluster:
    def __init__(self, ray: Any, workers: int | None) -> None:
        self.most_at_once = workers or _MOST_WAITING
        self._ray = ray
        # A lost trial is tried again by the sweep, in the same way wherever it ran.
        self._task = ray.remote(max_retries=0)(_attempt_on_node)
        self._hints = {name: _whole_paths(name) for name in (*_FOLDERS, "PYTHONPATH")}

    def attempt(self, job: Job, stop: Event) -> Outcome:
        ray = self._ray
        try:
            if not self._has_room(job):
                return Outcome(
                    error=f"No node of the cluster has {job.cpus} CPUs and {job.gpus:g} GPUs. "
                    "Lower cpus or gpus in the plan, or add such a node."
                )
            task = self._task.options(num_cpus=job.cpus, num_gpus=job.gpus)
            pending = task.remote(job, self._hints)
            while not ray.wait([pending], timeout=_SECONDS_BETWEEN_LOOKS)[0]:
                if stop.is_set():
                    ray.cancel(pending, force=True)
                    return Outcome(error="It was stopped.")
            outcome: Outcome = ray.get(pending)
        except ray.exceptions.RayTaskError as error:
            return Outcome(
                log=str(error).encode(),
                error=f"Its node could not start it: {error.cause}. "
                "Install this version of shelftalk on every node.",
            )
        except ray.exceptions.RayError as error:
            lost = f"Its worker or node was lost ({type(error).__name__})."
            return Outcome(log=str(error).encode(), error=lost, died=True)
        return outcome

    def _has_room(self, job: Job) -> bool:
        nodes = (node["Resources"] for node in self._ray.nodes() if node["Alive"])
        return any(one.get("CPU", 0) >= job.cpus and one.get("GPU", 0) >= job.gpus for one in nodes)


@contextmanager
def join_cluster(address: str, workers: int | None) -> Iterator[Cluster]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with needs_extra("ray"):
        import ray
    try:
        _knock(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except ray.exceptions.AuthenticationError:
        raise ShelftalkError(
            f"The Ray cluster at {address} needs its token. Set RAY_AUTH_TOKEN to what "
            "`ray get-auth-token` prints on its head."
        ) from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(".")
        raise ShelftalkError(
            f"Cannot join a Ray cluster at {address}: {cause}. Start one with `ray start --head` "
            "and give its HOST:PORT, or leave out --ray to use this machine."
        ) from None
    try:
        yield Cluster(ray, workers)
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself would keep trying a dead address for minutes."""
    if address == "auto":
        return
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("it is neither HOST:PORT nor auto")
    socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_CONNECT).close()


def _whole_paths(variable: str) -> list[str]:
    listed = filter(None, os.environ.get(variable, "").split(os.pathsep))
    return [str(Path(one).absolute()) for one in listed]


def _attempt_on_node(job: Job, hints: Mapping[str, list[str]]) -> Outcome:
    """The node's own folders come first. The sweep's serve where it has none, if they exist."""
    present = {name: list(filter(os.path.isdir, paths)) for name, paths in hints.items()}
    given = {name: present[name][0] for name in _FOLDERS if present[name] and not os.getenv(name)}
    paths = [*_whole_paths("PYTHONPATH"), *present["PYTHONPATH"]]
    return attempt(job, given | {"PYTHONPATH": os.pathsep.join(paths)}, Event())
