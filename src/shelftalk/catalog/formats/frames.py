"""Items given in Python: dicts, or a data frame of pandas or polars. Neither is imported."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol

from shelftalk.catalog.formats.faults import UnreadableError, blaming
from shelftalk.catalog.formats.options import Limits
from shelftalk.catalog.formats.records import read_records
from shelftalk.catalog.table import Table, column_names


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Items = Iterable[Mapping[str, object]] | Frame


def read_items(items: Items, limits: Limits) -> Table:
    with blaming("the catalogue"):
        return read_records(enumerate(_records(items, limits), 1), limits)


def from_columns(columns: Mapping[str, Any]) -> Iterator[dict[str, object]]:
    """The rows of columns that are each a list, or each a mapping from row to cell."""
    if all(isinstance(column, Mapping) for column in columns.values()):
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        return ({name: cells.get(row) for name, cells in columns.items()} for row in rows)
    if len(set(map(len, columns.values()))) > 1:
        raise UnreadableError("its lists differ in length. Give a list with an object per item.")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _records(items: Any, limits: Limits) -> Iterable[object]:
    if hasattr(items, "collect_schema") and hasattr(items, "collect"):
        items = items.head(limits.rows + 1).collect()
    if hasattr(items, "iter_rows"):
        limits.check_shape(*items.shape)
        return from_columns({series.name: _polars_cells(series) for series in items})
    if hasattr(items, "iloc") and hasattr(items, "columns"):
        limits.check_shape(*items.shape)
        return from_columns(_pandas_columns(items))
    if isinstance(items, Mapping | bytes) or not isinstance(items, Iterable):
        raise UnreadableError(
            f"it is of type {type(items).__name__}. Give a path, a list of dicts or a data frame."
        )
    return items


def _polars_cells(series: Any) -> Any:
    # As numpy's, a 32-bit float keeps its short spelling.
    return series.to_numpy() if series.dtype.is_float() else series


def _pandas_columns(frame: Any) -> dict[str, Any]:
    index = frame.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    # An index of nameless numbers only counts the rows, perhaps those of a larger frame.
    named = [
        (level.name or "id", level)
        for level in levels
        if (level.name or level.dtype.kind not in "iu") and (level.name or "id") not in frame
    ]
    named += frame.items()
    names = column_names(
        ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
        for name, _ in named
    )
    return {name: cells.array for name, (_, cells) in zip(names, named, strict=True)}
