"""The DREAMS paper's figures. They never share a table with ours."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel

from shelftalk.evaluation.report.data_files import read_figures
from shelftalk.evaluation.report.document import Block, Note, Number, Row, Table
from shelftalk.evaluation.report.simulation.setup import Simulation


class _Results(BaseModel):
    users: int
    metrics: list[str]
    methods: dict[str, list[float]]


class _Paper(BaseModel):
    format: Literal[1]
    short: str
    citation: str
    datasets: dict[str, _Results]


def published_figures(simulation: Simulation) -> Iterator[Block]:
    paper, dataset = _Paper.model_validate(read_figures("dreams")), simulation.cohort.first.dataset
    if (results := paper.datasets.get(dataset)) is None:
        return
    ours = (
        "ours follows rules"
        if simulation.setup.by_rules
        else "ours has other prompts and personas, and succeeds only by accepting a target's id"
    )
    caveat = (
        "These figures are not comparable with the ones measured here: the paper's user is an "
        f"LLM (GPT-4o-mini), and {ours}."
    )
    group = f"Published: {paper.short}, not comparable"
    rows = (
        Row(name, _cells(results.metrics, values), group)
        for name, values in results.methods.items()
    )
    yield Note(caveat, warning=True)
    yield Table(
        title="Published figures, not comparable",
        conditions=f"{dataset}; the paper's tasks and LLM users; n = {results.users} users.",
        columns=("Method", *results.metrics),
        rows=tuple(rows),
        notes=(f"Copied from {paper.citation}. They were not run here, and enter no test.",),
    )


def _cells(metrics: list[str], values: list[float]) -> tuple[Number | None, ...]:
    return tuple(
        None if value is None else Number(value, ".3f") for _, value in zip_longest(metrics, values)
    )
