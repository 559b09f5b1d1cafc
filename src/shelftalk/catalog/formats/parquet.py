"""Parquet files, read a batch at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.frames import from_columns
from shelftalk.catalog.formats.options import Limits
from shelftalk.catalog.formats.records import read_records
from shelftalk.catalog.table import Table, column_names

_BATCH_ROWS = 256
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(stream: BinaryIO, limits: Limits) -> Table:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(stream)
        footer = file.metadata
        limits.check_shape(footer.num_rows, footer.num_columns)
        groups = map(footer.row_group, range(footer.num_row_groups))
        limits.check_size(sum(group.total_byte_size for group in groups))
        return read_records(enumerate(_records(file), 1), limits)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise UnreadableError("the Parquet file is damaged. Export it again.") from None


def _records(file: Any) -> Iterator[object]:
    # A nameless index of numbers only counts the rows.
    fields = [f for f in file.schema_arrow if f.name != _PANDAS_INDEX or f.type != "int64"]
    stored = [field.name for field in fields]
    for batch in file.iter_batches(_BATCH_ROWS, columns=stored, use_threads=False):
        names = column_names(name.replace(_PANDAS_INDEX, "id") for name in batch.schema.names)
        yield from from_columns(dict(zip(names, map(_cells, batch.columns), strict=True)))


def _cells(column: Any) -> Any:
    # As numpy's, a 32-bit float keeps its short spelling.
    if column.type == "float32":
        return column.to_numpy(zero_copy_only=False)
    return column.to_pylist(maps_as_pydicts="lossy")
