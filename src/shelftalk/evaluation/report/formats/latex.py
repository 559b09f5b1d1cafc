"""Tables and notes as LaTeX, to be included in a paper."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from shelftalk.evaluation.report.document import MISSING, Cell, Document, Note, Number, Table
from shelftalk.evaluation.report.formats.text import one_line

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # At the start of a row, these would be read as options of the line break before.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": r"\textendash{}",
    }
)


def render(document: Document) -> str:
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for section in (one for one in document.sections if one.has_text):
        lines += ["", f"% {one_line(section.title)}"]
        for block in section.blocks:
            if isinstance(block, Table):
                lines += ["", *_table(block)]
            elif isinstance(block, Note):
                label = r"\textbf{Warning.} " if block.warning else ""
                lines += ["", label + _escape(block.text)]
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    # Two hyphens, as in an option's name, would be set as a dash.
    return re.sub("-(?=-)", "{-}", one_line(text).translate(_ESCAPES))


def _table(table: Table) -> Iterator[str]:
    yield r"\begin{table}[htbp]\centering"
    yield rf"\caption{{{_escape(table.title)}. {_escape(table.conditions)}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield from _tabular(table)
    yield "}"
    yield r"\par\smallskip\raggedright\footnotesize"
    for doubt, mark in table.marks.items():
        yield rf"\textsuperscript{{{mark}}}{_escape(doubt)}\par"
    for note in table.notes:
        yield rf"{_escape(note)}\par"
    yield r"\end{table}"


def _tabular(table: Table) -> Iterator[str]:
    marks = table.marks
    words = "l" if any(table.numeric) else r"p{0.7\linewidth}"
    columns = "".join("r" if numeric else words for numeric in table.numeric)
    yield rf"\begin{{tabular}}{{l{columns}}}"
    yield r"\toprule"
    yield _line(map(_escape, table.columns))
    for group, rows in groupby(table.rows, lambda row: row.group):
        yield r"\midrule"
        if group:
            yield _line(
                [rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\emph{{{_escape(group)}}}}}"]
            )
        for row in rows:
            yield _line([_escape(row.name), *(_cell(cell, marks) for cell in row.cells)])
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell, marks: dict[str, str]) -> str:
    if not isinstance(cell, Number):
        return _escape(MISSING if cell is None else cell)
    text = rf"\textbf{{{cell.text}}}" if cell.best else cell.text
    if cell.doubt:
        text += rf"\textsuperscript{{{marks[cell.doubt]}}}"
    if not cell.details:
        return text
    small = [rf"{{\scriptsize {_escape(detail)}}}" for detail in cell.details]
    stacked = r"\\".join([text, *small])
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"
