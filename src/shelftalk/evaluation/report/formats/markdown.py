"""Tables and notes as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from shelftalk.evaluation.report.document import MISSING, Cell, Document, Note, Number, Table
from shelftalk.evaluation.report.formats.text import one_line

# Inline markup, the start of a bare link, and the last character of a marker that opens a list.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]|:(?=//)|(?<=www)\.|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])")


def render(document: Document) -> str:
    parts = [f"# {_escape(document.title)}"]
    for section in (one for one in document.sections if one.has_text):
        parts.append(f"## {_escape(section.title)}")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.extend(_table(block))
            elif isinstance(block, Note):
                parts.append(("> **Warning.** " if block.warning else "") + _escape(block.text))
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def _table(table: Table) -> Iterator[str]:
    yield f"### {_escape(table.title)}"
    yield _escape(table.conditions)
    yield "\n".join(_line(cells) for cells in _grid(table))
    notes = [f"({mark}) {doubt}" for doubt, mark in table.marks.items()] + list(table.notes)
    if notes:
        yield "\n".join(f"- {_escape(note)}" for note in notes)


def _grid(table: Table) -> Iterator[list[str]]:
    marks = table.marks
    yield [_escape(column) for column in table.columns]
    yield ["---", *("---:" if numeric else "---" for numeric in table.numeric)]
    for group, rows in groupby(table.rows, lambda row: row.group):
        if group:
            yield [f"**{_escape(group)}**", *[""] * (len(table.columns) - 1)]
        for row in rows:
            yield [_escape(row.name), *(_cell(cell, marks) for cell in row.cells)]


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell, marks: dict[str, str]) -> str:
    if not isinstance(cell, Number):
        return MISSING if cell is None else _escape(cell)
    mark = [f"({marks[cell.doubt]})"] if cell.doubt else []
    return " ".join([f"**{cell.text}**" if cell.best else cell.text, *mark, *cell.details])
