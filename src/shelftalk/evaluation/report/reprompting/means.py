"""Tables of means and counts, with held-out precision always beside the judged one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from shelftalk.evaluation.report.document import Block, Cell, Note, Number, Row, Table
from shelftalk.evaluation.report.measures import Measure, estimate_note, estimate_rows
from shelftalk.evaluation.report.reprompting.experiments import Family
from shelftalk.evaluation.report.reprompting.grid import JUDGE, Configuration, Grid
from shelftalk.evaluation.reprompting.lists import FAULTS
from shelftalk.evaluation.statistics import has_metric

CLUSTERS = "users"
PRECISION = Measure("Judged precision", "precision", ".3f", contest=True)
HELD_OUT = Measure("Held-out precision", "held_out_precision", ".3f", contest=True)
PAPER_NDCG = Measure("Paper's nDCG", "paper_nDCG", ".3f", contest=True)
PAPER_MAP = Measure("Paper's MAP", "paper_MAP", ".3f", contest=True)
ILS = Measure("ILS", "ILS", ".3f")
NOVELTY = Measure("Novelty", "novelty", ".3f")
FLATTERED = "The method ranks by the judge's own embeddings, so the judge flatters it."

_NDCG = Measure("nDCG", "nDCG", ".3f", contest=True)
_MAP = Measure("MAP", "MAP", ".3f", contest=True)
_COVERAGE = Measure("Coverage", "coverage", ".3f")
_PAPER_COVERAGE = Measure("Paper's coverage", "paper_coverage", ".3f")
_UNMATCHED = Measure("Unmatched", "unmatched", ".4f")
_RANKING = (_NDCG, _MAP, PAPER_NDCG, PAPER_MAP)
_JUDGED = (PRECISION, *_RANKING, _COVERAGE, _PAPER_COVERAGE)
_VARIETY = (
    ILS,
    _COVERAGE,
    _PAPER_COVERAGE,
    NOVELTY,
    Measure("Paper's novelty", "paper_novelty", ".3f"),
    Measure("Reused", "reused", ".3f"),
    _UNMATCHED,
)
_AS_IN_THE_PAPER = (PRECISION, HELD_OUT, PAPER_NDCG, ILS, PAPER_MAP, NOVELTY, _UNMATCHED)
_COUNTS = {
    "unmatched_lines": "Unmatched lines",
    "refused": "Refusals",
    "empty": "Empty lists",
    "truncated": "Truncated lists",
    "repeated": "Lists with repeats",
}
_QUALITY_DEFINED = (
    "Judged precision is the share of the final list that the judge finds relevant, from "
    "embeddings. Held-out precision is the share that the user really liked. The paper's nDCG "
    "takes a list of nothing but hits as the ideal, and its MAP averages over every position."
)
_VARIETY_DEFINED = (
    "ILS is the mean likeness within the final list. Coverage is the share of held-out likes that "
    "it comes near. Novelty is high if other conversations got other items. The paper's forms of "
    "those two follow its printed formulas. Reused is the share of the final list that an "
    "earlier one held, and unmatched the share of lines that name no item of the catalogue."
)
_BOLD = "Bold: the best under its heading, untested, unless it is marked."

_Groups = Mapping[str, Mapping[str, Configuration]]
"""Rows by their heading and their label."""


def overview(grid: Grid) -> Iterator[Block]:
    """Every row. Judged figures compare only under one judge, so each judge has a heading."""
    groups = _by_judge(grid, grid.rows)
    if grid.cohort.first.settings.get("practice"):
        text = "These are practice users, on whom methods are tuned. Do not publish the figures."
        yield Note(text, warning=True)
    yield from _fault_notes(grid.rows)
    notes = [_QUALITY_DEFINED, _BOLD, *dict.fromkeys(_own_notes(grid.rows))]
    yield _table(grid, "Precision and ranking", groups, (PRECISION, HELD_OUT, *_RANKING), notes)
    yield _table(grid, "Variety", groups, _VARIETY, [_VARIETY_DEFINED])
    yield _counts(grid)


def experiment_means(grid: Grid, title: str, families: Sequence[Family]) -> Table:
    groups = {one.title: dict(zip(one.labels, one.rows, strict=True)) for one in families}
    return _table(grid, title, groups, _AS_IN_THE_PAPER, [_BOLD])


def model_means(grid: Grid, title: str, family: Family) -> Table:
    notes = [
        _BOLD,
        "Each method has its best judged precision with feedback and without, among its plainest "
        "settings. The tests do not allow for that choice.",
    ]
    return _table(grid, title, _by_judge(grid, family.rows), _AS_IN_THE_PAPER, notes)


def flagged(cell: Cell, *rows: Configuration) -> Cell:
    """A judged figure, marked if any row behind it shares the judge's embeddings."""
    if isinstance(cell, Number) and any(row.shares_judge for row in rows):
        return replace(cell, doubt=FLATTERED, best=False)
    return cell


