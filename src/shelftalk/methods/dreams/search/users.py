"""Imagined users, drawn from the belief. They know nothing of the real user."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits, top
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.questions import Question

_UNKNOWN = -1


class User(NamedTuple):
    answers: tuple[Bits, ...]
    """For each question, the candidates that fit their answer; none if they cannot say."""
    fitting: Bits
    """The candidates that fit the preference they are surest to have."""
    target: Bits
    """The candidate that they are after; none if their item is unlisted."""
    pleasing: Bits
    """What they accept once they have said a wish: the target, and more if easy to please."""
    others: Bits
    """The candidates but for the one that their answers come from."""
    crowding: float
    """If their item is unlisted, how many rows rank above it for each candidate left."""
    persuadable: bool
    """Whether an explanation would end their hesitation."""


class Audience(dict[int, User]):
    """Users by number. Every die is cast beforehand; a user is put together when first met."""

    def __init__(
        self, belief: Belief, questions: Sequence[Question], config: SearchConfig, seed: int
    ) -> None:
        random = np.random.default_rng(seed % 2**64)
        count, self._size = config.rollouts, len(belief.rows)
        self._questions = questions
        self._surest = sorted(range(len(questions)), key=lambda q: -questions[q].chance)[:1]
        self._well_ranked = top(min(config.well_ranked, self._size))
        self._fitting: list[dict[int, Bits]] = [{_UNKNOWN: 0} for _ in questions]

        unlisted = random.random(count) < belief.unlisted_chance
        listed = random.choice(self._size, count, p=belief.weights)
        # An unlisted item borrows the values of a candidate from the lower half.
        models = np.where(unlisted, random.integers(self._size // 2, self._size, count), listed)
        crowding = unlisted * (belief.total / self._size) ** random.random(count)
        self._models: list[int] = models.tolist()
        self._crowding: list[float] = crowding.tolist()
        self._easy = random.random(count) < config.easy_share
        self._persuadable = random.random(count) < config.persuaded_share
        self._codes = [_draw_answers(question, models, random) for question in questions]

    def __missing__(self, number: int) -> User:
        answers = tuple(self._answer(q, codes[number]) for q, codes in enumerate(self._codes))
        everything, model = top(self._size), 1 << self._models[number]
        fitting = next((answers[q] for q in self._surest if answers[q]), everything)
        crowding = self._crowding[number]
        target = 0 if crowding else model
        pleasing = target | (fitting & self._well_ranked if self._easy[number] else 0)
        persuadable = bool(self._persuadable[number])
        user = User(answers, fitting, target, pleasing, everything ^ model, crowding, persuadable)
        self[number] = user
        return user

    def _answer(self, question: int, code: int) -> Bits:
        known = self._fitting[question]
        if code not in known:
            known[code] = self._questions[question].fitting(code, self._size)
        return known[code]


def _draw_answers(
    question: Question, ranks: NDArray[np.int64], random: np.random.Generator
) -> list[int]:
    """For the user after each rank, one of that candidate's values, if they know any."""
    answers = question.answers
    starts, ends = answers.ranks.searchsorted(ranks), answers.ranks.searchsorted(ranks, "right")
    picks = starts + (random.random(len(ranks)) * (ends - starts)).astype(np.int64)
    knows = (ends > starts) & (random.random(len(ranks)) < question.chance)
    codes: list[int] = np.where(knows, answers.codes.take(picks, mode="clip"), _UNKNOWN).tolist()
    return codes
