"""Gathering rows into columns, within the limits and with one copy of each repeated cell."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import zip_longest

from shelftalk.catalog.formats.options import Limits
from shelftalk.catalog.table import LIST_MARK, Table

_BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 2**22
_REMEMBERED_CELLS = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_INVISIBLE = "\ufeff\u200b\u2060"


def clean_text(text: str) -> str:
    """Trimmed, in NFC, and with nothing that would pass for a list or fail to be encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))
        text = text.strip().strip(_INVISIBLE)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace(LIST_MARK, " ").replace("\0", "").strip()


class TableBuilder:
    """Takes rows of any length. `clean` runs about once for each distinct cell of a column."""

    def __init__(self, limits: Limits, clean: Callable[[str], str] = str) -> None:
        self._limits = limits
        self._clean = clean
        self._columns: list[_Column] = []
        self._lines: list[int] = []
        self._batch: list[Sequence[str]] = []
        self._batch_size = 0
        self._size = 0

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, line: int, cells: Sequence[str]) -> None:
        size = len("".join(cells))
        if size > self._limits.cell_length and max(map(len, cells)) > self._limits.cell_length:
            raise self._limits.too_long(line)
        self._lines.append(line)
        self._batch.append(cells)
        self._batch_size += size
        if len(self._batch) == _BATCH_ROWS or self._batch_size > _BATCH_CHARACTERS:
            self._flush()

    def finish(self, names: Sequence[str]) -> Table:
        self._flush()
        self._widen(len(names), len(self))
        columns = {name: column.cells for name, column in zip(names, self._columns, strict=False)}
        return Table(columns, self._lines)

    def _flush(self) -> None:
        self._size += self._batch_size
        self._limits.check_size(self._size)
        self._widen(max(map(len, self._batch), default=0), len(self) - len(self._batch))
        batches = zip_longest(*self._batch, fillvalue="")
        for column in self._columns:
            column.extend(next(batches, ()) or [""] * len(self._batch))
        self._batch, self._batch_size = [], 0

    def _widen(self, width: int, filled_rows: int) -> None:
        self._limits.check_shape(len(self), max(width, len(self._columns)))
        while len(self._columns) < width:
            self._columns.append(_Column(self._clean, filled_rows))


class _Column(dict[str, str]):
    """A column's cells, and a map from cells as written to the cleaned copy that they share."""

    def __init__(self, clean: Callable[[str], str], empty_rows: int) -> None:
        self._clean = clean
        self.cells = [""] * empty_rows

    def __missing__(self, written: str) -> str:
        cell = self[written] = self._clean(written)
        return cell

    def extend(self, written: Sequence[str]) -> None:
        if len(self) > _REMEMBERED_CELLS:
            self.clear()
        self.cells += map(self.__getitem__, written)
