"""Which rows are the same work listed twice."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Facet, Measure, Number, Text
from shelftalk.catalog.titles import work_key

# Among very many namesakes, comparing every pair would take quadratic time.
_MOST_COMPARED = 16


def find_works(
    titles: Sequence[str],
    facets: Sequence[Facet],
    numbers: Sequence[Number],
    descriptions: Sequence[Text],
    popularity: NDArray[np.float32],
) -> NDArray[np.int32]:
    """For each row, the best row with the same title and no fact that tells the two apart."""
    facts = [n.values for n in numbers if n.measure not in (Measure.RATING, Measure.POPULARITY)]
    missing = sum((np.isnan(values) for values in facts), np.zeros(len(titles), np.int64))
    namesakes = defaultdict(list)
    for row in np.lexsort((-popularity, missing)).tolist():
        namesakes[work_key(titles[row])].append(row)

    def is_same(one: int, other: int) -> bool:
        return _share_values(one, other, facets) and (
            _share_numbers(one, other, facts) or _is_reissue(one, other, facets, descriptions)
        )

    works = np.arange(len(titles), dtype=np.int32)
    for first, *others in namesakes.values():
        leaders = [first]
        for row in others:
            same = (leader for leader in leaders if is_same(leader, row))
            works[row] = next(same, row)
            if works[row] == row and len(leaders) < _MOST_COMPARED:
                leaders.append(row)
    return works


def _share_values(one: int, other: int, facets: Sequence[Facet]) -> bool:
    pairs = ((facet.codes_of(one).tolist(), facet.codes_of(other).tolist()) for facet in facets)
    return not any(ours and theirs and set(ours).isdisjoint(theirs) for ours, theirs in pairs)


def _share_numbers(one: int, other: int, facts: Sequence[NDArray[np.float64]]) -> bool:
    # Both comparisons are false where a number is missing.
    return not any(values[one] < values[other] or values[one] > values[other] for values in facts)


def _is_reissue(
    one: int, other: int, facets: Sequence[Facet], descriptions: Sequence[Text]
) -> bool:
    """The same people and the same description make one work, whatever the year or the price."""
    credited = any(f.people and len(f.codes_of(one)) and len(f.codes_of(other)) for f in facets)
    return credited and any(text.values[one] == text.values[other] != "" for text in descriptions)
