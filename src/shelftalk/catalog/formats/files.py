"""Reading one file in the format that its content shows, whatever it is called."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from shelftalk.catalog.formats.decoding import Text
from shelftalk.catalog.formats.delimited import read_delimited
from shelftalk.catalog.formats.faults import UnreadableError, blaming
from shelftalk.catalog.formats.json_files import is_json, read_json
from shelftalk.catalog.formats.options import FileOptions, Limits
from shelftalk.catalog.formats.parquet import read_parquet
from shelftalk.catalog.formats.workbook import read_workbook
from shelftalk.catalog.table import Table

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_PARQUET = b"PAR1\x15"
_OTHER_FORMATS = {
    b"%PDF": "PDF",
    b"\xd0\xcf\x11\xe0": "that of an old or password-protected Excel file",
    b"SQLite format 3": "SQLite",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    _GZIP: "gzip inside gzip",
}
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.I)


def read_file(path: Path, options: FileOptions) -> Table:
    with blaming(path), _unpacked(path, options.limits) as stream:
        head = stream.read(16)
        stream.seek(0)
        if head.startswith(_ZIP):
            return read_workbook(stream, options)
        if head.startswith(_PARQUET):
            return read_parquet(stream, options.limits)
        for start, name in _OTHER_FORMATS.items():
            if head.startswith(start):
                raise _unsupported(name)
        return _read_text(Text(stream, options), inner_suffix(path), options)


def short_name(path: Path) -> str:
    """What a file or folder is called, without the endings that give its format."""
    return path.resolve().name if path.is_dir() else _without_gzip(path).stem


def inner_suffix(path: Path) -> str:
    return _without_gzip(path).suffix.lower()


def _without_gzip(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _read_text(text: Text, suffix: str, options: FileOptions) -> Table:
    if _MARKUP.match(text.head):
        raise _unsupported("HTML or XML")
    table = read_json(text, options) if is_json(text, suffix) else read_delimited(text, options)
    table.warnings += text.review()
    return table


def _unsupported(name: str) -> UnreadableError:
    return UnreadableError(f"its format is {name}. Save it as CSV, JSON, XLSX or Parquet.")


@contextmanager
def _unpacked(path: Path, limits: Limits) -> Iterator[BinaryIO]:
    limits.check_size(path.stat().st_size)
    with path.open("rb") as file:
        if not file.peek(2).startswith(_GZIP):
            yield file
            return
        with gzip.GzipFile(fileobj=file) as unpacked:
            _check_gzip(unpacked, limits)
            yield cast(BinaryIO, unpacked)


def _check_gzip(file: gzip.GzipFile, limits: Limits) -> None:
    """Unpack it once and keep nothing, since the size that gzip declares wraps at 4 GB."""
    try:
        while file.read(2**20):
            limits.check_size(file.tell())
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise UnreadableError("the gzip file is damaged or cut short. Fetch it again.") from None
    file.seek(0)
