"""The items already mentioned, the most recent first.

Kostric and Balog, "A Standardized Re-evaluation of Conversational Recommender Systems on the
ReDial Dataset", SIGIR 2026.
"""

from collections.abc import Sequence

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue
from shelftalk.errors import ShelftalkError
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.options import Options
from shelftalk.retrieval import Index


class Naive:
    """Both speakers count, a repeat takes its latest place, and the list is not padded."""

    Config = Options
    needs_encoder = False
    needs_index = False

    def __init__(self, index: Index | None, config: Options, seed: int) -> None:
        self._catalog = None if index is None else index.catalog

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        rankings = [_latest_first(dialogue) for dialogue in dialogues]
        if (catalog := self._catalog) is not None:
            mask = checked_mask(allowed, catalog)
            rankings = [
                [item for item in ids if (row := catalog.row(item)) is not None and mask[row]]
                for ids in rankings
            ]
        elif allowed is not None:
            raise ShelftalkError("`allowed` needs a catalogue. Build naive with an index.")
        return [ids[: max(k, 0)] for ids in rankings]


def _latest_first(dialogue: Dialogue) -> list[str]:
    mentions = (item.id for turn in reversed(dialogue) for item in reversed(turn.items))
    return list(dict.fromkeys(mentions))
