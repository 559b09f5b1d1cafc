"""The labeller that training and chat share: a linear classifier of each sentence's words."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator
from scipy.special import softmax

from shelftalk.catalog.words import singular, words
from shelftalk.methods.neural.scripts import Line, Script

EMOTIONS = (
    *("like", "curious", "happy", "grateful", "negative"),
    *("neutral", "nostalgia", "agreement", "surprise"),
)
TITLE = "x"
"""Stands for any title, whose own words show no feeling: "Love Actually", "Bad Boys"."""
EVERY_SENTENCE = "^"

Feeling = tuple[float, ...]
"""A probability for each of `EMOTIONS`. It is 0 for all but the strongest."""
Sentence = tuple[str, ...]

NO_FEELING: Feeling = (0.0,) * len(EMOTIONS)

# As published.
_LEAST_PROBABILITY, _MOST_EMOTIONS = 0.1, 3
_SENTENCE = re.compile(r"([^.!?;]+)([.!?;]*)")
# The shorthand leaves these out, since a shopper may mean the word.
_CONTRACTIONS = {"ill": "i will", "id": "i would", "its": "it is"}
_DENIALS, _WORDS_DENIED = {"not", "never"}, 4
_REMEMBERED_LINES = 1 << 17


class EmotionWeights(BaseModel):
    """What each feature of a sentence adds to the score of each emotion."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    features: dict[str, list[float]]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        widths = set(map(len, self.features.values()))
        if widths != {len(EMOTIONS)} or EVERY_SENTENCE not in self.features:
            raise ValueError("its weights do not fit the emotions")
        return self


class Labeller:
    def __init__(self, weights: EmotionWeights) -> None:
        self._places = {feature: place for place, feature in enumerate(weights.features)}
        self._weights = np.array(list(weights.features.values()))
        self.feeling = lru_cache(_REMEMBERED_LINES)(self._feeling)

    def reaction(self, script: Script, turn: int) -> Feeling:
        """To the entities of a line: the user's own emotions in it, or those of their answer.

        Nothing is read beyond `script`, so what was not answered yet has no emotion.
        """
        answer = next((line for line in script[turn:] if not line.by_system), None)
        return self.feeling(answer) if answer else NO_FEELING

    def _feeling(self, line: Line) -> Feeling:
        """The mean over its sentences: "Too slow for me. Thanks, though." shows two emotions."""
        parts = line.parts or (line.text,)
        text = "".join(part if isinstance(part, str) else f" {TITLE} " for part in parts)
        if not (said := sentences(text)):
            return NO_FEELING
        scores = []
        for sentence in said:
            known = [self._places[one] for one in features(sentence) if one in self._places]
            scores.append(self._weights[known].sum(axis=0) / len(known) ** 0.5)
        chances = softmax(scores, axis=1).mean(axis=0)
        chances[np.argsort(-chances, kind="stable")[_MOST_EMOTIONS:]] = 0
        return tuple(np.where(chances > _LEAST_PROBABILITY, chances, 0).tolist())


def sentences(text: str) -> list[Sentence]:
    """Words and commas, with contractions spelled out. A question ends with its mark."""
    found = []
    for body, end in _SENTENCE.findall(text):
        if clauses := list(filter(None, map(words, body.split(",")))):
            said = " , ".join(" ".join(map(_spelled_out, clause)) for clause in clauses)
            found.append((*said.split(), *"?" * ("?" in end)))
    return found


@cache
def _shorthand() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "shorthand.toml").read_text("utf-8"))


def _spelled_out(word: str) -> str:
    return _CONTRACTIONS.get(word) or _shorthand().get(word) or word


def features(sentence: Sentence) -> list[str]:
    stems = list(_with_denials([singular(word) for word in sentence]))
    pairs = map(" ".join, pairwise([EVERY_SENTENCE, *stems, "$"]))
    return list(dict.fromkeys([EVERY_SENTENCE, *stems, *pairs]))


def _with_denials(stems: Sequence[str]) -> Iterator[str]:
    """The "like" of "did not really like" is another feature than that of "really like"."""
    denied = 0
    for stem in stems:
        if stem in (",", "?", "but", "and", "i"):
            denied = 0
        yield f"-{stem}" if denied else stem
        denied = _WORDS_DENIED if stem in _DENIALS else max(0, denied - 1)
