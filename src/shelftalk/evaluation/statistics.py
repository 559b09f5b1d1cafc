"""Intervals and paired tests over results, with the cluster as the unit of chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.runs import MethodRun

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
_RESAMPLES = 2_000
_SIGN_FLIPS = 9_999
_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True, slots=True)
class Estimate:
    mean: float
    low: float
    high: float
    n: int
    """How many instances have the metric, however many seeds there are."""
    spread: float | None = None
    """The standard deviation of the seeds' means, if there are several."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """A method minus the baseline, on the instances that both have."""

    name: str
    difference: float
    low: float
    high: float
    p: float
    p_holm: float


@dataclass(frozen=True, slots=True)
class _Observation:
    cluster: str
    value: float
    weight: float


def has_metric(method: MethodRun, metric: str) -> bool:
    return any(metric in result.values for result in method.results)


def mean(method: MethodRun, metric: str) -> float | None:
    """What `estimate` gives as the mean, without the cost of an interval."""
    if not (observed := list(_observations(method, metric).values())):
        return None
    sums, weights = _cluster_totals(observed)
    return float(sums.sum() / weights.sum())


def estimate(method: MethodRun, metric: str) -> Estimate:
    """The mean, with a percentile bootstrap interval that resamples whole clusters.

    Seeds are averaged first, so the interval shows the luck of the sample and `spread` that of
    the seed.
    """
    observed = list(_observations(method, metric).values())
    if not observed:
        raise ShelftalkError(f"{method.name} has no results for {metric}. Choose another metric.")
    sums, weights = _cluster_totals(observed)
    average = float(sums.sum() / weights.sum())
    return Estimate(average, *_interval(sums, weights), len(observed), _spread(method, metric))


def compare(methods: Sequence[MethodRun], metric: str, baseline: MethodRun) -> list[Comparison]:
    """Test each other method against the baseline.

    The test is two-sided and flips the signs of whole clusters' differences. Holm's correction
    covers the comparisons of this call. A method that shares no instance is left out.
    """
    reference = _observations(baseline, metric)
    totals = {
        method.name: _cluster_totals(paired)
        for method in methods
        if method.name != baseline.name and (paired := _differences(method, metric, reference))
    }
    p_values = [_sign_flip_p(sums) for sums, _ in totals.values()]
    return [
        Comparison(name, float(sums.sum() / weights.sum()), *_interval(sums, weights), p, corrected)
        for (name, (sums, weights)), p, corrected in zip(
            totals.items(), p_values, holm(p_values), strict=True
        )
    ]


def compare_all(
    methods: Sequence[MethodRun], metrics: Sequence[str], baseline: MethodRun
) -> dict[tuple[str, str], Comparison]:
    """By method and metric, with Holm's correction over all of them as one family."""
    tests = {
        (test.name, metric): test
        for metric in metrics
        for test in compare(methods, metric, baseline)
    }
    corrected = holm([test.p for test in tests.values()])
    return {
        key: replace(test, p_holm=p)
        for (key, test), p in zip(tests.items(), corrected, strict=True)
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return [float(p) for p in corrected]


def _observations(method: MethodRun, metric: str) -> dict[str, _Observation]:
    """By key, with the seeds averaged."""
    by_key: dict[str, list[float]] = {}
    latest = {}
    for result in method.results:
        if metric in result.values:
            by_key.setdefault(result.key, []).append(result.values[metric])
            latest[result.key] = result
    return {
        key: _Observation(
            result.cluster, sum(by_key[key]) / len(by_key[key]), result.weights.get(metric, 1)
        )
        for key, result in latest.items()
    }


def _differences(
    method: MethodRun, metric: str, reference: dict[str, _Observation]
) -> list[_Observation]:
    return [
        _Observation(own.cluster, own.value - reference[key].value, own.weight)
        for key, own in _observations(method, metric).items()
        if key in reference
    ]


def _cluster_totals(observed: Sequence[_Observation]) -> tuple[Floats, Floats]:
    """Sorted by cluster, so that the order in which parallel work finished does not matter."""
    _, clusters = np.unique([one.cluster for one in observed], return_inverse=True)
    sums = np.bincount(clusters, [one.value * one.weight for one in observed])
    weights = np.bincount(clusters, [one.weight for one in observed])
    return sums.astype(float), weights.astype(float)


def _spread(method: MethodRun, metric: str) -> float | None:
    by_seed: dict[int, list[tuple[float, float]]] = {}
    for result in method.results:
        if metric in result.values:
            pair = (result.values[metric], result.weights.get(metric, 1))
            by_seed.setdefault(result.seed, []).append(pair)
    if len(by_seed) < 2:
        return None
    columns = (np.transpose(pairs) for pairs in by_seed.values())
    return float(np.std([np.average(values, weights=counts) for values, counts in columns], ddof=1))


def _interval(sums: Floats, weights: Floats) -> tuple[float, float]:
    means = [
        sums[drawn].sum(axis=1) / weights[drawn].sum(axis=1)
        for drawn in _draws(len(sums), _RESAMPLES, len(sums))
    ]
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(np.concatenate(means), [tail, 1 - tail])
    return float(low), float(high)


def _sign_flip_p(sums: Floats) -> float:
    sums = sums[sums != 0]
    if not len(sums):
        return 1.0
    # Ties are common with hits and misses, and rounding must not break them.
    observed = abs(sums.sum()) - 1e-9 * np.abs(sums).sum()
    as_extreme = sum(
        int((np.abs((2.0 * flips - 1) @ sums) >= observed).sum())
        for flips in _draws(2, _SIGN_FLIPS, len(sums))
    )
    return (as_extreme + 1) / (_SIGN_FLIPS + 1)


def _draws(below: int, rows: int, columns: int) -> Iterator[NDArray[np.int64]]:
    """A matrix of random integers, some rows at a time. The same data give the same figures."""
    generator = np.random.default_rng(0)
    step = max(1, _CELLS_AT_ONCE // columns)
    for start in range(0, rows, step):
        yield generator.integers(below, size=(min(step, rows - start), columns))
