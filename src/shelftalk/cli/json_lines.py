"""`chat --json`: a line in, a line out."""

import json
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import BinaryIO

from shelftalk.app import reply_json
from shelftalk.cli.session import Session


def answer_lines(session: Session, lines: Iterable[bytes], output: BinaryIO) -> None:
    """Answer every line until the input ends. Both sides are UTF-8, whatever the locale."""
    for line in lines:
        with redirect_stdout(sys.stderr):
            reply = session.answer(line.decode("utf-8-sig", errors="replace"))
        # Escaping all but ASCII keeps out the characters that some readers take for line ends.
        output.write(json.dumps(reply_json(reply, session.catalog)).encode() + b"\n")
        output.flush()
