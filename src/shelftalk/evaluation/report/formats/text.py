"""What every format does to text before it escapes it."""

import re

# Controls end a cell or a command early, bidirectional overrides reorder their neighbours, and
# lone surrogates cannot be written.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    return " ".join(_UNSAFE.sub(" ", text).split())
