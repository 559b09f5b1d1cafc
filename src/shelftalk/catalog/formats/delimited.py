"""CSV and its kin: rows of text with some delimiter between the cells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from shelftalk.catalog.formats.decoding import Text
from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.grid import read_grid
from shelftalk.catalog.formats.header import SAMPLE_ROWS, Row, filled, find_header, usual_names
from shelftalk.catalog.formats.options import FileOptions
from shelftalk.catalog.formats.splitting import Splitter
from shelftalk.catalog.table import Table

_USUAL = ("\t", ";", ",", "::", "||", "|")
_RARE = ("^", "~", "\x1f", "\x01", "¦", ":")
_NO_DELIMITER = "\n"
_DECLARED = re.compile(r'"?sep=(.+?)"?[,;]*\n', re.I)
_SINGLE_QUOTED = re.compile(r"\s*'[^'\n]+'(?:[,;\t|] ?'[^'\n]+')+\n")


def read_delimited(text: Text, options: FileOptions) -> Table:
    lines, head, delimiter = text.lines(), text.head, options.delimiter
    if declared := _DECLARED.match(head):
        delimiter = delimiter or declared[1].replace("\\t", "\t")
        # An empty line in its place keeps the line numbers true.
        lines, head = chain("\n", islice(lines, 1, None)), head[declared.end() - 1 :]
    quote = options.quote
    if quote is None:
        quote = "'" if _SINGLE_QUOTED.match(head) else '"'
    delimiter = delimiter or _find_delimiter(head, quote, options)
    splitter = Splitter(lines, delimiter, quote, options.limits)
    table = read_grid(splitter, options, commas=delimiter == ",")
    table.semicolons = delimiter == ";"
    table.warnings += splitter.warnings()
    table.unended_cells = splitter.unended.get(table.lines[-1], 0) if table else 0
    return table


def _find_delimiter(head: str, quote: str, options: FileOptions) -> str:
    lines = [f"{line}\n" for line in head.split("\n", 2_000)[:2_000]]
    scores = {
        delimiter: _score(rows, delimiter, options)
        for delimiter in (*_USUAL, *_RARE)
        if delimiter in head and (rows := list(_sample(lines, delimiter, quote, options)))
    }
    best = max(scores, key=scores.__getitem__, default=_NO_DELIMITER)
    return best if any(scores.get(best, ())) else _NO_DELIMITER


def _sample(lines: list[str], delimiter: str, quote: str, options: FileOptions) -> Iterator[Row]:
    rows = Splitter(lines, delimiter, quote, options.limits)
    start = options.header_row or 0
    # A fault here may be due to the wrong delimiter. A real one is met again in the full reading.
    with suppress(UnreadableError):
        yield from islice((row for row in rows if row[0] >= start and filled(row[1])), SAMPLE_ROWS)


def _score(rows: list[Row], delimiter: str, options: FileOptions) -> tuple[int, ...]:
    """How well a delimiter explains the sample. Nothing, if it does not split the header."""
    position = find_header(rows).position if options.header_row is None else 0
    header, body = rows[position][1], [cells for _, cells in rows[position:]]
    matching = sum(len(cells) == len(header) for cells in body)
    names = usual_names(header)
    if len(header) < 2 or (not names and 2 * matching < len(rows) - min(position, 5)):
        return ()
    in_prose = delimiter == ":" and not names
    if delimiter in _RARE and (in_prose or matching < max(2, 0.9 * len(body))):
        return ()
    return names, delimiter in _USUAL, matching, len(filled(header))