def _own_notes(rows: Sequence[Configuration]) -> Iterator[str]:
    """Under the method's name if all its rows have the note, and else under the row's."""
    for row in rows:
        for note in row.run.notes:
            shared = all(note in other.run.notes for other in rows if other.method == row.method)
            owner = row.method if shared else row.name
            yield note if note.startswith(row.folder.name) else f"{owner}: {note}"


def _by_judge(grid: Grid, rows: Sequence[Configuration]) -> _Groups:
    groups: dict[str, dict[str, Configuration]] = {}
    for row in sorted(rows, key=lambda row: row.words(JUDGE) != grid.usual_judge):
        groups.setdefault(row.words(JUDGE), {})[row.name] = row
    return groups if len(groups) > 1 else {"": next(iter(groups.values()))}


def _table(
    grid: Grid, title: str, groups: _Groups, measures: Sequence[Measure], notes: Sequence[str]
) -> Table:
    everyone = [row for group in groups.values() for row in group.values()]
    shown = [
        measure
        for measure in measures
        if measure in (PRECISION, HELD_OUT)
        or any(has_metric(row.run, measure.metric) for row in everyone)
    ]
    rows = []
    for heading, group in groups.items():
        estimates = estimate_rows(grid.cohort_of(list(group.values())), shown)
        for (label, row), estimated in zip(group.items(), estimates, strict=True):
            cells = (
                flagged(cell, row) if measure in _JUDGED else cell
                for measure, cell in zip(shown, estimated.cells, strict=True)
            )
            rows.append(Row(label, tuple(cells), heading))
    return Table(
        title=title,
        conditions=grid.conditions(everyone),
        columns=("Configuration", *(measure.heading for measure in shown)),
        rows=tuple(rows),
        notes=(estimate_note(grid.cohort, CLUSTERS), *notes, *grid.cohort.notes),
    )


def _count(row: Configuration, metric: str) -> int | None:
    found = [result.values[metric] for result in row.run.results if metric in result.values]
    return round(sum(found)) if found else None


def _counts(grid: Grid) -> Table:
    rows = []
    for row in grid.rows:
        counts = (len(row.run.results), *(_count(row, metric) for metric in _COUNTS))
        rows.append(Row(row.name, tuple(None if n is None else Number(n, ",") for n in counts)))
    note = "Totals over all the lists of all conversations. A dash means that it was not recorded."
    columns = ("Configuration", "Conversations", *_COUNTS.values())
    conditions, notes = grid.conditions(grid.rows), (note, *grid.cohort.notes)
    return Table("Unmatched lines and failed lists", conditions, columns, tuple(rows), notes)


def _fault_notes(rows: Sequence[Configuration]) -> Iterator[Note]:
    failed = [row.name for row in rows if any(_count(row, metric) for metric in FAULTS)]
    if failed:
        text = f"Some lists were refused, empty or truncated, and still count: {'; '.join(failed)}."
        yield Note(text, warning=True)
