"""Excel workbooks. Cells are read as the sheet shows them, which takes their number formats."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import islice
from typing import Any, BinaryIO

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.grid import read_grid
from shelftalk.catalog.formats.header import SAMPLE_ROWS, Row, filled, is_title
from shelftalk.catalog.formats.options import FileOptions
from shelftalk.catalog.formats.records import scalar_text
from shelftalk.catalog.table import Table, report

_LAST_ROW = 2**20
_PADDED = re.compile(r"0[0\- ]*0")
_CURRENCY = re.compile(r"[$€£¥₹₩₽]|\b[A-Z]{3}\b")
_LOCALE = re.compile(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|_.")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError)


def read_workbook(stream: BinaryIO, options: FileOptions) -> Table:
    from openpyxl import load_workbook

    try:
        _check_archive(stream, options)
        with warnings.catch_warnings():
            # They are about styles and drawings, which are not read.
            warnings.filterwarnings("ignore", module="openpyxl")
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                return _read_sheet(book.worksheets, options)
    # The errors of XML parsers are syntax errors.
    except (*_DAMAGE, SyntaxError, RuntimeError):
        raise UnreadableError("the workbook is damaged. Save it again, or as CSV.") from None


def _check_archive(stream: BinaryIO, options: FileOptions) -> None:
    with zipfile.ZipFile(stream) as archive:
        parts = archive.infolist()
    # A part is never unpacked beyond the size that it declares.
    options.limits.check_size(sum(part.file_size for part in parts))
    if not any(part.filename == "xl/workbook.xml" for part in parts):
        raise UnreadableError(
            "it is a zip archive but not an XLSX workbook. Unpack it, or save it as XLSX or CSV."
        )


def _read_sheet(sheets: list[Any], options: FileOptions) -> Table:
    if options.sheet is None:
        sheet, notes = _find_sheet(sheets)
    else:
        sheet, notes = _given_sheet(sheets, options.sheet), []
    failed: list[int] = []
    table = read_grid(_rows(sheet, failed), options, ragged=True)
    table.warnings += notes + report(failed, "had a formula's error; that cell is taken as empty")
    return table


def _given_sheet(sheets: list[Any], given: str | int) -> Any:
    for number, sheet in enumerate(sheets, 1):
        if given == number or str(given).casefold() == sheet.title.casefold():
            return sheet
    raise UnreadableError(f"it has no sheet {given!r}. Set sheet to one of: {_titles(sheets)}.")


def _find_sheet(sheets: list[Any]) -> tuple[Any, list[str]]:
    shown = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    tops = {sheet: _top_rows(sheet) for sheet in shown}
    used = [sheet for sheet in shown if tops[sheet]] or shown[:1]
    tables = [sheet for sheet in used if sum(len(row) > 1 for row in tops[sheet]) > 1] or used
    titled = [sheet for sheet in tables if any(any(map(is_title, row)) for row in tops[sheet])]
    chosen, *rivals = titled or tables
    if rivals:
        choices = _titles([chosen, *rivals])
        raise UnreadableError(f"several sheets hold a table. Set sheet to one of: {choices}.")
    others = _titles([sheet for sheet in used if sheet is not chosen])
    note = f"The sheet {chosen.title!r} is read, and not {others}. To change that, set sheet."
    return chosen, [note] if others else []


def _titles(sheets: list[Any]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _top_rows(sheet: Any) -> list[list[str]]:
    return [filled(cells) for _, cells in islice(_rows(sheet, []), SAMPLE_ROWS // 3)]


def _rows(sheet: Any, failed: list[int]) -> Iterator[Row]:
    """The rows that are not empty. Those with an error in a cell are added to `failed`."""
    # Some programs declare a size that would cut the sheet short.
    sheet.reset_dimensions()
    for number, row in enumerate(islice(sheet.iter_rows(), _LAST_ROW), 1):
        cells = ["" if cell.data_type == "e" else _shown(cell) for cell in row]
        if any(cell.data_type == "e" for cell in row):
            failed.append(number)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return value.replace("_x000D_", "")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return scalar_text(value)
    pattern = _visible_pattern(cell.number_format or "")
    if pattern.endswith("%"):
        return f"{100 * value:.15g}%"
    if _PADDED.fullmatch(pattern) and value >= 0 and value == int(value):
        return _padded(int(value), pattern)
    # Excel shows 15 digits, which hides the error in 0.1 + 0.2.
    text = str(value) if isinstance(value, int) else scalar_text(float(f"{value:.15g}"))
    if currency := _CURRENCY.search(pattern):
        return f"{text} {currency[0]}" if len(currency[0]) > 1 else currency[0] + text
    return text


@lru_cache(maxsize=256)
def _visible_pattern(number_format: str) -> str:
    """The format of positive numbers, without its colour, locale and spacing."""
    pattern = _LOCALE.sub(lambda match: match[1] or "", number_format.partition(";")[0])
    return pattern.replace("\\", "")


def _padded(number: int, pattern: str) -> str:
    digits = str(number).zfill(pattern.count("0"))
    return pattern.replace("0", "{}").format(*digits) if digits[0] == "0" else digits
