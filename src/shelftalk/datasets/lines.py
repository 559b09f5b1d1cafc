"""Reading a data set's files so that every fault names its file and line."""

import csv
import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from shelftalk.errors import ShelftalkError

T = TypeVar("T")

_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error)


def json_lines(path: Path, parse: Callable[[Any], T]) -> list[T]:
    return text_lines(path, lambda line: parse(json.loads(line)))


def text_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """What `parse` makes of each line that is not blank. It raises ValueError to refuse one."""
    parsed = []
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            with _blaming(f"{path}, line {number}"):
                parsed.append(parse(line.rstrip()))
    return parsed


def table_rows(path: Path, parse: Callable[[Mapping[str, str]], T], delimiter: str) -> list[T]:
    """What `parse` makes of each row below the header."""
    rows = csv.DictReader(_lines(path), delimiter=delimiter, restval="")
    try:
        return [parse(row) for row in rows]
    except _MISSHAPEN as error:
        raise _refusal(f"{path}, line {rows.reader.line_num}", error) from None


def split_lines(path: Path, delimiter: str, width: int) -> list[list[str]]:
    """The rows of a GroupLens file, in which quotes are text and a header may be missing."""
    with readable(path):
        content = path.read_bytes()
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        cells = ["" if cell == r"\N" else cell for cell in map(str.strip, line.split(delimiter))]
        if not cells[0].isdigit():
            continue
        if len(cells) < width:
            raise ShelftalkError(f"{path}, line {number}: cells are missing. Fetch it again.")
        rows.append(cells)
    return rows


@dataclass(frozen=True)
class RatingsFile:
    """A GroupLens file whose rows start with three numbers. It may have tens of millions."""

    path: Path
    delimiter: str

    def read(self) -> NDArray[np.void]:
        """Records with a `user`, an `item` and a `rating`."""
        fields = [("user", np.int64), ("item", np.int64), ("rating", np.float32)]
        # "::" is read as two delimiters around an empty cell.
        columns = [place * len(self.delimiter) for place in range(3)]
        with readable(self.path), self.path.open(encoding="utf-8-sig", errors="replace") as file:
            first = file.readline()
            rows = chain([first] if first[:1].isdigit() else [], file)
            with _blaming(str(self.path)), warnings.catch_warnings(action="ignore"):
                read = np.loadtxt(
                    rows, fields, delimiter=self.delimiter[0], usecols=columns, ndmin=1
                )
                if not np.isfinite(read["rating"]).all():
                    raise ValueError("a rating is not a number")
        return read


def json_entries(path: Path, parse: Callable[[Any], T]) -> dict[str, T]:
    """What `parse` makes of each value of a file that is one JSON object."""
    with _blaming(str(path)):
        return {key: parse(value) for key, value in json.loads("".join(_lines(path))).items()}


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ShelftalkError(f"Cannot read {path}: {error.strerror}. Check the file.") from None


def _lines(path: Path) -> Iterator[str]:
    with readable(path), path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            try:
                line.encode()
            except UnicodeEncodeError:
                raise ShelftalkError(
                    f"{path}, line {number}: it is not UTF-8. Save the file as UTF-8."
                ) from None
            yield line


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except _MISSHAPEN as error:
        raise _refusal(place, error) from None


def _refusal(place: str, error: Exception) -> ShelftalkError:
    return ShelftalkError(f"{place}: {_cause(error)}. Correct it there.")


def _cause(error: Exception) -> str:
    match error:
        case ValidationError():
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            return f"{where}: {fault['msg']}" if where else "it is not a JSON object"
        case json.JSONDecodeError():
            return f"it is not valid JSON at character {error.pos + 1} ({error.msg})"
        case KeyError():
            return f"{error} is missing"
        case ValueError() | csv.Error():
            return str(error)
    return f"it does not have the data set's layout ({error})"
