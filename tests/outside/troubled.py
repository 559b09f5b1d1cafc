"""Methods from outside the package that misbehave in a simulation or a server."""

import multiprocessing
import os
import time
from pathlib import Path

from in_order import InOrder

from shelftalk.errors import warn


class Flaky(InOrder):
    """Chatters on stdout, and raises when an opening has a length that four divides."""

    def reply(self, dialogue):
        print("stray output")
        warn("Flaky is unwell.")
        if not len(dialogue[0].text) % 4:
            raise KeyError("odd")
        return super().reply(dialogue)


class Broken(InOrder):
    def reply(self, dialogue):
        raise KeyError("unwell")


class Stalling(InOrder):
    """While STALL names a folder, a process stops at its ninth user and leaves its id there."""

    met = 0

    def reply(self, dialogue):
        self.met += len(dialogue) == 1
        if self.met > 8 and (folder := os.environ.get("STALL")):
            os.mkdir(os.path.join(folder, str(os.getpid())))  # noqa: PTH102, PTH118
            time.sleep(120)
        return super().reply(dialogue)


class Dying(InOrder):
    """Ends any worker process that it is in."""

    def reply(self, dialogue):
        if multiprocessing.parent_process():
            os._exit(1)
        return super().reply(dialogue)


class Gated(InOrder):
    """Leaves each dialogue's length in the folder GATE, and waits until that holds "open"."""

    def reply(self, dialogue):
        gate = Path(os.environ["GATE"])
        (gate / str(len(dialogue))).touch()
        while not (gate / "open").exists():
            time.sleep(0.02)
        return super().reply(dialogue)
