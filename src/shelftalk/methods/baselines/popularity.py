"""The best-known items, whatever was said."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from shelftalk.dialogue import Dialogue
from shelftalk.methods.baselines.scoring import Options, ScoringRanker
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores


class Popularity(ScoringRanker):
    """It goes by the catalogue's popularity: in a data set, the mentions in training dialogues."""

    Config = Options
    needs_encoder = False

    def __init__(self, index: Index, config: Options, seed: int) -> None:
        super().__init__(index)

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        return repeat(self._catalog.popularity, len(dialogues))
