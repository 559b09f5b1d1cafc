"""Which rows of a large catalogue are worth the costly signals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import Order, Preferences
from shelftalk.retrieval.index import Index
from shelftalk.retrieval.likeness import rough_likeness
from shelftalk.retrieval.ranking import Scores, highest
from shelftalk.retrieval.rowsets import distinct
from shelftalk.retrieval.topics import match_topic

_ALL_RANKED = 12_000
"""Up to this many allowed rows, none is left out."""
_BY_BLEND, _BY_SIGNAL = 2_500, 500
_PRIOR, _LIKED = 0.5, 1.3
_TIER = 16
"""More than the other signals add up to."""
_SAMPLE_STEP = 16


def shortlist(
    index: Index,
    allowed: Mask,
    prior: Scores,
    topics: Sequence[str],
    seeds: list[int],
    prefs: Preferences,
) -> Rows:
    """In order: the best rows by a rough blend of the signals, and the best by each one alone.

    The second kind serves whoever weighs the signals differently.
    """
    if np.count_nonzero(allowed) <= _ALL_RANKED:
        return np.flatnonzero(allowed)
    if scanner := index.scanner:
        # One pass serves all the queries, and the signals below find their cosines remembered.
        scanner.scan([*map(scanner.query, topics), *([scanner.centre(seeds)] if seeds else [])])
    signals, blend = [prior], _PRIOR * prior
    met = allowed.astype(np.int8)
    for topic in topics:
        match = match_topic(index, topic, slice(None))
        signals.append((match.words + match.meaning) / 2)
        blend += signals[-1] / len(topics)
        met += match.about & allowed
    if seeds:
        signals.append(rough_likeness(index, seeds))
        blend += _LIKED * signals[-1]
    blend += met * np.float32(_TIER)
    chosen = [_best(blend, allowed, _BY_BLEND), *(_best(s, allowed, _BY_SIGNAL) for s in signals)]
    for order in prefs.of(Order):
        if order.column in index.catalog.numbers:
            figures = index.filter.figures(order.column, prefs.wishes, highest=order.descending)
            keys = figures if order.descending else -figures
            chosen.append(_first_by(keys, blend, met == met.max()))
    return distinct(*chosen)


def _best(scores: NDArray[np.floating], among: Mask, count: int) -> Rows:
    """A sample shows a score that enough rows reach, and so spares the partition of them all."""
    sample = scores[::_SAMPLE_STEP][among[::_SAMPLE_STEP]]
    reach = 2 * count // _SAMPLE_STEP
    bar = np.sort(sample)[-reach] if len(sample) > reach else -np.inf
    rows = np.flatnonzero(among & (scores >= bar))
    if len(rows) < count:
        rows = np.flatnonzero(among)
    return rows[highest(scores[rows], count)]


def _first_by(keys: NDArray[np.float64], blend: Scores, among: Mask) -> Rows:
    """The rows with the highest keys. The blend chooses among those that tie for the last place."""
    leaders = _best(keys, among & ~np.isnan(keys), _BY_BLEND)
    if not len(leaders):
        return leaders
    return distinct(leaders, _best(blend, among & (keys == keys[leaders[-1]]), _BY_BLEND))
