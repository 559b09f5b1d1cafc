"""The dialogue's words against each item's title, facets and text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from pydantic import Field

from shelftalk.catalog import Rows
from shelftalk.dialogue import Dialogue
from shelftalk.methods.baselines.scoring import ScoringRanker, fading
from shelftalk.methods.options import Options
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores
from shelftalk.retrieval.terms import spoken

_REMEMBERED_WORDS = 8192


class Bm25Config(Options):
    decay: float = Field(default=0.7, gt=0, le=1)
    """The weight of a turn, where the one after it has 1."""


class Bm25(ScoringRanker):
    Config = Bm25Config
    needs_encoder = False

    def __init__(self, index: Index, config: Bm25Config, seed: int) -> None:
        super().__init__(index)
        self._config = config

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        matches = lru_cache(_REMEMBERED_WORDS)(self._matches)
        for dialogue in dialogues:
            scores = self._zeros()
            for word, weight in self._query(dialogue).items():
                rows, strengths = matches(word)
                scores[rows] += weight * strengths
            yield scores

    def _query(self, dialogue: Dialogue) -> dict[str, float]:
        """Each word once, with the weight of the last turn that has it."""
        weights: dict[str, float] = {}
        for turn, weight in fading(dialogue, self._config.decay):
            for word in spoken(turn.text):
                weights.setdefault(word, weight)
        return weights

    def _matches(self, word: str) -> tuple[Rows, Scores]:
        strengths = self._index.postings.strength(word)
        rows = np.flatnonzero(strengths)
        rarity = np.log1p((len(strengths) - len(rows) + 0.5) / (len(rows) + 0.5))
        return rows, strengths[rows] * np.float32(rarity)
