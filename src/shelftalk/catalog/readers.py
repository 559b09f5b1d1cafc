"""One reader for each kind of source. All of them give a `Table`."""

import csv
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

from shelftalk.catalog.table import LIST_MARK, Table, column_name, column_names, report
from shelftalk.errors import ShelftalkError

Record = Mapping[str, object]

_DELIMITERS = ",\t;|"
_LONGEST_CELL = 2**24


def read_file(path: Path) -> Table:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise ShelftalkError(
            f"Cannot tell the format of {path} from its name. "
            "Save it as CSV (.csv) or JSON Lines (.jsonl)."
        )
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return reader(file)
    except UnicodeDecodeError:
        raise ShelftalkError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except _BadLineError as error:
        raise ShelftalkError(f"{path}, {error}") from None


def read_records(records: Iterable[Record]) -> Table:
    try:
        return _from_records(enumerate(records, 1))
    except _BadLineError as error:
        raise ShelftalkError(f"The catalogue, {error}") from None


class _BadLineError(Exception):
    def __init__(self, line: int, advice: str) -> None:
        super().__init__(f"line {line}: {advice}")


def _read_csv(file: TextIO) -> Table:
    rows = _csv_rows(file)
    _, header = next(rows, (0, []))
    table = Table({name: [] for name in column_names(header)})
    width, short, long = len(header), [], []
    for line, cells in rows:
        if len(cells) < width:
            short.append(line)
            cells += [""] * (width - len(cells))
        elif any(cells[width:]):
            long.append(line)
        table.lines.append(line)
        for column, cell in zip(table.columns.values(), cells, strict=False):
            column.append(cell)
    table.warnings += report(short, "had fewer cells than the header; the rest are taken as empty")
    table.warnings += report(long, "had more cells than the header; the extra ones are left out")
    return table


def _csv_rows(file: TextIO) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    header = next(filter(str.strip, iter(file.readline, "")), "")
    file.seek(0)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    delimiter = max(_DELIMITERS, key=header.count)
    # Strict, as an unclosed quote would otherwise swallow the rest of the file.
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        advice = "Close each quoted cell, and double any quote inside it."
        raise _BadLineError(line, f"this is not valid CSV ({error}). {advice}") from None


def _read_json_lines(file: TextIO) -> Table:
    lines = ((line, text) for line, text in enumerate(file, 1) if text.strip())
    return _from_records((line, _parse_json(line, text)) for line, text in lines)


def _parse_json(line: int, text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise _BadLineError(line, "this is not valid JSON. Put one object on each line.") from None


def _from_records(records: Iterable[tuple[int, object]]) -> Table:
    table = Table()
    for line, record in records:
        if not isinstance(record, Mapping):
            raise _BadLineError(line, 'an item must be an object, such as {"title": "Emma"}.')
        cells = dict(_flatten(record))
        for name in cells:
            if name not in table.columns:
                table.columns[name] = [""] * len(table)
        for name, column in table.columns.items():
            column.append(cells.get(name, ""))
        table.lines.append(line)
    return table


def _flatten(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        name = prefix + column_name(str(key))
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{name}.")
        else:
            yield name, _as_text(value)


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() if not math.isfinite(value):
            return ""
        case list() | tuple():
            return "".join(LIST_MARK + text for text in map(_as_text, value) if text)
        case {"name": name}:
            return _as_text(name)
        case _:
            return str(value).strip()


_READERS: dict[str, Callable[[TextIO], Table]] = {
    ".csv": _read_csv,
    ".tsv": _read_csv,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}
