"""`shelftalk --help`, against starting Python and doing nothing. Exits 1 over the limit."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

_LIMIT = 10
_ROUNDS = 21


def timed(*command: object) -> float:
    start = perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - start


def main() -> int:
    program = Path(sys.executable).with_name("shelftalk")
    pairs = [
        (timed(sys.executable, "-c", "pass"), timed(program, "--help")) for _ in range(_ROUNDS)
    ]
    floor, own = (1000 * median(seconds) for seconds in zip(*pairs, strict=True))
    print(
        f"Python: {floor:.0f} ms. --help: {own:.0f} ms, ratio {own / floor:.1f} (at most {_LIMIT})"
    )
    return int(own > _LIMIT * floor)


if __name__ == "__main__":
    sys.exit(main())
