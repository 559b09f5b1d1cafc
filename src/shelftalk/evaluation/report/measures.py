"""The tables that every protocol needs: estimates, and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Cell, Note, Number, Row, Table
from shelftalk.evaluation.runs import MethodRun
from shelftalk.evaluation.statistics import (
    CONFIDENCE,
    Comparison,
    estimate,
    has_metric,
)

SIGNIFICANT = 0.05
NO_RESULTS = Note("No method has finished, so there are no results.")

Tests = dict[tuple[str, str], Comparison]
"""By method and metric."""


@dataclass(frozen=True)
class Measure:
    """A table's column. `metric` is its name in the results."""

    heading: str
    metric: str
    style: str = ".4f"
    contest: bool = False
    """The best figure is marked."""
    lowest_wins: bool = False


def estimate_table(
    cohort: Cohort,
    title: str,
    conditions: str,
    measures: Sequence[Measure],
    clusters: str,
    notes: Sequence[str],
) -> Table:
    """`clusters` names what the intervals resample."""
    columns = ("Method", *(measure.heading for measure in measures))
    all_notes = (estimate_note(cohort, clusters), *notes, *cohort.notes)
    return Table(title, conditions, columns, tuple(estimate_rows(cohort, measures)), all_notes)


def estimate_rows(cohort: Cohort, measures: Sequence[Measure], group: str = "") -> list[Row]:
    """A row for each method, the unfinished ones included."""
    columns = []
    for measure in measures:
        column = [_number(method, measure) for method in cohort.methods]
        columns.append(_mark_best(column, measure) if measure.contest else column)
    rows = [
        Row(method.name, tuple(column[place] for column in columns), group)
        for place, method in enumerate(cohort.methods)
    ]
    blank = (None,) * len(measures)
    return rows + [Row(f"{name} (unfinished)", blank, group) for name in cohort.unfinished]


def estimate_note(cohort: Cohort, clusters: str) -> str:
    note = f"In brackets: a {CONFIDENCE:.0%} bootstrap interval that resamples {clusters}."
    if any(len(method.seeds) > 1 for method in cohort.methods):
        note += " Seeds are averaged, and ± is the standard deviation between them."
    return note


def unfinished_notes(cohort: Cohort) -> list[Note]:
    if not cohort.unfinished:
        return []
    text = (
        f"Unfinished, and left out of every figure and test: {', '.join(cohort.unfinished)}. "
        "Repeat the run's command to resume."
    )
    return [Note(text, warning=True)]


def paired_table(
    tests: Tests, baseline: str, conditions: str, notes: Sequence[str], change: str = "gain"
) -> Table:
    """`change` is the word for a difference, which is no gain where less is better."""
    names = dict.fromkeys(name for name, _ in tests)
    metrics = dict.fromkeys(metric for _, metric in tests)
    headings = [f"{metric} {word}" for metric in metrics for word in (change, "p")]
    rows = (
        Row(
            name,
            tuple(cell for one in metrics for cell in comparison_cells(tests.get((name, one)))),
        )
        for name in names
    )
    explanation = paired_note(f"Each method minus {baseline}", f"the table's {len(tests)} tests")
    title = f"Paired tests against {baseline}"
    return Table(title, conditions, ("Method", *headings), tuple(rows), (explanation, *notes))


def paired_note(difference: str, family: str) -> str:
    return (
        f"{difference}, with a {CONFIDENCE:.0%} interval. p is from a two-sided paired sign-flip "
        f"test, with Holm's correction over {family}. Bold: p < {SIGNIFICANT}. The flips are "
        "sampled, so very small p share one floor."
    )


def comparison_cells(test: Comparison | None) -> tuple[Cell, Cell]:
    if test is None:
        return None, None
    gain = Number(test.difference, "+.4f", (test.low, test.high))
    return gain, Number(test.p_holm, best=test.p_holm < SIGNIFICANT)


def _number(method: MethodRun, measure: Measure) -> Number | None:
    if has_metric(method, measure.metric):
        found = estimate(method, measure.metric)
        return Number(found.mean, measure.style, (found.low, found.high), found.spread)
    if measure.metric in method.summary:
        return Number(method.summary[measure.metric], measure.style)
    return None


def _mark_best(column: list[Number | None], measure: Measure) -> list[Number | None]:
    values = {number.value for number in column if number}
    if len(values) < 2:
        return column
    best = min(values) if measure.lowest_wins else max(values)
    return [number and replace(number, best=number.value == best) for number in column]
