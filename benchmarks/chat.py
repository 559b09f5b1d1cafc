"""Time a chat's turns and start, and its memory, against floors measured in the same run.

The chat is a real `shelftalk chat --json` process on one thread, timed from outside. Exits 1 if a
figure is over its limit. Needs Linux or macOS.
"""

import argparse
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from rich import box
from rich.console import Console
from rich.table import Table

from shelftalk.app import open_catalog
from shelftalk.datasets import starter_catalog
from shelftalk.retrieval.encoder import DEFAULT_SOURCE
from shelftalk.retrieval.hub import MODEL_FILE, TOKENIZER_FILE, fetch

READING_LIMIT, TURN_LIMIT, START_LIMIT, MEGABYTE_LIMIT = 2, 10, 3, 350

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Child:
    """A Python process that answers each line with a line."""

    def __init__(self, *arguments: object) -> None:
        self.started = perf_counter()
        self._process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | ONE_THREAD,
        )

    def read(self) -> str:
        assert self._process.stdout
        return self._process.stdout.readline() or sys.exit(f"{self._process.args!r} ended early")

    def ask(self, line: str) -> str:
        print(line, file=self._process.stdin, flush=True)
        return self.read()

    def finish(self) -> float:
        """End the process and give its peak resident memory in megabytes."""
        assert self._process.stdin
        self._process.stdin.close()
        _, _, usage = os.wait4(self._process.pid, 0)
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


@dataclass(frozen=True)
class Run:
    start: float
    turns: list[float]
    megabytes: float


def read_conversations() -> list[list[str]]:
    blocks = (HERE / "conversations.txt").read_text("utf-8").split("\n\n")
    return [block.splitlines() for block in blocks if not block.startswith("#")]


def run_chat(catalog: Path, conversations: list[list[str]]) -> Run:
    chat = Child("-m", "shelftalk", "chat", catalog, "--json")
    chat.ask("show me something about a long journey home")
    start, turns = perf_counter() - chat.started, []
    for conversation in conversations:
        chat.ask("/new")
        for message in conversation:
            sent = perf_counter()
            chat.ask(message)
            turns.append(perf_counter() - sent)
    return Run(start, turns, chat.finish())


def run_reader(catalog: Path, conversations: list[list[str]]) -> list[float]:
    reader, seconds = Child(HERE / "reading.py", catalog), []
    for conversation in conversations:
        reader.ask("/new")
        seconds += [float(reader.ask(message)) for message in conversation]
    reader.finish()
    return seconds


def run_floor(rows: int, conversations: list[list[str]]) -> Run:
    folder = fetch(DEFAULT_SOURCE)
    floor = Child(HERE / "floor.py", folder / MODEL_FILE, folder / TOKENIZER_FILE, rows)
    floor.read()
    start = perf_counter() - floor.started
    turns = [float(floor.ask(message)) for messages in conversations for message in messages]
    return Run(start, turns, floor.finish())


def report(chats: list[Run], floors: list[Run], readings: list[float]) -> bool:
    """Print the table, and say whether every figure is within its limit."""
    turns = [1000 * seconds for run in chats for seconds in run.turns]
    turn_floor = median(1000 * seconds for run in floors for seconds in run.turns)
    start, start_floor = (median(1000 * run.start for run in runs) for runs in (chats, floors))
    memory, memory_floor = (max(run.megabytes for run in runs) for runs in (chats, floors))
    figures = [
        ("Reading, median", "ms", 1000 * median(readings), turn_floor, READING_LIMIT * turn_floor),
        ("Turn, p95", "ms", quantiles(turns, n=20)[-1], turn_floor, TURN_LIMIT * turn_floor),
        ("Warm start", "ms", start, start_floor, START_LIMIT * start_floor),
        ("Peak memory", "MB", memory, memory_floor, MEGABYTE_LIMIT),
    ]
    table = Table("Figure", "Measured", "Floor", "Ratio", "Limit", "Holds", box=box.MARKDOWN)
    for name, unit, value, floor, limit in figures:
        measured, least, most = (f"{number:,.1f} {unit}" for number in (value, floor, limit))
        holds = "yes" if value <= limit else "NO"
        table.add_row(name, measured, least, f"{value / floor:.1f}x", most, holds)
    Console().print(table)
    print(f"{len(turns)} turns: median {median(turns):.1f} ms, slowest {max(turns):.1f} ms.")
    return all(value <= limit for _, _, value, _, limit in figures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalog", nargs="?", type=Path, default=starter_catalog())
    parser.add_argument("--rounds", type=int, default=5, help="fresh processes of each kind")
    arguments = parser.parse_args()

    conversations = read_conversations()
    # The first chat fills the caches. It also keeps indexing out of this process, whose peak
    # memory would count as its children's.
    run_chat(arguments.catalog, conversations)
    catalog = open_catalog(arguments.catalog)
    chats, floors, readings = [], [], []
    for _ in range(arguments.rounds):
        floors.append(run_floor(len(catalog), conversations))
        readings += run_reader(arguments.catalog, conversations)
        chats.append(run_chat(arguments.catalog, conversations))
    print(
        f"{arguments.catalog.name}, {len(catalog):,} items; {arguments.rounds} rounds; "
        f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores"
    )
    return 0 if report(chats, floors, readings) else 1


if __name__ == "__main__":
    sys.exit(main())
