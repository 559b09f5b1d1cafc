"""How far each row's words match a free-text topic."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Mask
from shelftalk.catalog.words import singular
from shelftalk.retrieval.postings import Postings
from shelftalk.retrieval.ranking import Scores
from shelftalk.retrieval.terms import spoken

FUNCTION_WORDS = frozenset(
    spoken(
        "a about an and are as at be by for from has have i in into is it its me my of on or some "
        "any can do does they these something that the their this to where which who with"
    )
)
_MAX_WORDS = 24
_APART = 0.8
"""What words are worth when they are not side by side as in the topic."""
_MOST_WORDS = 0.8


@dataclass(frozen=True, eq=False)
class KeywordMatch:
    """Each array has one entry per catalogue row."""

    scores: Scores
    """BM25, scaled so that one mention of every word gives about 1."""
    worded: Mask
    """Whether the row has most of the topic's words, weighted by rarity."""
    opposed: Mask
    """Rows with "nuts" for the topic "nut free", and the reverse. Embeddings see no difference."""


def match_keywords(catalog: Catalog, postings: Postings, text: str) -> KeywordMatch:
    said = spoken(text)[:_MAX_WORDS]
    scores, coverage = _word_scores(catalog, postings, said)
    worded = coverage >= _MOST_WORDS
    lacking = [word for word, following in pairwise(said) if following == "free"]
    opposed = np.zeros(len(catalog), np.bool_)
    for phrase in lacking or [f"{singular(word)}free" for word in said]:
        opposed[postings.mentioning(phrase)] = True
    return KeywordMatch(scores, worded, opposed & ~worded)


def _word_scores(catalog: Catalog, postings: Postings, said: list[str]) -> tuple[Scores, Scores]:
    """Scaled BM25, and the share of the topic's words that each row has."""
    idle = FUNCTION_WORDS | {catalog.noun, catalog.plural}
    keywords = [word for word in said if word not in idle] or said
    if not keywords:
        return np.zeros(len(catalog), np.float32), np.zeros(len(catalog), np.float32)
    strengths = np.stack([postings.strength(word) for word in keywords])
    for at, (first, second) in enumerate(pairwise(keywords)):
        pair = strengths[at : at + 2]
        np.maximum(pair, postings.strength(first + second), out=pair)
    held = strengths > 0
    counts = np.array([np.count_nonzero(line) for line in held])
    rarity = np.log1p((len(catalog) - counts + 0.5) / (counts + 0.5))
    # A word that no row has would count for most, yet it tells no row from another.
    rarity[counts == 0] = rarity.min() / 2
    shares = (rarity / rarity.sum()).astype(np.float32)
    scores = shares @ strengths
    if len(keywords) > 1:
        span = said[said.index(keywords[0]) : len(said) - said[::-1].index(keywords[-1])]
        together = postings.mentioning(" ".join(span))
        whole = scores[together]
        scores *= _APART
        scores[together] = whole
    return scores, shares @ held.astype(np.float32)
