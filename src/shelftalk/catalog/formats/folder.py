"""A folder of files with the same columns, read as one table."""

import re
from collections.abc import Collection
from pathlib import Path

from shelftalk.catalog.formats.faults import UnreadableError, blaming
from shelftalk.catalog.formats.files import inner_suffix, read_file
from shelftalk.catalog.formats.header import is_title
from shelftalk.catalog.formats.options import FileOptions
from shelftalk.catalog.table import Table

_DATA = re.compile(r"\.(?:[ctp]sv|tab|txt|dat|jsonl?|ndjson|xls[xm]|parquet|pq)")
_ASIDE = re.compile(
    r"(?:\.|~\$|_(?:success|metadata|common)).*|.*\.(?:toml|md)|thumbs\.db|desktop\.ini"
    r"|(?:read_?me|licen[cs]e|copying|notice|changelog|citation)(?:\..*)?",
    re.I,
)


def data_files(folder: Path) -> list[Path]:
    return [path for path in contents(folder) if _is_data(path)]


def contents(folder: Path) -> list[Path]:
    """All but the files that are plainly no data, with "part 2" before "part 10"."""
    paths = (path for path in folder.iterdir() if not _ASIDE.fullmatch(path.name))
    return sorted(paths, key=lambda p: (re.sub(r"\d+", lambda n: n[0].zfill(20), p.name), p.name))


def read_folder(folder: Path, options: FileOptions) -> Table:
    with blaming(folder):
        files = data_files(folder)
        if not files:
            raise UnreadableError("it has no CSV, JSON, XLSX or Parquet file. Give a file's path.")
        whole, first, size = Table(), files[0], 0
        for path in files:
            part = read_file(path, options)
            if not whole:
                first = path
            elif part and not _same_shape(whole.columns, part.columns):
                raise UnreadableError(
                    f"{first.name} and {path.name} have different columns, so they are not parts "
                    "of one catalogue. Give the path of the file that lists the items."
                )
            size += sum(sum(map(len, cells)) for cells in part.columns.values())
            options.limits.check_size(size)
            options.limits.check_shape(len(whole) + len(part), len(whole.columns | part.columns))
            _append(whole, part, path.name)
        if skipped := [path.name for path in contents(folder) if not _is_data(path)]:
            whole.warnings.append(
                f"Subfolders and files of other kinds are not read: {len(skipped):,} in all, "
                f"first {skipped[0]!r}."
            )
        return whole


def _is_data(path: Path) -> bool:
    return _DATA.fullmatch(inner_suffix(path)) is not None and path.is_file()


def _same_shape(first: Collection[str], second: Collection[str]) -> bool:
    shared, fewer = set(first) & set(second), min(len(first), len(second))
    if any(map(is_title, shared)):
        return 2 * len(shared) > fewer
    return len(shared) == fewer and 2 * fewer > max(len(first), len(second))


def _append(whole: Table, part: Table, file_name: str) -> None:
    class Line(int):
        """A line number that names its file when a later warning quotes it."""

        __slots__ = ()

        def __str__(self) -> str:
            return f"{int(self)} of {file_name}"

    whole.warnings += [f"{file_name}: {warning}" for warning in part.warnings]
    if not part:
        whole.warnings.append(f"{file_name} has no items.")
        return
    for name in part.columns:
        if name not in whole.columns:
            whole.columns[name] = [""] * len(whole)
    for name, cells in whole.columns.items():
        cells += part.columns.get(name) or [""] * len(part)
    whole.is_grid |= part.is_grid
    whole.units |= part.units
    whole.semicolons |= part.semicolons
    whole.lines += map(Line, part.lines)
    if 0 < part.unended_cells < len(part.columns):
        whole.unended_cells = part.unended_cells
    elif not 0 < whole.unended_cells < len(whole.columns):
        whole.unended_cells = len(whole.columns) if part.unended_cells else 0
