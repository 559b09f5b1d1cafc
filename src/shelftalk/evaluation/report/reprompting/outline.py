"""Which sections a report of reprompting has, and in what order."""

from collections.abc import Iterable, Iterator, Sequence

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import (
    Block,
    Number,
    Row,
    Section,
    Table,
    sections_of,
)
from shelftalk.evaluation.report.measures import NO_RESULTS, unfinished_notes
from shelftalk.evaluation.report.provenance import provenance
from shelftalk.evaluation.report.reprompting import curves, means
from shelftalk.evaluation.report.reprompting.experiments import (
    CONTENT,
    MODELS,
    POPULARITY,
    Family,
    experiments,
)
from shelftalk.evaluation.report.reprompting.frequency import frequencies
from shelftalk.evaluation.report.reprompting.grid import Grid
from shelftalk.evaluation.report.reprompting.published import published_figures
from shelftalk.evaluation.report.reprompting.significance import significance

_NMF_ERROR = "NMF's own error"
_HOLDOUT = "holdout_"


def sections(cohort: Cohort) -> list[Section]:
    grid = Grid(cohort)
    if not any(method.results for method in cohort.methods):
        return [Section("Results", (*unfinished_notes(cohort), NO_RESULTS))]
    found = experiments(grid)
    blocks: dict[str, Iterable[Block]] = {
        "Results": (*unfinished_notes(cohort), *means.overview(grid)),
        **{title: _experiment(grid, title, families) for title, families in found.items()},
        "By round": curves.by_round(grid),
    }
    if POPULARITY not in found:
        rows = found[MODELS][0].rows if MODELS in found else grid.rows
        blocks["Favourite items"] = frequencies(grid, rows)
    if error := _nmf_error(grid):
        blocks[_NMF_ERROR] = [error]
    blocks["The paper's figures"] = published_figures(grid, list(blocks))
    blocks["Provenance"] = provenance(cohort, grid.conditions(grid.rows))
    return sections_of(blocks)


def _experiment(grid: Grid, title: str, families: Sequence[Family]) -> Iterator[Block]:
    rows = [row for family in families for row in family.rows]
    if title != MODELS:
        yield means.experiment_means(grid, f"{title}: means", families)
    elif len(rows) < len(grid.rows):
        yield means.model_means(grid, f"{title}: means", families[0])
    if title == CONTENT:
        yield from curves.similarities(grid, rows)
    if title == POPULARITY:
        yield from frequencies(grid, rows)
    yield from significance(grid, families)


def _nmf_error(grid: Grid) -> Table | None:
    """It belongs to the fitted model, whatever the prompts and the judge."""
    errors = {
        row.method: found
        for row in grid.rows
        if (found := {k: v for k, v in row.run.summary.items() if k.startswith(_HOLDOUT)})
    }
    if not errors:
        return None
    keys = dict.fromkeys(key for found in errors.values() for key in found)
    rows = tuple(
        Row(name, tuple(Number(found[key], ".3f") if key in found else None for key in keys))
        for name, found in errors.items()
    )
    columns = ("Method", *(key.removeprefix(_HOLDOUT) for key in keys))
    notes = ("On the ratings of the evaluation set, with no judge.", *grid.cohort.notes)
    return Table("Error on held-out ratings", grid.conditions(grid.rows), columns, rows, notes)
