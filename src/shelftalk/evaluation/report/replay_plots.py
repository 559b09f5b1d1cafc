"""The figures for replayed dialogues."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from shelftalk.evaluation.replay.scoring import RECALLS
from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Figure, Plot, Series
from shelftalk.evaluation.report.published import published
from shelftalk.evaluation.runs import MethodRun, Result
from shelftalk.evaluation.statistics import mean

HEADLINE = "R@10"
READINGS = {True: "with repeats", False: "without repeats"}

_SETTINGS = ("Reported", "Standardized", "Deduplicated")
_BINS = 5
_LEAST_SECONDS = 0.01


def figures(methods: Sequence[MethodRun], conditions: str) -> Iterator[Figure]:
    drafts = (
        (
            "Recall with and without repeats",
            "Both readings of the run. A steep fall is a method that scores by naming what was "
            "already mentioned.",
            (_by_reading(methods, metric) for metric in RECALLS),
        ),
        (
            "Recall by turn",
            "Turns count from 0, and are grouped by quantile.",
            _by_tag(methods, "turn", "Turn"),
        ),
        (
            "Recall by item popularity",
            "An instance is placed by the mean over its targets, and grouped by quantile.",
            _by_tag(methods, "target_popularity", "Target's mentions in training"),
        ),
        (
            "Quality against time",
            "A method with no recorded time is left out. "
            f"Times under {_LEAST_SECONDS} s are drawn at that value.",
            (_against_time(methods, stage) for stage in ("inference", "training")),
        ),
    )
    for title, caption, plots in drafts:
        if drawn := tuple(plot for plot in plots if plot.series):
            yield Figure(title, caption, conditions, drawn)


def across_settings(cohort: Cohort, conditions: str) -> Iterator[Figure]:
    """The paper's Figure 1, and the same for those of its models that the run has."""
    paper = published()
    names, top = {name.lower(): name for name in paper.reported_top_1}, paper.metrics.index("R@1")
    measured: dict[str, list[float | None]] = {}
    for one in cohort.methods:
        if name := names.get(one.method or cohort.original_names[one.name]):
            ours = (mean(one, f"R@1 {reading}") for reading in READINGS.values())
            # A model's first row shares its colour with the published line.
            measured[one.name if name in measured else name] = [paper.reported_top_1[name], *ours]
    if not measured:
        return
    theirs: dict[str, list[float | None]] = {
        name: [reported, paper.with_repeats[name][top], paper.without_repeats[name][top]]
        for name, reported in paper.reported_top_1.items()
    }
    highest = max(y or 0 for heights in (*theirs.values(), *measured.values()) for y in heights)
    plots = (
        Plot(f"Published: {paper.short}", "", "R@1", _lines(theirs.items()), _SETTINGS, highest),
        Plot("Measured here", "", "R@1", _lines(measured.items()), _SETTINGS, highest),
    )
    caption = (
        "Reported is the figure in each model's own paper, on its own test data, and is copied in "
        "both plots. Standardized is the common test set with repeats, and deduplicated is without."
    )
    yield Figure("R@1 as reported, standardized and deduplicated", caption, conditions, plots)


def _lines(heights: Iterable[tuple[str, Sequence[float | None]]]) -> tuple[Series, ...]:
    lines = (
        Series(name, tuple((x, y) for x, y in enumerate(values) if y is not None))
        for name, values in heights
    )
    return tuple(line for line in lines if line.points)


def _by_reading(methods: Sequence[MethodRun], metric: str) -> Plot:
    readings = tuple(READINGS.values())
    series = _lines(
        (method.name, [mean(method, f"{metric} {reading}") for reading in readings])
        for method in methods
    )
    return Plot(metric, "Targets", "Recall", series, readings)


def _by_tag(methods: Sequence[MethodRun], tag: str, label: str) -> Iterator[Plot]:
    values = {result.key: value for one in methods for result, value in _tagged(one, tag)}
    if not values:
        return
    starts = _bin_starts(list(values.values()))
    parts = {method.name: _split(method, tag, starts) for method in methods}
    for metric in RECALLS:
        series = _lines((name, [mean(one, metric) for one in own]) for name, own in parts.items())
        yield Plot(metric, label, "Recall", series, _bin_names(starts))


def _tagged(method: MethodRun, tag: str) -> Iterator[tuple[Result, int]]:
    for result in method.results:
        value = result.tags.get(tag)
        if HEADLINE in result.values and isinstance(value, int | float):
            yield result, round(value)


def _bin_starts(values: Sequence[int]) -> list[int]:
    """Quantiles, so that the points of a line rest on similar numbers of instances."""
    quantiles = np.quantile(values, np.arange(_BINS) / _BINS, method="higher")
    return sorted({int(start) for start in quantiles})


def _bin_names(starts: Sequence[int]) -> tuple[str, ...]:
    closed = (f"{low}–{end - 1}" if end > low + 1 else f"{low}" for low, end in pairwise(starts))
    return (*closed, f"{starts[-1]}+")


def _split(method: MethodRun, tag: str, starts: Sequence[int]) -> list[MethodRun]:
    bins: list[list[Result]] = [[] for _ in starts]
    for result, value in _tagged(method, tag):
        bins[bisect_right(starts, value) - 1].append(result)
    return [replace(method, results=results) for results in bins]


def _against_time(methods: Sequence[MethodRun], stage: str) -> Plot:
    series = tuple(
        Series(method.name, ((max(method.seconds[stage], _LEAST_SECONDS), quality),))
        for method in methods
        if method.seconds.get(stage, 0) > 0 and (quality := mean(method, HEADLINE)) is not None
    )
    return Plot(stage.capitalize(), "Seconds (log scale)", HEADLINE, series)
