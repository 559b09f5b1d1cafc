"""The best-known items, whatever was said."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from shelftalk.dialogue import Dialogue
from shelftalk.methods.baselines.scoring import ScoringRanker
from shelftalk.methods.options import Options
from shelftalk.ratings import Ratings
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores


class Popularity(ScoringRanker):
    """It counts the likes among ratings, or else goes by the catalogue's popularity.

    In a data set of dialogues, that is the mentions in the training split.
    """

    Config = Options
    needs_encoder = False
    takes_ratings = True

    def __init__(
        self, index: Index, config: Options, seed: int, ratings: Ratings | None = None
    ) -> None:
        super().__init__(index)
        self._counts = self._catalog.popularity
        if ratings is not None:
            likes = np.bincount(ratings.rows[ratings.liked], minlength=len(self._catalog))
            self._counts = likes.astype(np.float32)

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        return repeat(self._counts, len(dialogues))
