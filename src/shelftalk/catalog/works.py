"""Which rows are the same work listed twice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Facet, Measure, Number, Text
from shelftalk.catalog.titles import work_key
from shelftalk.catalog.words import spelled

# Among very many namesakes, comparing every pair would take quadratic time.
_MOST_COMPARED = 16


def find_works(
    titles: Sequence[str],
    facets: Sequence[Facet],
    numbers: Sequence[Number],
    description: Text | None,
    popularity: NDArray[np.float32],
) -> NDArray[np.int32]:
    """For each row, the fullest and then most popular row that is the same work."""
    figures = [n.values for n in numbers if n.measure not in (Measure.RATING, Measure.POPULARITY)]
    facts = _Facts(facets, figures, description)
    missing = sum((np.isnan(values) for values in figures), np.zeros(len(titles), np.int64))
    namesakes = defaultdict(list)
    for row in np.lexsort((-popularity, missing)).tolist():
        namesakes[work_key(spelled(titles[row]))].append(row)
    works = np.arange(len(titles), dtype=np.int32)
    for first, *others in namesakes.values():
        leaders = [first]
        for row in others:
            works[row] = next((leader for leader in leaders if facts.agree(leader, row)), row)
            if works[row] == row and len(leaders) < _MOST_COMPARED:
                leaders.append(row)
    return works


@dataclass(frozen=True)
class _Facts:
    facets: Sequence[Facet]
    figures: Sequence[NDArray[np.float64]]
    description: Text | None

    def agree(self, one: int, other: int) -> bool:
        """Whether two rows with one title are one work. An empty cell contradicts nothing."""
        same_people = False
        for facet in self.facets:
            ours, theirs = facet.codes_of(one).tolist(), facet.codes_of(other).tolist()
            if ours and theirs:
                if set(ours).isdisjoint(theirs):
                    return False
                same_people |= facet.people
        # Both comparisons are false where a number is missing.
        same_figures = not any(n[one] < n[other] or n[one] > n[other] for n in self.figures)
        texts = [self.description.values[row] for row in (one, other)] if self.description else [""]
        if not all(texts):
            return same_figures
        # Any two of the three outweigh the third: a reissue has a new year, a relisting new words.
        return same_people + same_figures + (texts[0] == texts[1]) >= 2
