"""An experiment's tests: paired by user, and then as the paper made them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from shelftalk.evaluation import variance
from shelftalk.evaluation.report.document import Block, Cell, Number, Row, Table
from shelftalk.evaluation.report.measures import SIGNIFICANT, Measure, comparison_cells, paired_note
from shelftalk.evaluation.report.reprompting import means
from shelftalk.evaluation.report.reprompting.experiments import Family
from shelftalk.evaluation.report.reprompting.grid import JUDGE, Grid
from shelftalk.evaluation.statistics import compare_all, has_metric

_PAIRED = (means.PRECISION, means.HELD_OUT)
_TESTED = (*_PAIRED, means.PAPER_NDCG, means.ILS, means.PAPER_MAP, means.NOVELTY)
_BY_RANKS = means.ILS
"""The paper found its residuals far from normal."""
_TINY = 1e-4
_CAUTION = (
    "These tests take a user's conversations as independent, so they claim too much. Where they "
    "disagree with the paired test, trust that."
)


@dataclass(frozen=True)
class _Sample:
    """A family's conversations, as `variance` takes them."""

    values: list[float]
    users: list[str]
    factors: dict[str, list[str]]


def significance(grid: Grid, families: Sequence[Family]) -> Iterator[Block]:
    conditions = grid.conditions([row for family in families for row in family.rows])
    if paired := _paired(grid, families, conditions):
        yield paired
    measures = [one for one in _TESTED if any(_sample(family, one) for family in families)]
    effects: list[Row] = []
    groupings: list[Row] = []
    for family in families:
        samples = {measure: _sample(family, measure) for measure in measures}
        effects += _effect_rows(family, samples)
        groupings += _letter_rows(family, samples)
    headings = [measure.heading for measure in measures]
    if effects:
        note = (
            "p from an ANOVA with users as blocks and type II sums of squares, and for ILS from "
            f"Kruskal-Wallis with the correction for ties. Bold: p < {SIGNIFICANT}."
        )
        notes = (note, _CAUTION, *grid.cohort.notes)
        yield Table(
            "Analysis of variance", conditions, ("Factor", *headings), tuple(effects), notes
        )
    if groupings:
        note = (
            f"Levels of a factor that share no letter differ at p < {SIGNIFICANT}, and a is the "
            "highest. By Tukey's HSD, and for ILS by Dunn's test with Holm's correction."
        )
        notes = (note, _CAUTION, *grid.cohort.notes)
        yield Table(
            "Which levels differ", conditions, ("Level", *headings), tuple(groupings), notes
        )


def _paired(grid: Grid, families: Sequence[Family], conditions: str) -> Table | None:
    """One table for all the families, each against its own baseline."""
    if not (rows := tuple(row for family in families for row in _paired_rows(family))):
        return None
    columns = (heading for one in _PAIRED for heading in (f"{one.heading} gain", "p"))
    notes = [
        paired_note("Each row minus the one in its heading", "the tests under that heading"),
        "Conversations are paired by user, split and replicate, and each user counts as one draw.",
    ]
    if any(len({row.words(JUDGE) for row in family.rows}) > 1 for family in families):
        notes.append("Between rows with different judges, a judged gain also compares the judges.")
    notes += grid.cohort.notes
    return Table("Paired by user", conditions, ("Configuration", *columns), rows, tuple(notes))


def _paired_rows(family: Family) -> Iterator[Row]:
    labels, base = dict(zip(family.rows, family.labels, strict=True)), family.baseline
    metrics = [measure.metric for measure in _PAIRED]
    tests = compare_all([row.run for row in family.rows], metrics, base.run)
    heading = f"{family.title}: against" if family.title else "Against"
    for row, label in labels.items():
        (gain, p), held_out = (comparison_cells(tests.get((row.name, one))) for one in metrics)
        if gain is not None:
            cells = means.flagged(gain, row, base), p, *held_out
            yield Row(label, cells, f"{heading} {labels[base]}")


def _sample(family: Family, measure: Measure) -> _Sample | None:
    """None unless every row has the measure."""
    if not all(has_metric(row.run, measure.metric) for row in family.rows):
        return None
    found = [
        (place, result)
        for place, row in enumerate(family.rows)
        for result in row.run.results
        if measure.metric in result.values
    ]
    return _Sample(
        [result.values[measure.metric] for _, result in found],
        [result.cluster for _, result in found],
        {name: [levels[place] for place, _ in found] for name, levels in family.factors.items()},
    )


def _effects(sample: _Sample, measure: Measure) -> dict[variance.Term, variance.Effect]:
    if measure is not _BY_RANKS:
        return variance.anova(sample.values, sample.users, sample.factors)
    tests = {
        name: variance.kruskal_wallis(sample.values, of) for name, of in sample.factors.items()
    }
    return {(name,): effect for name, effect in tests.items() if effect}


def _effect_rows(family: Family, samples: dict[Measure, _Sample | None]) -> list[Row]:
    columns = [_effects(sample, measure) if sample else {} for measure, sample in samples.items()]
    terms = sorted(dict.fromkeys(term for column in columns for term in column), key=len)
    return [
        Row(" × ".join(term), tuple(_p_cell(column.get(term)) for column in columns), family.title)
        for term in terms
    ]


def _p_cell(effect: variance.Effect | None) -> Cell:
    if effect is None:
        return None
    return Number(effect.p, ".0e" if 0 < effect.p < _TINY else ".4f", best=effect.p < SIGNIFICANT)


def _letters(sample: _Sample, measure: Measure, factor: str) -> dict[str, str]:
    if measure is _BY_RANKS:
        contrasts = variance.dunn(sample.values, sample.factors[factor])
    else:
        contrasts = variance.tukey(sample.values, sample.users, sample.factors, factor)
    return variance.letters(contrasts, SIGNIFICANT)


def _letter_rows(family: Family, samples: dict[Measure, _Sample | None]) -> Iterator[Row]:
    """With two levels, the factor's own test says it all."""
    for factor, labels in family.factors.items():
        if len(levels := dict.fromkeys(labels)) > 2:
            columns = [_letters(one, key, factor) if one else {} for key, one in samples.items()]
            heading = ": ".join(filter(None, (family.title, factor)))
            if any(columns):
                for level in levels:
                    yield Row(level, tuple(column.get(level) for column in columns), heading)
