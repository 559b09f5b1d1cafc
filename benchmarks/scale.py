"""Measure building, chatting and indexing on synthetic catalogues of growing size.

Each step is a process of its own on one thread, with an empty cache for each size. The items'
vectors are synthetic: random, but stored and scanned as real ones are. Queries use the real
encoder, and so does the test of indexing. Exits 1 if a figure is over its limit.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter, process_time

import numpy as np
import synthetic
from chat import HERE, Child

from shelftalk.catalog import NameIndex, read_catalog
from shelftalk.retrieval import DEFAULT_ENCODER, Index, load_encoder
from shelftalk.retrieval.encoder import DEFAULT_SOURCE, Vectors
from shelftalk.retrieval.hub import MODEL_FILE, TOKENIZER_FILE, fetch
from shelftalk.retrieval.vectors import build_vectors

TURN_LIMITS = {10_000: 10, 100_000: 6, 1_000_000: 3}
GROWTH_LIMIT, MEGABYTE_LIMIT, THROUGHPUT_LIMIT = 12, 3_000, 0.8
INDEXED_ROWS = 1_024


class RandomEncoder:
    """Files synthetic vectors under the real encoder's name, in the benchmark's own cache."""

    name = DEFAULT_ENCODER
    _rng = np.random.default_rng(0)

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = self._rng.random((len(texts), 384), np.float32) - np.float32(0.5)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


class TimedEncoder:
    """The real encoder, with the time that is spent inside it."""

    def __init__(self) -> None:
        self._encoder = load_encoder() or sys.exit("The benchmark needs the default encoder.")
        self.name, self.seconds = self._encoder.name, 0.0

    def encode(self, texts: Sequence[str]) -> Vectors:
        started = perf_counter()
        vectors = self._encoder.encode(texts)
        self.seconds += perf_counter() - started
        return vectors


@dataclass(frozen=True)
class Size:
    rows: int
    build_seconds: float
    build_megabytes: float
    turn_ratio: float
    chat_megabytes: float


def write_step(path: Path) -> dict[str, float]:
    synthetic.write_catalog(path, int(path.parent.name))
    return {}


def build_step(path: Path) -> dict[str, float]:
    """All that a first chat waits for, and then the synthetic vectors."""
    started, processor = perf_counter(), process_time()
    catalog = read_catalog(path)
    read = perf_counter()
    NameIndex(catalog)
    named = perf_counter()
    postings = Index(catalog, None).postings
    figures = {
        "seconds": perf_counter() - started,
        "processor seconds": process_time() - processor,
        "reading": read - started,
        "names": named - read,
        "postings": perf_counter() - named,
        "distinct words": len(postings),
        "distinct values": sum(len(facet.values) for facet in catalog.facets.values()),
    }
    build_vectors(catalog, RandomEncoder())
    return figures


def index_step(path: Path) -> dict[str, float]:
    catalog, encoder = read_catalog(path), TimedEncoder()
    started = perf_counter()
    build_vectors(catalog, encoder)
    seconds = perf_counter() - started
    return {"rows a second": len(catalog) / seconds, "share": encoder.seconds / seconds}


STEPS = {"write": write_step, "build": build_step, "index": index_step}


def run_step(name: str, path: Path) -> dict[str, float]:
    child = Child(__file__, "--step", name, path)
    return dict(json.loads(child.read()), megabytes=child.finish())


def fresh_catalog(folder: Path, rows: int) -> Path:
    path = folder / str(rows) / "films.csv"
    cache = path.parent / "cache"
    cache.mkdir(parents=True)
    os.environ["SHELFTALK_CACHE"] = str(cache)
    run_step("write", path)
    return path


def time_turns(path: Path, rows: int) -> tuple[float, float]:
    """The 95th-percentile turn in floors, and the chat's peak memory. Floor and turn alternate."""
    folder = fetch(DEFAULT_SOURCE)
    floor = Child(HERE / "floor.py", folder / MODEL_FILE, folder / TOKENIZER_FILE, rows)
    floor.read()
    floor.ask("hello")
    chat = Child("-m", "shelftalk", "chat", path, "--json")
    chat.ask("show me something about a quiet village")
    turns, floors, actions = [], [], Counter[str]()
    for conversation in synthetic.conversations(path):
        chat.ask("/new")
        for message in conversation:
            sent = perf_counter()
            actions[json.loads(chat.ask(message))["action"]] += 1
            turns.append(1000 * (perf_counter() - sent))
            floors.append(1000 * float(floor.ask(message)))
    floor.finish()
    slow, least, megabytes = quantiles(turns, n=20)[-1], median(floors), chat.finish()
    show(rows, "turns, ms", {"median": median(turns), "p95": slow, "floor": least})
    show(rows, "replies", dict(actions))
    return slow / least, megabytes


def measure(folder: Path, rows: int) -> Size:
    path = fresh_catalog(folder, rows)
    build = run_step("build", path)
    show(rows, "build", build)
    return Size(rows, build["processor seconds"], build["megabytes"], *time_turns(path, rows))


def show(rows: int, label: str, figures: dict[str, float]) -> None:
    listed = ", ".join(f"{name} {round(value, 2):,}" for name, value in figures.items())
    print(f"{rows:,} items, {label}: {listed}", flush=True)


def limits(sizes: list[Size], share: float) -> list[tuple[str, float, float]]:
    """Each figure's name, value and upper limit."""
    figures = [("indexing time, in bare encoder times", 1 / share, 1 / THROUGHPUT_LIMIT)]
    for size in sizes:
        figures += [
            (f"p95 turn at {size.rows:,}, in floors", size.turn_ratio, TURN_LIMITS[size.rows]),
            (f"chat memory at {size.rows:,}, MB", size.chat_megabytes, MEGABYTE_LIMIT),
        ]
    for small, large in pairwise(sizes):
        most = GROWTH_LIMIT ** np.log10(large.rows / small.rows)
        time = large.build_seconds / small.build_seconds
        memory = large.build_megabytes / small.build_megabytes
        figures += [
            (f"growth of build processor time to {large.rows:,}", time, most),
            (f"growth of build memory to {large.rows:,}", memory, most),
        ]
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", choices=TURN_LIMITS, default=TURN_LIMITS)
    parser.add_argument("--keep", type=Path, help="a new folder to leave catalogues and caches in")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        name, path = arguments.step
        print(json.dumps(STEPS[name](Path(path))))
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        sizes = [measure(folder, rows) for rows in sorted(set(arguments.rows))]
        indexing = run_step("index", fresh_catalog(folder, INDEXED_ROWS))
    show(INDEXED_ROWS, "indexing with the real encoder", indexing)
    figures = limits(sizes, indexing["share"])
    for name, value, most in figures:
        print(f"{'ok  ' if value <= most else 'OVER'} {name}: {value:,.2f} (limit {most:,.4g})")
    return 0 if all(value <= most for _, value, most in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
