"""Sets of rows as ascending arrays. NumPy's own set functions sort or hash, which is far slower."""

import numpy as np

from shelftalk.catalog.columns import Rows

_SEARCH_COST = 16
"""A binary search for one row costs about as much as marking this many in a mask."""


def distinct(*groups: Rows) -> Rows:
    """The rows of all the groups, which need not ascend."""
    held = np.zeros(max(group.max(initial=0) for group in groups) + 1, np.bool_)
    for group in groups:
        held[group] = True
    return np.flatnonzero(held)


def shared(rows: Rows, others: Rows) -> tuple[Rows, Rows]:
    """The places in `rows` of those that are also in `others`, and those rows."""
    if not len(rows) or not len(others):
        return rows[:0], rows[:0]
    if len(rows) * _SEARCH_COST < len(others):
        # With two types, the whole of `others` would be converted.
        nearest = others.take(others.searchsorted(rows.astype(others.dtype)), mode="clip")
        places = np.flatnonzero(nearest == rows)
    else:
        held = np.zeros(max(rows[-1], others[-1]) + 1, np.bool_)
        held[others] = True
        places = np.flatnonzero(held[rows])
    return places, rows[places]
