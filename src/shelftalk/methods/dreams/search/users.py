"""Imagined users, drawn from the belief. They know nothing of the real user."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits, bits_of, top
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.questions import Question

_UNKNOWN = -1
_TURNS = 16
_KEPT_SHARE = 0.3
"""Of the candidates, by an afterthought."""


class User(NamedTuple):
    answers: tuple[Bits, ...]
    """For each question, the candidates that fit their answer; none if they cannot say."""
    fitting: Bits
    """The candidates that fit the preference they are surest to have."""
    target: Bits
    """The candidate that they are after; none if their item is unlisted."""
    others: Bits
    """The candidates but for the one that their answers come from."""
    crowding: float
    """If their item is unlisted, how many rows rank above it for each candidate left."""
    persuadable: bool
    """Whether an explanation would end their hesitation."""
    forthcoming: int
    """A bit for each turn at which they would say what a rejected list lacks."""
    afterthought: Bits
    """The candidates that fit what only an open question would bring out; none if nothing would."""

    def volunteers(self, asked: int) -> tuple[int, Bits]:
        """Answer a question that was not put, if they can. Gives the questions now closed too."""
        for question, answer in enumerate(self.answers):
            if answer and not asked >> question & 1:
                return asked | 1 << question, answer
        return asked, 0


class Audience(dict[int, User]):
    """Users by number. Every die is cast beforehand; a user is put together when first met."""

    def __init__(
        self, belief: Belief, questions: Sequence[Question], config: SearchConfig, seed: int
    ) -> None:
        random = np.random.default_rng(seed % 2**64)
        count, self._size = config.rollouts, len(belief.rows)
        self._questions = questions
        self._surest = sorted(range(len(questions)), key=lambda q: -questions[q].chance)[:1]
        self._fitting: list[dict[int, Bits]] = [{_UNKNOWN: 0} for _ in questions]

        unlisted = random.random(count) < belief.unlisted_chance
        listed = random.choice(self._size, count, p=belief.weights)
        # An unlisted item borrows the values of a candidate from the lower half.
        models = np.where(unlisted, random.integers(self._size // 2, self._size, count), listed)
        crowding = (
            unlisted * (1 + random.random(count) * (np.sqrt(belief.total / self._size) - 1)) ** 2
        )
        self._models: list[int] = models.tolist()
        self._crowding: list[float] = crowding.tolist()
        random.random(count)  # A spare draw. Without it, every seed would give other users.
        self._persuadable = random.random(count) < config.persuaded_share
        reasons = random.random((count, _TURNS)) < config.reason_chance
        self._forthcoming: list[int] = (reasons @ (1 << np.arange(_TURNS))).tolist()
        self._has_more = random.random(count) < config.more_chance
        self._kept = bits_of(np.flatnonzero(random.random(self._size) < _KEPT_SHARE), self._size)
        self._codes = [_draw_answers(question, models, random) for question in questions]

    def __missing__(self, number: int) -> User:
        answers = tuple(self._answer(q, codes[number]) for q, codes in enumerate(self._codes))
        everything, model = top(self._size), 1 << self._models[number]
        fitting = next((answers[q] for q in self._surest if answers[q]), everything)
        crowding = self._crowding[number]
        target = 0 if crowding else model
        persuadable = bool(self._persuadable[number])
        others, forthcoming = everything ^ model, self._forthcoming[number]
        more = model | self._kept if self._has_more[number] else 0
        user = User(answers, fitting, target, others, crowding, persuadable, forthcoming, more)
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
