"""What the paper plots: feedback round by round, and the likeness of items at each level."""

from collections.abc import Iterator, Sequence
from itertools import count, takewhile

from shelftalk.evaluation.report.document import Block, Figure, Plot, Row, Series, Table
from shelftalk.evaluation.report.measures import Measure, estimate_note, estimate_rows
from shelftalk.evaluation.report.reprompting import means
from shelftalk.evaluation.report.reprompting.grid import JUDGE, Configuration, Grid
from shelftalk.evaluation.reprompting.scoring import SIMILARITY
from shelftalk.evaluation.reprompting.space import PERCENTILES
from shelftalk.evaluation.statistics import has_metric, mean

MOST_SERIES = 8
"""As many as have colours of their own."""

_BY_ROUND = {"round_precision": "Judged precision", "round_coverage": "Coverage so far"}


def by_round(grid: Grid) -> Iterator[Block]:
    rows = [row for row in grid.rows if _rounds(row)]
    if not rows:
        return
    caption = (
        "The lists before the final one, judged against the feedback set. Coverage is the share of "
        "its likes that the lists so far have come near."
    )
    longest = sorted(rows, key=lambda row: (-len(_rounds(row)), -(mean(row.run, "precision") or 0)))
    numbers, drawn = _rounds(longest[0]), [row for row in rows if row in longest[:MOST_SERIES]]
    labels = tuple(map(str, numbers))
    plots = tuple(
        Plot(title, "Round", "Share", tuple(_by_round(row, metric) for row in drawn), labels)
        for metric, title in _BY_ROUND.items()
    )
    legend = ""
    if any(row.shares_judge for row in drawn):
        legend += " Dashed: the method ranks by the judge's own embeddings."
    if len(drawn) < len(rows):
        legend += f" Drawn: the {len(drawn)} with most rounds and then the best judged precision."
    yield Figure("Precision and coverage by round", caption + legend, grid.conditions(drawn), plots)
    notes = (estimate_note(grid.cohort, means.CLUSTERS), caption, *grid.cohort.notes)
    for metric, title in _BY_ROUND.items():
        measures = [Measure(f"Round {n}", f"{metric}_{n}", ".3f") for n in numbers]
        estimates = zip(rows, estimate_rows(grid.cohort_of(rows), measures), strict=True)
        lines = tuple(
            Row(row.name, tuple(means.flagged(cell, row) for cell in line.cells))
            for row, line in estimates
        )
        columns = ("Configuration", *(measure.heading for measure in measures))
        yield Table(f"{title} by round", grid.conditions(rows), columns, lines, notes)


def similarities(grid: Grid, rows: Sequence[Configuration]) -> Iterator[Figure]:
    keys = [f"{SIMILARITY}{percentile}" for percentile in PERCENTILES]
    judges = {row.words(JUDGE): row.run.summary for row in rows if keys[0] in row.run.summary}
    series = tuple(
        Series(name, tuple((x, summary[key]) for x, key in enumerate(keys) if key in summary))
        for name, summary in judges.items()
    )
    if series:
        labels = tuple(map(str, PERCENTILES))
        plot = Plot("Likeness of two items", "Percentile of pairs", "Cosine", series, labels)
        caption = "The similarity of pairs of catalogue items, in each judge's embeddings."
        yield Figure("Likeness by content level", caption, f"{grid.cohort.first.dataset}.", (plot,))


def _rounds(row: Configuration) -> list[int]:
    return list(takewhile(lambda n: has_metric(row.run, f"round_precision_{n}"), count(1)))


def _by_round(row: Configuration, metric: str) -> Series:
    points = tuple((n - 1, mean(row.run, f"{metric}_{n}") or 0) for n in _rounds(row))
    return Series(row.name, points, dashed=row.shares_judge)
