"""The questions that could be asked about the candidates, and what each would reveal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Facet, Number, Rows
from shelftalk.methods.dreams.search.bands import bands
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits, bits_of
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.knowing import chance_of_knowing, name_words
from shelftalk.methods.dreams.search.situation import Situation
from shelftalk.preferences import Range, Value, Want

_MAX_OPTIONS = 4
_MIN_GAIN = 0.25
"""The bits that a question must be expected to yield to be worth asking."""
_MIN_FILLED_SHARE = 0.3
_NEAR_CONSTANT_SHARE = 0.85
# Long cells list their main values first, and those are the ones that users know.
_MAX_VALUES_A_ROW = 8


@dataclass(frozen=True, eq=False)
class Answers:
    """Pairs of a candidate's rank and the code of an answer that fits it, in order of rank."""

    ranks: Rows
    codes: Rows
    meaning: Callable[[int], Want | Range]
    """From a code to the wish that it stands for."""


@dataclass(frozen=True, eq=False)
class Question:
    column: str
    label: str
    answers: Answers
    chance: float
    """That the user knows."""
    bits: float
    """How far an answer is expected to narrow the belief: for one value a row, the entropy."""

    @property
    def gain(self) -> float:
        return self.chance * self.bits

    def fitting(self, code: int, size: int) -> Bits:
        return bits_of(self.answers.ranks[self.answers.codes == code], size)

    def options(self, belief: Belief, doubted: Value | None = None) -> tuple[Want | Range, ...]:
        """The likeliest answers that are still believed possible; bands come in rising order."""
        codes, slots = np.unique(self.answers.codes, return_inverse=True)
        mass = np.bincount(slots, belief.weights[self.answers.ranks])
        likeliest = np.argsort(-mass, kind="stable")[: _MAX_OPTIONS + 1]
        wishes = {
            int(c): self.answers.meaning(int(c)) for c in codes[likeliest[mass[likeliest] > 0]]
        }
        unwanted = doubted and Want((doubted,))
        offered = [code for code, wish in wishes.items() if wish != unwanted][:_MAX_OPTIONS]
        if all(isinstance(wish, Range) for wish in wishes.values()):
            offered.sort()
        return tuple(wishes[code] for code in offered)


def worthwhile_questions(
    catalog: Catalog, situation: Situation, belief: Belief, config: SearchConfig
) -> list[Question]:
    """The questions worth asking, the most revealing first."""
    enough_bits = float(np.log2(max(1, belief.total / situation.list_size)))
    questions = []
    for column, chance in _askable(catalog, situation, config):
        answers = _answers(column, belief.rows)
        bits = min(_narrowing(answers, belief.weights), enough_bits)
        # With no other answer beyond the first list, a follow-up would offer nothing to choose.
        later = answers.codes[answers.ranks >= situation.list_size]
        if bits > 0 and chance * bits >= _MIN_GAIN and (later != later[:1]).any():
            questions.append(Question(column.name, column.label, answers, chance, bits))
    return sorted(questions, key=lambda question: -question.gain)


def opening_question(questions: list[Question], config: SearchConfig) -> int | None:
    """The position of the question about what sort of thing is wanted, if there is one."""
    for word in config.opening_words:
        named = [
            (question.label != word, position)
            for position, question in enumerate(questions)
            if word in name_words(question.label)
        ]
        if named:
            return min(named)[1]
    return None


def facet_pairs(facet: Facet, rows: Rows, limit: int | None = None) -> tuple[Rows, Rows]:
    """The position in `rows` and the code of each value that they have, up to `limit` a row."""
    starts = facet.row_offsets[rows]
    counts = facet.row_offsets[rows + 1] - starts
    if limit is not None:
        counts = np.minimum(counts, limit)
    positions = np.repeat(np.arange(len(rows)), counts)
    shifts = starts - (np.cumsum(counts) - counts)
    return positions, facet.row_codes[np.arange(len(positions)) + shifts[positions]]


def _askable(
    catalog: Catalog, situation: Situation, config: SearchConfig
) -> Iterator[tuple[Facet | Number, float]]:
    columns: list[Facet | Number] = [*catalog.facets.values(), *catalog.numbers.values()]
    for column in columns:
        if column.name in situation.settled:
            continue
        if chance := chance_of_knowing(column, config):
            yield column, chance


def _answers(column: Facet | Number, rows: Rows) -> Answers:
    if isinstance(column, Facet):
        ranks, codes = facet_pairs(column, rows, _MAX_VALUES_A_ROW)
        return Answers(ranks, codes, lambda code: Want((Value(column.name, column.values[code]),)))
    values = column.values[rows]
    ranks = np.flatnonzero(np.isfinite(values))
    ranges, codes = bands(column, values[ranks]) if len(ranks) else ([], ranks)
    return Answers(ranks, codes, ranges.__getitem__)


def _narrowing(answers: Answers, weights: NDArray[np.float64]) -> float:
    """The bits expected of a user who names one of their item's values; 0 for a dull column."""
    per_row = np.bincount(answers.ranks, minlength=len(weights))
    filled = weights[per_row > 0].sum()
    if filled < _MIN_FILLED_SHARE:
        return 0.0
    _, slots = np.unique(answers.codes, return_inverse=True)
    mass = np.bincount(slots, weights[answers.ranks])
    said = np.bincount(slots, weights[answers.ranks] / per_row[answers.ranks])
    if said.max() > _NEAR_CONSTANT_SHARE * filled:
        return 0.0
    return float(-(said * np.log2(mass)).sum())
