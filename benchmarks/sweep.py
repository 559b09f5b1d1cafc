"""A sweep of CPU-bound trials with two workers, against the same sweep with one.

    sweep.py [CATALOG]

Each is timed as a whole command, on an otherwise idle machine. Exits 1 under the limit.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

_LIMIT = 1.6
_PLAN = """
protocol = "simulation"

[[grid]]
method = "dreams"
tasks = "vague"
encoder = "none"
"""


def timed(catalog: str, users: int, seeds: int, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.toml")
        plan.write_text(
            f"{_PLAN}dataset = {json.dumps(catalog)}\nusers = {users}\nseed = {list(range(seeds))}"
        )
        command = ["sweep", str(plan), "--out", f"{folder}/out", "--workers", str(workers)]
        start = perf_counter()
        subprocess.run(
            [sys.executable, "-m", "shelftalk", *command], stdout=subprocess.DEVNULL, check=True
        )
        return perf_counter() - start


def main(catalog: str = "redial") -> int:
    catalog = str(Path(catalog).resolve()) if Path(catalog).exists() else catalog
    # This fills the cache of indexes.
    timed(catalog, users=1, seeds=1, workers=1)
    one, two = (timed(catalog, users=200, seeds=4, workers=workers) for workers in (1, 2))
    print(f"Four trials with one worker: {one:.1f} s")
    print(f"With two: {two:.1f} s, {one / two:.2f} times as fast (at least {_LIMIT})")
    return int(one < _LIMIT * two)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
