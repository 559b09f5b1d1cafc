"""The one error and the one warning that shelftalk raises on purpose."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class ShelftalkError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class ShelftalkWarning(UserWarning):
    """Work went on, but not quite as asked. The message says what was done instead."""


def warn(message: str) -> None:
    warnings.warn(message, ShelftalkWarning, stacklevel=2)


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Put it around the imports of an extra's libraries: `with needs_extra("eval"): import ...`."""
    try:
        yield
    except ImportError as error:
        raise ShelftalkError(
            f"This needs {error.name or 'a library'}, which is part of the {name!r} extra. "
            f'In the shelftalk folder, run: pip install ".[{name}]"'
        ) from error
