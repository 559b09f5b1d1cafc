"""The dialogue's meaning against each item's, with the sentence encoder as it comes."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from pydantic import Field

from shelftalk.dialogue import Dialogue
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import ScoringRanker, fading
from shelftalk.methods.options import Options
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores


class DenseConfig(Options):
    decay: float = Field(default=0.5, gt=0, le=1)
    """The weight of a turn, where the one after it has 1."""


class Dense(ScoringRanker):
    Config = DenseConfig

    def __init__(self, index: Index, config: DenseConfig, seed: int) -> None:
        if index.scanner is None:
            raise ShelftalkError(
                "The method dense needs the items' embeddings. Give it an encoder and, for a large "
                "catalogue, run `shelftalk index` first; or use bm25, which needs none."
            )
        super().__init__(index)
        self._config, self._scanner = config, index.scanner

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        # A turn is encoded once, and alone: padding would let its batch change its last digits.
        embedding = cache(self._scanner.query)
        for dialogue in dialogues:
            turns = fading(dialogue, self._config.decay)
            said = [weight * embedding(turn.text) for turn, weight in turns if turn.text.strip()]
            yield self._scanner.cosines([np.sum(said, axis=0)])[0] if said else self._zeros()
