"""Reading a data set's files so that every fault names its file and line."""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from shelftalk.errors import ShelftalkError

T = TypeVar("T")

_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error)


def json_lines(path: Path, parse: Callable[[Any], T]) -> list[T]:
    """What `parse` makes of each line that is not blank. It raises ValueError to refuse one."""
    parsed = []
    for number, line in enumerate(_lines(path), 1):
        if line.strip():
            with _blaming(f"{path}, line {number}"):
                parsed.append(parse(json.loads(line.rstrip())))
    return parsed


def table_rows(path: Path, parse: Callable[[Mapping[str, str]], T], delimiter: str) -> list[T]:
    """What `parse` makes of each row below the header."""
    rows = csv.DictReader(_lines(path), delimiter=delimiter, restval="")
    try:
        return [parse(row) for row in rows]
    except _MISSHAPEN as error:
        raise _refusal(f"{path}, line {rows.reader.line_num}", error) from None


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
