"""Cuts a column of numbers into the round bands that people think in."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Measure, Number
from shelftalk.preferences import Range

_DECADE = 10
_MIN_DECADES = 3
_MAX_BAND_SHARE = 0.55
# Steps to round to, as parts of a number's leading power of ten: 137 gives 100, 150, 140, 135, 137.
_STEPS = (1, 0.5, 0.1, 0.05, 0.01, 0.001)


def bands(number: Number, values: NDArray[np.float64]) -> tuple[list[Range], NDArray[np.intp]]:
    """Bands in rising order, and the band of each of the values, which must be finite."""
    if number.measure is Measure.YEAR:
        starts, band_of = np.unique(values // _DECADE * _DECADE, return_inverse=True)
        if len(starts) >= _MIN_DECADES:
            decades = [Range(number.name, start, start + _DECADE - 1) for start in starts.tolist()]
            return decades, band_of
    cuts = _round_cuts(np.sort(values))
    ranges = [
        Range(number.name, low, high, strict_high=high is not None)
        for low, high in pairwise([None, *cuts, None])
    ]
    return ranges, np.searchsorted(cuts, values, "right")


def _round_cuts(ordered: NDArray[np.float64]) -> list[float]:
    """The roundest numbers near the quartiles that still split the values fairly evenly."""
    quartiles = [float(ordered[len(ordered) * quarter // 4]) for quarter in (1, 2, 3)]
    for step in _STEPS:
        rounded = {_rounded(quartile, step) for quartile in quartiles}
        cuts = sorted(cut for cut in rounded if ordered[0] < cut <= ordered[-1])
        edges = [0, *ordered.searchsorted(cuts).tolist(), len(ordered)]
        if max(end - start for start, end in pairwise(edges)) <= _MAX_BAND_SHARE * len(ordered):
            break
    return cuts


def _rounded(value: float, step: float) -> float:
    unit = step * 10.0 ** math.floor(math.log10(abs(value) or 1))
    return float(f"{round(value / unit) * unit:.6g}") if unit else 0.0
