"""How far rows are about a free-text topic, by its words and by its meaning."""

from dataclasses import dataclass

import numpy as np

from shelftalk.catalog.columns import Mask, Rows
from shelftalk.retrieval.index import Index
from shelftalk.retrieval.ranking import Scores

_UNRELATED, _CLOSE, _SAME = 0.12, 0.44, 0.48
"""Cosines between a short query and an item, as all-MiniLM-L6-v2 gives them."""
_CLOSE_TO_TITLE = 0.5
"""A bare title is short and vague, so it comes close to a query by chance more often."""
_BEYOND_SAME = 0.3
"""The highest cosines mostly reward a title that echoes the topic, so they count for little."""


@dataclass(frozen=True, eq=False)
class TopicMatch:
    """One topic's evidence, for each of some rows."""

    words: Scores
    """BM25, scaled so that one mention of every word gives about 1."""
    meaning: Scores
    """The cosine, scaled so that unrelated is 0 and the same subject about 1."""
    about: Mask
    """Whether the row really is about the topic."""
    worded: Mask
    """Whether it has the topic's words."""
    nearness: Scores
    """As `meaning`, with no discount for the highest cosines."""


def match_topic(index: Index, text: str, rows: Rows | slice) -> TopicMatch:
    keywords = index.keywords(text)
    words, worded = keywords.scores[rows], keywords.worded[rows]
    if index.scanner is None:
        return TopicMatch(words, np.minimum(words, 1), worded, worded, words)
    (everywhere,) = index.scanner.scan([index.scanner.query(text)])
    cosines = everywhere[rows] * ~keywords.opposed[rows]
    close = _CLOSE_TO_TITLE if index.catalog.description is None else _CLOSE
    nearness = np.asarray((cosines - _UNRELATED) / (_SAME - _UNRELATED), np.float32)
    return TopicMatch(words, scaled_meaning(cosines), worded | (cosines >= close), worded, nearness)


def scaled_meaning(cosines: Scores) -> Scores:
    scaled = np.maximum(cosines - _UNRELATED, 0) / np.float32(_SAME - _UNRELATED)
    return np.asarray(np.minimum(scaled, 1 + _BEYOND_SAME * (scaled - 1)), np.float32)
