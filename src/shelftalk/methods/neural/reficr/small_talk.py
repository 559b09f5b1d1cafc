"""The words of a log that say nothing about which item comes next."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from shelftalk.catalog.words import words
from shelftalk.methods.neural.scripts import Example

_LINES_BEFORE = 2
_COMMON = 150
_LEAST_LIFT = 1.25


def small_talk(cases: Sequence[Example]) -> list[str]:
    """Common words after which two dialogues agree on an item hardly more than any two do."""
    overall = Counter(case.targets[0] for case in cases)
    after: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for case in cases:
        if overall[row := case.targets[0]] > 1:
            parts = (part for line in case.context[-_LINES_BEFORE:] for part in line.parts)
            for word in {word for part in parts if isinstance(part, str) for word in words(part)}:
                after[word][row] += 1
    total = sum(count for count in overall.values() if count > 1)

    def lift(counts: Counter[int]) -> float:
        # An agreement on a rare item counts for more, so that the mean by chance is 1.
        agreements = sum(count * (count - 1) / (overall[row] - 1) for row, count in counts.items())
        return agreements * (total - 1) / (counts.total() * (counts.total() - 1))

    common = (word for word, counts in after.items() if counts.total() >= _COMMON)
    return sorted(word for word in common if lift(after[word]) < _LEAST_LIFT)
