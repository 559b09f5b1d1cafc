"""Items in a random order."""

from collections.abc import Iterator, Sequence

import numpy as np

from shelftalk.dialogue import Dialogue
from shelftalk.methods.baselines.scoring import ScoringRanker
from shelftalk.methods.options import Options
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores
from shelftalk.storage import digest


class Random(ScoringRanker):
    """Each dialogue seeds its own draw, so a ranking does not depend on its batch."""

    Config = Options
    needs_encoder = False

    def __init__(self, index: Index, config: Options, seed: int) -> None:
        super().__init__(index)
        self._seed = seed

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        for dialogue in dialogues:
            said = (digest(t.speaker, t.text, *(item.id for item in t.items)) for t in dialogue)
            generator = np.random.default_rng([self._seed, int(digest(*said), 16)])
            yield generator.random(len(self._catalog), np.float32)
