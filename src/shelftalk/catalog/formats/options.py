"""The settings that say how a source is laid out, and how large it may be."""

import io
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from shelftalk.catalog.formats.faults import UnreadableError


def _known_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ValueError('give an encoding such as "utf-8", "cp1251" or "shift_jis"') from None
    return name


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    megabytes: PositiveInt = 2_000
    """Of the source, both as stored and unpacked."""
    rows: PositiveInt = 5_000_000
    columns: PositiveInt = 2_000
    cell_length: PositiveInt = 1_000_000
    depth: Annotated[int, Field(gt=0, le=200)] = 32
    """Of nested lists and objects within one item."""

    def check_size(self, size: int) -> None:
        if size > self.megabytes * 1_000_000:
            raise self.passed("megabytes", "it takes more than {} MB")

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.rows:
            raise self.passed("rows", "it has more than {} rows")
        if columns > self.columns:
            raise self.passed("columns", "it has more than {} columns")
        # Even an empty cell takes a pointer, so a small, sparse file can make a huge table.
        self.check_size(8 * rows * columns)

    def too_long(self, line: int) -> UnreadableError:
        return self.passed("cell_length", "a cell has more than {} characters", line)

    def too_deep(self, line: int | None = None) -> UnreadableError:
        return self.passed("depth", "values are nested more than {} deep", line)

    def passed(self, limit: str, cause: str, line: int | None = None) -> UnreadableError:
        stated = cause.format(f"{getattr(self, limit):,}")
        return UnreadableError(f"{stated}. To allow that, raise the setting limits.{limit}.", line)


class FileOptions(BaseModel):
    """What is left out is worked out from the content."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    delimiter: Annotated[str, Field(min_length=1)] | None = None
    quote: Annotated[str, Field(max_length=1)] | None = None
    """With the empty string, quotes are text like any other."""
    header_row: NonNegativeInt | None = None
    """The line of the column names, from 1. With 0, there are none."""
    sheet: str | PositiveInt | None = None
    items_key: str | None = None
    """Where a JSON document holds its items, such as `data.products`."""
    limits: Limits = Limits()
