"""How a reader refuses its input without knowing what the input is called."""

from collections.abc import Iterator
from contextlib import contextmanager

from shelftalk.errors import ShelftalkError


class UnreadableError(Exception):
    def __init__(self, advice: str, line: int | None = None) -> None:
        super().__init__(advice)
        self.line = line


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Turn what goes wrong in reading into the user's error, with the name of the source."""
    try:
        yield
    except UnreadableError as error:
        place = source if error.line is None else f"{source}, line {error.line}"
        raise ShelftalkError(f"Cannot read {place}: {error}") from None
    except OSError as error:
        raise ShelftalkError(
            f"Cannot read the catalogue {source}: {error.strerror or error}. "
            "Give the path of a CSV, JSON, XLSX or Parquet file, or of a folder of them."
        ) from None
