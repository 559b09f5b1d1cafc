"""List the lines of some message files that break the format, and count the others."""

import sys
from pathlib import Path

from training.labels import read_messages

if __name__ == "__main__":
    faults: list[str] = []
    count = sum(len(read_messages(Path(name), faults)) for name in sys.argv[1:])
    print(*faults, f"{count:,} good lines, {len(faults):,} faults", sep="\n")
    sys.exit(bool(faults))
