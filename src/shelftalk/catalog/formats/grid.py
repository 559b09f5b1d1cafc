"""From the rows of a text file or a sheet to a table, without what is not an item."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from shelftalk.catalog.formats.builder import TableBuilder, clean_text
from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.header import (
    NUMBER,
    SAMPLE_ROWS,
    Header,
    Row,
    filled,
    find_header,
    is_comment,
    without_comment_mark,
)
from shelftalk.catalog.formats.options import FileOptions
from shelftalk.catalog.formats.units import holds_units, unit_in
from shelftalk.catalog.table import Table, column_name, column_names, report

_SHORT = "had fewer cells than the header; the rest are taken as empty"
_LONG = "had more cells than the header; the extra ones are left out"
_REPEAT = "repeated the header; left out"
_NOTE = "held a comment or a ruled line; left out"
_UNITS = "held the units of the columns; left out"
_FOOTER = "held a total or a note below the items; left out"
_ABOVE = "came before the header; left out. If that is wrong, set header_row"

_FORCED_TEXT = re.compile(r'="(.*)"|\'([-+]?(?:0\d+|\d[\d.,]{2,})|[=+@].*)', re.DOTALL)
_SPLIT_NUMBER = re.compile(r"(?:^|,)[$€£¥]?\d{1,3},\d{2,3}(?:\.\d\d)?(?: ?€)?(?=,|$)")
_RULE = re.compile(r"[-=+:|` ]{3,}")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|average|count)"
    r"(?: (?:items|rows|records|products))? ?(?::.*|\(.*\))?",
    re.I,
)
_CLOSING_NOTE = re.compile(
    r"\(?[\d,]+ (?:rows?|records?|items?|results?)\b.*|(?:source|notes?) ?:.*|©.*|page \d+.*"
    r"|(?:(?:report )?(?:exported|generated|printed)|last updated)\b.*"
    r"|[-* ]*end of (?:report|file|export|data|list)[-*. ]*",
    re.I,
)


def read_grid(
    rows: Iterable[Row], options: FileOptions, *, ragged: bool = False, commas: bool = False
) -> Table:
    """With `ragged`, rows end at their last filled cell, as in a sheet, so any length is fine."""
    not_blank = (row for row in rows if "".join(row[1]).strip())
    faults: defaultdict[str, list[int]] = defaultdict(list)
    rest = _from_header_row(not_blank, options.header_row or 0)
    sample = list(islice(rest, SAMPLE_ROWS))
    if not sample:
        return Table()
    given = options.header_row is not None
    position, named = Header(0, bool(options.header_row)) if given else find_header(sample)
    faults[_ABOVE] = [line for line, _ in sample[:position]]
    header = sample[position][1] if named else [""] * max(len(cells) for _, cells in sample)
    options.limits.check_shape(0, len(header))
    body = sample[position + named :]
    units: Sequence[str] = ()
    if named and len(body) > 1 and holds_units(body[0][1], body[1:]):
        units = body[0][1]
        faults[_UNITS].append(body.pop(0)[0])
    builder = TableBuilder(options.limits, _clean_cell)
    width = len(header)
    for line, cells in _items(chain(body, rest), header, faults):
        if ragged:
            width = max(width, len(cells))
        elif len(cells) != width:
            if commas and filled(cells[width:]):
                _check_numbers_whole(line, cells)
            cells = _fit(line, cells, header, faults)
        builder.add(line, cells)
    table = _finish(builder, [*header, *[""] * (width - len(header))])
    table.is_grid = True
    table.units = dict(zip(column_names(_cleaned(header)), map(unit_in, units), strict=False))
    faults[_FOOTER] = _drop_footer(table)
    faults[_SHORT] = [line for line in faults[_SHORT] if line not in faults[_FOOTER]]
    if not named and not given:
        table.warnings.append(
            f"Line {sample[position][0]} looks like an item, so the columns are named 'column 1' "
            f"and so on. If it holds their names, set header_row = {sample[position][0]}."
        )
    table.warnings += [text for cause, lines in faults.items() for text in report(lines, cause)]
    return table


def _from_header_row(rows: Iterator[Row], header_row: int) -> Iterator[Row]:
    if not header_row:
        return rows
    first = next((row for row in rows if row[0] >= header_row), None)
    if first is None or first[0] != header_row:
        raise UnreadableError("no column names are there. Correct header_row.", header_row)
    return chain([first], rows)


def _items(
    rows: Iterable[Row], header: Sequence[str], faults: dict[str, list[int]]
) -> Iterator[Row]:
    names = [column_name(cell) for cell in filled(header)]
    last = max((column for column, name in enumerate(header) if name.strip()), default=0)
    last_name = header[last].strip().lower()
    for row in rows:
        line, cells = row
        # A look at one cell spares nearly every row the full test.
        may_repeat = len(cells) > last and cells[last].strip().lower() == last_name
        if may_repeat and len(names) > 1 and names == list(map(column_name, filled(cells))):
            faults[_REPEAT].append(line)
        elif cells[0][:1] in "#/-=:`" and _is_note(cells, len(header)):
            faults[_NOTE].append(line)
        else:
            yield row


def _is_note(cells: Sequence[str], width: int) -> bool:
    texts = filled(cells)
    if _RULE.fullmatch("".join(texts)):
        return width > 1
    return is_comment(cells) and (len(cells) < width or len(texts) == 1 < width - 1)


def _check_numbers_whole(line: int, cells: Sequence[str]) -> None:
    """An unquoted 1,299 would cost 1, and push the later cells into the wrong columns."""
    if split := _SPLIT_NUMBER.search(",".join(cells)):
        raise UnreadableError(
            f"the row has more cells than the header, perhaps as {split[0].lstrip(',')} is one "
            "number. Put quotes around each cell that holds a comma.",
            line,
        )


def _fit(
    line: int, cells: Sequence[str], header: Sequence[str], faults: dict[str, list[int]]
) -> Sequence[str]:
    if filled(header[len(cells) :]):
        faults[_SHORT].append(line)
    elif filled(cells[len(header) :]):
        faults[_LONG].append(line)
    return cells[: len(header)]


def _clean_cell(written: str) -> str:
    cell = clean_text(written)
    if cell.startswith(("=", "'")) and (forced := _FORCED_TEXT.fullmatch(cell)):
        return (forced[1] or forced[2] or "").strip()
    return "" if cell == "\\N" else cell


def _cleaned(header: Sequence[str]) -> list[str]:
    return [_clean_cell(name) for name in (without_comment_mark(header[0]), *header[1:])]


def _finish(builder: TableBuilder, header: list[str]) -> Table:
    header = _cleaned(header)
    names = column_names(header)
    table = builder.finish(names)
    for name, written in zip(names, header, strict=True):
        cells = table.columns[name]
        if not written and not any(cells):
            del table.columns[name]
        elif _has_text_marks(cells):
            table.columns[name] = [cell.removeprefix("'") for cell in cells]
    return table


def _has_text_marks(cells: Sequence[str]) -> bool:
    """Whether a column's codes have Excel's apostrophe. On a single cell, "'71" may be a name."""
    codes = (cell[1:].isdigit() if cell[0] == "'" else cell.isdigit() for cell in cells if cell)
    return len(cells) > 1 and all(codes) and any(cell.startswith("'") for cell in cells)


def _drop_footer(table: Table) -> list[int]:
    dropped: list[int] = []
    columns = table.columns.values()
    while len(table) > 1 and len(columns) > 1 and _is_footer([cells[-1] for cells in columns]):
        dropped.append(table.lines.pop())
        for cells in columns:
            cells.pop()
    return dropped[::-1]


def _is_footer(row: Sequence[str]) -> bool:
    label, *others = filled(row) or [""]
    if not others and _CLOSING_NOTE.fullmatch(label):
        return True
    return bool(_TOTAL.fullmatch(label)) and all(
        NUMBER.fullmatch(cell) or _CLOSING_NOTE.fullmatch(cell) for cell in others
    )
