"""How far rows are about a free-text topic, by its words and by its meaning."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shelftalk.catalog.columns import Mask, Rows
from shelftalk.catalog.words import singular
from shelftalk.retrieval.index import Index
from shelftalk.retrieval.ranking import Scores
from shelftalk.retrieval.terms import spoken

_FUNCTION_WORDS = frozenset(
    spoken(
        "a about an and are as at be by for from has have i in into is it its me my of on or some "
        "something that the their this to where which who with"
    )
)
_MAX_WORDS = 24
_APART = 0.8
"""What words are worth when they are not side by side as in the topic."""
_UNRELATED, _CLOSE, _SAME = 0.12, 0.44, 0.48
"""Cosines between a short query and an item, as all-MiniLM-L6-v2 gives them."""
_CLOSE_TO_TITLE = 0.5
"""A bare title is short and vague, so it comes close to a query by chance more often."""
_BEYOND_SAME = 0.3
"""The highest cosines mostly reward a title that echoes the topic, so they count for little."""
_MOST_WORDS = 0.8


@dataclass(frozen=True, eq=False)
class TopicMatch:
    """One topic's evidence, for each of some rows."""

    words: Scores
    """BM25, scaled so that one mention of every word gives about 1."""
    meaning: Scores
    """The cosine, scaled so that unrelated is 0 and the same subject about 1."""
    about: Mask
    """Whether the row really is about the topic."""


def match_topic(index: Index, text: str, rows: Rows) -> TopicMatch:
    words, coverage = _word_scores(index, text, rows)
    worded = coverage >= _MOST_WORDS
    if index.encoder is None:
        return TopicMatch(words, np.minimum(words, 1), worded)
    (cosines,) = index.cosines(index.encoder.encode([text]), rows)
    cosines[_opposed(index, text, rows) & ~worded] = 0
    close = _CLOSE_TO_TITLE if index.catalog.description is None else _CLOSE
    return TopicMatch(words, scaled_meaning(cosines), worded | (cosines >= close))


def scaled_meaning(cosines: Scores) -> Scores:
    scaled = np.maximum(cosines - _UNRELATED, 0) / np.float32(_SAME - _UNRELATED)
    return np.asarray(np.minimum(scaled, 1 + _BEYOND_SAME * (scaled - 1)), np.float32)


def _opposed(index: Index, text: str, rows: Rows) -> Mask:
    """Rows with "nuts" for the topic "nut free", and the reverse. Embeddings see no difference."""
    said = spoken(text)[:_MAX_WORDS]
    lacking = [word for word, following in pairwise(said) if following == "free"]
    opposed = np.zeros(len(index.catalog), np.bool_)
    for phrase in lacking or [f"{singular(word)}free" for word in said]:
        opposed[index.mentioning(phrase)] = True
    return opposed[rows]


def _word_scores(index: Index, text: str, rows: Rows) -> tuple[Scores, Scores]:
    """Scaled BM25, and the share of the topic's words that each row has, weighted by rarity."""
    said = spoken(text)[:_MAX_WORDS]
    idle = _FUNCTION_WORDS | {index.catalog.noun, index.catalog.plural}
    keywords = [word for word in said if word not in idle] or said
    if not keywords:
        return np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
    strengths = np.stack([index.postings.strength(word) for word in keywords])
    for at, (first, second) in enumerate(pairwise(keywords)):
        solid = index.postings.strength(first + second)
        strengths[at : at + 2] = np.maximum(strengths[at : at + 2], solid)
    counts = np.count_nonzero(strengths, axis=1)
    rarity = np.log1p((len(index.catalog) - counts + 0.5) / (counts + 0.5))
    # A word that no row has would count for most, yet it tells no row from another.
    rarity[counts == 0] = rarity.min() / 2
    shares = (rarity / rarity.sum()).astype(np.float32)
    strengths = strengths[:, rows]
    scores = shares @ strengths
    if len(keywords) > 1:
        span = said[said.index(keywords[0]) : len(said) - said[::-1].index(keywords[-1])]
        scores[~np.isin(rows, index.mentioning(" ".join(span)))] *= _APART
    return scores, shares @ (strengths > 0)
