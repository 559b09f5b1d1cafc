"""The reprompting paper's figures. They never share a table with ours."""

from collections.abc import Collection, Iterator
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel

from shelftalk.evaluation.report.data_files import read_figures
from shelftalk.evaluation.report.document import Block, Cell, Note, Number, Row, Table
from shelftalk.evaluation.report.reprompting.experiments import MODELS
from shelftalk.evaluation.report.reprompting.grid import Grid

_APART = (
    "These figures are not comparable with the ones measured here. The judge's embeddings set the "
    "scale of every judged measure, and the paper's were not released."
)
_SOURCE = (
    "The paper as printed, to set beside what its released results give above. Those lack chain of "
    "thought, and a few of their means differ from the printed ones."
)


class _Table(BaseModel):
    section: str
    number: str
    metrics: list[str]
    rows: dict[str, list[float]]
    """A row stops where the paper has no more figures for it."""


class _Paper(BaseModel):
    format: Literal[1]
    short: str
    citation: str
    conditions: str
    tables: list[_Table]
    doubts: dict[str, str]


def published_figures(grid: Grid, sections: Collection[str]) -> Iterator[Block]:
    """The model comparison, and the paper's tables for the other sections of this report."""
    paper = _Paper.model_validate(read_figures("reprompting"))
    yield Note(_SOURCE) if grid.released else Note(_APART, warning=True)
    group = f"Published: {paper.short}" + ("" if grid.released else ", not comparable")
    for table in paper.tables:
        if table.section in (MODELS, *sections):
            rows = (
                Row(name, _cells(table, values, paper.doubts), group)
                for name, values in table.rows.items()
            )
            note = f"Copied from Table {table.number} of {paper.citation}. They enter no test."
            columns = ("Configuration", *table.metrics)
            title = f"{table.section}, as published"
            yield Table(title, paper.conditions, columns, tuple(rows), (note,))


def _cells(table: _Table, values: list[float], doubts: dict[str, str]) -> tuple[Cell, ...]:
    return tuple(
        None
        if value is None
        else Number(value, ".0e" if metric == "UR" else ".3f", doubt=doubts.get(metric))
        for metric, value in zip_longest(table.metrics, values)
    )
