"""From bytes to text, in the encoding that the bytes show or the settings give."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.options import FileOptions

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_HEAD_LENGTH = 2**20
_LONG_LINE = 2**24
# Decoding with "surrogateescape" turns each byte that is not UTF-8 into U+DC00 plus that byte.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}
# Whole words of accented letters, and signs such as ƒ or ‡, are what other encodings look like.
_NOT_WESTERN = re.compile(
    "[\udc80-\udcff]{4}|[\udc81\udc83\udc8d\udc8f\udc90\udc9d]|[a-z][\udc82\udc87\udc88\udc8e\udc9f]"
)
_BINARY = re.compile("[\0-\x08\x0e-\x19]")
_SAY_WHICH = 'Save it as UTF-8, or give its encoding in the settings, such as encoding = "cp1251".'


class Text:
    """The text of a stream, with every kind of line end as a newline."""

    def __init__(self, stream: BinaryIO, options: FileOptions) -> None:
        self._limits = options.limits
        self._encoding = options.encoding or _detect(stream.read(4096))
        self._guessed = self._encoding == "utf-8" and not options.encoding
        stream.seek(0)
        errors = "surrogateescape" if self._guessed else "strict"
        self._file = io.TextIOWrapper(stream, self._encoding, errors)
        self._first_mended = self._mended = self._doubtful = 0
        self.head = self._read(_HEAD_LENGTH).lstrip("\ufeff")
        """The start of the text, to tell its format by."""
        self._file.seek(0)
        sample = self.head[:4096]
        if not options.delimiter and len(set(_BINARY.findall(sample))) > 3:
            raise UnreadableError(
                "its format is not one that shelftalk reads. Save it as CSV, JSON, XLSX or Parquet."
            )

    def lines(self) -> Iterator[str]:
        longest = max(_LONG_LINE, 16 * self._limits.cell_length)
        number = 0
        while line := self._read(longest, one_line=True):
            number += 1
            if len(line) == longest:
                raise self._limits.too_long(number)
            yield line if line.isascii() else self._mend(line, number)

    def whole(self) -> str:
        text = self._read(-1)
        if text.isascii() or not _STRAY_BYTE.search(text):
            return text.lstrip("\ufeff")
        return "\n".join(self._mend(line, n) for n, line in enumerate(text.split("\n"), 1))

    def review(self) -> list[str]:
        """Once the text has been read: a warning of what was guessed, unless the guess is bad."""
        if 2 * self._doubtful > self._mended:
            cause = f"this is neither UTF-8 nor Windows-1252. {_SAY_WHICH}"
            raise UnreadableError(cause, self._first_mended)
        if not self._mended:
            return []
        return [
            f"Text that is not UTF-8 was read as Windows-1252 (lines with it: {self._mended:,}, "
            f'first line {self._first_mended}). Set encoding = "cp1252" if that is right.'
        ]

    def _read(self, length: int, one_line: bool = False) -> str:
        try:
            return self._file.readline(length) if one_line else self._file.read(length)
        except UnicodeError:
            raise UnreadableError(f"it is not valid {self._encoding}. {_SAY_WHICH}") from None

    def _mend(self, line: str, number: int) -> str:
        # Files that were joined end to end have a byte-order mark in the middle too.
        line = line.lstrip("\ufeff")
        if not _STRAY_BYTE.search(line):
            return line
        self._first_mended = self._first_mended or number
        self._mended += 1
        self._doubtful += bool(_NOT_WESTERN.search(line))
        return line.translate(_WINDOWS_1252)


def _detect(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Separators and line ends are ASCII, so in a wide encoding their zero bytes give it away.
    zeros = [head[start::4].count(0) / max(1, len(head[start::4])) for start in range(4)]
    if zeros[3] == 1 and zeros[2] > 0.5 > zeros[0]:
        return "utf-32-le"
    if zeros[0] == 1 and zeros[1] > 0.5 > zeros[3]:
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if abs(even - odd) > 0.1 and head.count(0) > 1:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"
