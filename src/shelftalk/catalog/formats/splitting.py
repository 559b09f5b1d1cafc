"""Splitting lines into cells. Unlike `csv`, this takes any delimiter and survives stray quotes."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.options import Limits
from shelftalk.catalog.table import report

_ALWAYS_QUOTED = (",", ";")
"""Writers that use these delimiters quote properly. Those that use others often never quote."""


class Splitter:
    """Yields each row with the line that it starts on."""

    def __init__(self, lines: Iterable[str], delimiter: str, quote: str, limits: Limits) -> None:
        self._lines = enumerate(lines, 1)
        self._put_back: deque[tuple[int, str]] = deque()
        self._delimiter, self._quote, self._limits = delimiter, quote, limits
        self._stray: list[int] = []
        self._suspect: list[int] = []
        self._usual_width = 0
        self._ended = True
        self.unended: dict[int, int] = {}
        """By its line, the number of cells in a last row that has no line break."""
        mark, between = re.escape(quote or '"'), re.escape(delimiter)
        end = rf"{mark} *?(?={between}|\n?\Z)"
        inside = rf"(?:[^{mark}]++|{mark}{mark})*+"
        self._opening = re.compile(rf" *{mark}" if delimiter != " " else mark)
        self._closed = re.compile(rf"({inside}){end}")
        self._still_open = re.compile(rf"{inside}\Z")
        self._backslashed = re.compile(rf"((?:[^{mark}\\]++|\\.)*+){end}")
        self._loose_end = re.compile(rf"(?P<end>{end})|{between} *{mark}")

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        while entry := self._next_line():
            number, line = entry
            if self._quote and self._quote in line:
                cells = self._split_regular(line) or self._split_with_care(number, line)
            else:
                cells = line.rstrip("\n").split(self._delimiter)
            if len(cells) > 1:
                self._usual_width = len(cells)
            if not (self._ended or self._put_back):
                self.unended[number] = len(cells)
            yield number, cells

    def warnings(self) -> list[str]:
        return report(self._stray, "had a stray quote, which is kept as text") + report(
            self._suspect,
            "had a quoted cell that runs over lines which look like rows. "
            'If they are rows, remove the quote or set quote = ""',
        )

    def _next_line(self) -> tuple[int, str] | None:
        entry = self._put_back.popleft() if self._put_back else next(self._lines, None)
        self._ended = entry is None or entry[1].endswith("\n")
        return entry

    def _split_regular(self, line: str) -> list[str] | None:
        """The quick way, for a well-formed row on one line."""
        if len(self._delimiter) > 1 or self._delimiter in (" ", self._quote):
            return None
        reader = csv.reader(
            (line,),
            delimiter=self._delimiter,
            quotechar=self._quote,
            skipinitialspace=True,
            strict=True,
        )
        try:
            return next(reader) if f"\\{self._quote}" not in line else None
        except csv.Error:
            return None

    def _split_with_care(self, number: int, line: str) -> list[str]:
        if line.startswith("# ") and line.count(self._quote) % 2:
            return [line]
        cells: list[str] = []
        start = 0
        while start <= len(line):
            quoted = None
            if opening := self._opening.match(line, start):
                quoted = self._quoted(number, line, opening.end())
            if quoted:
                cell, line, end = quoted
            else:
                end = line.find(self._delimiter, start)
                end = len(line) if end < 0 else end
                cell = line[start:end].rstrip("\n")
            cells.append(cell)
            self._limits.check_shape(0, len(cells))
            if not line.startswith(self._delimiter, end):
                break
            start = end + len(self._delimiter)
        return cells

    def _quoted(self, number: int, line: str, start: int) -> tuple[str, str, int] | None:
        """The cell that opens at `start`, the line that it ends on and where; None if unquoted."""
        quote = self._quote
        closed, escaped = self._closed.match(line, start), self._backslashed.match(line, start)
        if escaped and f"\\{quote}" in escaped[1] and not self._is_regular(line, closed):
            return re.sub(r"\\([\\\"'])", r"\1", escaped[1]), line, escaped.end()
        if closed:
            return closed[1].replace(2 * quote, quote), line, closed.end()
        if self._still_open.match(line, start):
            found = self._over_lines(number, line, start)
            if found:
                return found
        else:
            found = self._loosely_quoted(line, start)
        if self._stray[-1:] != [number]:
            self._stray.append(number)
        return found

    def _is_regular(self, line: str, closed: re.Match[str] | None) -> bool:
        """Whether a backslash before a quote is only text, as in a quoted Windows folder."""
        if closed is None:
            return False
        ends_early = closed[1].endswith("\\")
        return not ends_early or line.count(self._quote, closed.end()) % 2 == 0

    def _loosely_quoted(self, line: str, start: int) -> tuple[str, str, int] | None:
        """A quoted cell whose inner quotes were not doubled."""
        ends: list[re.Match[str]] = []
        for match in self._loose_end.finditer(line, start):
            if not match["end"] or len(ends) > 8:
                break
            ends.append(match)
        paired = [end for end in ends if line.count(self._quote, start, end.start()) % 2 == 0]
        for end in paired or ends:
            return line[start : end.start()], line, end.end()
        return None

    def _over_lines(self, number: int, line: str, start: int) -> tuple[str, str, int] | None:
        taken: list[tuple[int, str]] = []
        length, closed = 0, None
        while length <= self._limits.cell_length and (entry := self._next_line()):
            taken.append(entry)
            length += len(entry[1])
            if not self._still_open.match(entry[1]):
                closed = self._closed.match(entry[1])
                break
        later = [text for _, text in taken]
        like_rows = self._look_like_rows([line, *later])
        may_be_text = self._delimiter not in _ALWAYS_QUOTED
        if closed and not (like_rows and may_be_text and len(later) > 1):
            if like_rows:
                self._suspect.append(number)
            cell = "".join((line[start:], *later[:-1], closed[1]))
            return cell.replace(2 * self._quote, self._quote), later[-1], closed.end()
        if may_be_text:
            self._put_back.extendleft(reversed(taken))
            return None
        within = " within limits.cell_length" if length > self._limits.cell_length else ""
        raise UnreadableError(
            f"a quote opens a cell and is not closed{within}. Close it and double any quote "
            'inside the cell, or set quote = "" if quotes are plain text in this file.',
            number,
        )

    def _look_like_rows(self, lines: list[str]) -> bool:
        """Whether nearly all have the usual width, where prose would put a space after a comma."""
        rows = sum(
            line.count(self._delimiter) + 1 >= self._usual_width > 1
            and line.count(self._delimiter) > line.count(f"{self._delimiter} ")
            for line in lines
        )
        return rows > 0.7 * sum(not line.isspace() for line in lines)
