"""Writing what people typed, so that only its owner can read it."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from shelftalk.errors import ShelftalkError


def private_stdout() -> TextIO:
    """A shell's `>` makes a file that anyone can read."""
    # The stream may have no descriptor, and the file may be another's.
    with suppress(OSError):
        descriptor = sys.stdout.fileno()
        if os.chmod in os.supports_fd and stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.fchmod(descriptor, 0o600)
    return sys.stdout


@contextmanager
def private_file(path: Path) -> Iterator[TextIO]:
    """A failure leaves the last file of that name as it was."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                yield file
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {path} ({error.strerror}). Name another file with --out."
        ) from error
