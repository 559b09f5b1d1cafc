"""Scoring `naive` on the whole ReDial test set, against parsing the data set's JSON files.

    replay.py [ROUNDS]

Both are whole processes, and the best of each counts. Exits 1 if the ratio is over the limit.
"""

import json
import subprocess
import sys
from time import perf_counter

from shelftalk.datasets import load_dataset

_LIMIT = 10
_FILES = ("train_data.jsonl", "test_data.jsonl")
_PARSE = """
import json, sys
for name in sys.argv[1:]:
    with open(name, encoding="utf-8") as file:
        parsed = list(map(json.loads, file))
"""
_SCORE = ["-m", "shelftalk", "eval", "redial", "--method", "naive", "--keep-repeats", "--json"]


def timed(arguments: list[str]) -> tuple[float, bytes]:
    start = perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
    return perf_counter() - start, done.stdout


def main(rounds: str = "3") -> int:
    files = [str(load_dataset("redial").folder / name) for name in _FILES]
    # They take turns, so that a busy moment slows both.
    times = [(timed(["-c", _PARSE, *files]), timed(_SCORE)) for _ in range(int(rounds))]
    (parsing, _), (scoring, output) = map(min, zip(*times, strict=True))
    print(f"Parsing {', '.join(_FILES)}: {parsing:.2f} s")
    print(f"Scoring naive on {json.loads(output)[0]['n']:,} instances: {scoring:.2f} s")
    print(f"Ratio: {scoring / parsing:.1f} (at most {_LIMIT})")
    return int(scoring > _LIMIT * parsing)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
