from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.runs import MethodRun, Result
from shelftalk.evaluation.statistics import compare, compare_all, estimate, holm, mean


def results(table, seed=0):
    """A row of the table is a cluster."""
    return [
        Result(f"{row}:{column}", f"{row:04}", seed, {"m": float(value)})
        for (row, column), value in np.ndenumerate(table)
    ]


def method(table, name="a"):
    return MethodRun(name, results=results(table))


def clustered(generator, clusters=60, size=5):
    """Around 0, with most of the variance shared within a cluster."""
    return generator.normal(size=(clusters, 1)) + generator.normal(0, 0.5, (clusters, size))


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_interval_agrees_with_scipy_on_the_clusters():
    table = clustered(np.random.default_rng(0), 200)
    found = estimate(method(table), "m")
    theirs = stats.bootstrap((table.mean(axis=1),), np.mean, method="percentile", random_state=0)
    assert (found.mean, found.n, found.spread) == (pytest.approx(table.mean()), 1000, None)
    assert (found.low, found.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)


def test_p_agrees_with_scipys_exact_test_even_with_ties():
    generator = np.random.default_rng(3)
    one, other = (generator.random((2, 12, 3)) < [[[0.6]], [[0.4]]]) / 10
    (found,) = compare([method(one)], "m", method(other, "b"))
    differences = np.round((one - other).sum(axis=1) * 10)
    exact = stats.permutation_test((differences,), np.sum, permutation_type="samples")
    assert found.p == pytest.approx(exact.pvalue, abs=0.015)
    assert found.difference == pytest.approx((one - other).mean())


def test_intervals_cover_and_tests_hold_their_level_in_clustered_data():
    generator = np.random.default_rng(0)
    zero = method(np.zeros((60, 5)), "zero")
    tests = [compare([method(clustered(generator))], "m", zero)[0] for _ in range(300)]
    assert 0.91 <= np.mean([test.low <= 0 <= test.high for test in tests]) <= 0.98
    assert 0.02 <= np.mean([test.p < 0.05 for test in tests]) <= 0.08


def test_pairing_finds_a_small_steady_gain_and_none_between_equals():
    table = clustered(np.random.default_rng(0))
    methods = [method(table, "base"), method(table + 0.01, "better"), method(table, "same")]
    better, same = compare(methods, "m", methods[0])
    assert better.low == pytest.approx(0.01)
    assert better.p_holm == 2 * better.p < 0.001
    assert (same.difference, same.p, same.p_holm) == (0, 1, 1)
    assert compare_all(methods, ["m"], methods[0]) == {("better", "m"): better, ("same", "m"): same}


def test_seeds_give_a_spread_and_do_not_narrow_the_interval():
    table = clustered(np.random.default_rng(0))
    once = estimate(method(table), "m")
    twice = estimate(MethodRun("a", results=results(table - 1) + results(table + 1, 1)), "m")
    assert (twice.low, twice.high, twice.n) == pytest.approx((once.low, once.high, once.n))
    assert twice.spread == pytest.approx(2**0.5)


def test_weights_count_and_order_does_not():
    first, second = results([[1], [0]])
    weighted = MethodRun("a", results=[replace(first, weights={"m": 3}), second])
    assert estimate(weighted, "m").mean == mean(weighted, "m") == 0.75
    rows = results(np.arange(40).reshape(20, 2))
    forwards, backwards = (MethodRun("a", results=order) for order in (rows, rows[::-1]))
    assert estimate(forwards, "m") == estimate(backwards, "m")


def test_a_missing_metric_is_named():
    with pytest.raises(ShelftalkError, match="no results for SR"):
        estimate(method([[1]]), "SR")
