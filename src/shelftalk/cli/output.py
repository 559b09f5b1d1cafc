"""Printing text that came from users and catalogues."""

import re
import sys

# Control characters can restyle a terminal or move its cursor, and bidirectional overrides can
# reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text as one line that a terminal shows and does not obey."""
    return _UNPRINTABLE.sub(" ", text)


def complain(kind: str, message: object) -> None:
    """Print an error or a warning as one plain line."""
    print(f"{kind}: {printable(str(message))}", file=sys.stderr, flush=True)
