"""EXNode: retrieve with several refinements of the query, and keep the one that fits the state.

The paper has an LLM rewrite the query. Here a refinement weighs the same evidence differently, so
trying one more costs a sum and not a model call.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shelftalk.catalog.columns import Mask, Rows
from shelftalk.dialogue import Weighed
from shelftalk.methods.options import Options
from shelftalk.methods.replying import TRACED_ITEMS
from shelftalk.preferences import Order, Preferences
from shelftalk.retrieval import Index
from shelftalk.retrieval.evidence import Evidence, gather
from shelftalk.retrieval.ranking import Scores, best, series, without_runs
from shelftalk.retrieval.topics import scaled_meaning

_JUDGED_ITEMS = 5
_VARIED_ITEMS = 30
_ON_TOPIC = 16.0
"""More than all other signals can add up to, so nothing popular passes an item on the topic."""
_NEAR_TOPIC = 0.05
"""No row spells out a long need, so having its words counts for little."""
_OLDER_TOPIC = 0.85
_WHOLE_PRODUCTS, _WHOLE_WORKS = 0.75, 0.3


class RetrievalConfig(Options):
    refinements: int = Field(default=6, ge=1)
    """The most refinements to try: the paper's n(Ex). With 1, EXNode is off."""
    popularity: float = Field(default=0.5, ge=0, le=2)
    """The weight of popularity, where a topic's is 1."""
    liked: float = Field(default=1.3, ge=0, le=2)
    """The weight of likeness to liked items."""
    rejected: float = Field(default=0.1, ge=0, le=2)
    """The weight of distance from rejected items."""
    fit: float = Field(default=0.15, ge=0, le=2)
    """The weight of having more of the wanted values, and having them first in the cell."""


@dataclass(frozen=True, eq=False)
class Retrieval:
    rows: Rows
    """Best first, and never two of one work."""
    scores: Scores
    """They never rise along `rows`, and compare only within one retrieval."""
    queries: tuple[Weighed, ...]
    on_topic: Mask
    """For each of `rows`, whether it is about every topic. True if there is none."""
    unrefined: Rows | None = None
    """The best rows by the plain query, where a refinement beat it."""
    preferred: int = 0
    """How many of the first rows meet a preference that the others do not."""
    exact: int = 0
    """How many of the first products have the very words of a plain need."""


@dataclass(frozen=True)
class _Refinement:
    name: str
    words: float = 0.4
    """The share of a topic's score that comes from its words. The rest comes from its meaning."""
    liked: float = 1.0
    older_topic: float = _OLDER_TOPIC
    expanded: bool = False


def retrieve(
    index: Index,
    prefs: Preferences,
    allowed: Mask,
    k: int,
    config: RetrievalConfig,
    request: str = "",
) -> Retrieval:
    """The best `k` of the allowed rows. `request` is the need in the user's own words."""
    if k < 1 or not allowed.any():
        return Retrieval(np.empty(0, np.int64), np.empty(0, np.float32), (), np.empty(0, np.bool_))
    evidence = gather(index, prefs, allowed, request)
    for order in prefs.of(Order):
        if order.column in index.catalog.numbers:
            figures = index.filter.figures(order.column, prefs.wishes, highest=order.descending)
            return _ordered(evidence, order, figures[evidence.rows], k, config)
    refinements = _refinements(evidence)[: config.refinements]
    tried = [_score(evidence, way, config) for way in refinements]
    values = [_judge(evidence, _listed(evidence, s, _JUDGED_ITEMS), config) for s in tried]
    winner = int(np.argmax(values))
    places = _listed(evidence, tried[winner], k)
    # Where variety moved an item, its score follows its place.
    scores = np.minimum.accumulate(tried[winner][places])
    queries = tuple(
        Weighed(way.name, value, chosen=at == winner)
        for at, (way, value) in enumerate(zip(refinements, values, strict=True))
    )
    unrefined = evidence.rows[_listed(evidence, tried[0], TRACED_ITEMS)] if winner else None
    exact = int(np.logical_and.accumulate(evidence.worded[places]).sum())
    exact *= bool(evidence.topics) and evidence.plain and index.catalog.lists_products
    on_topic = evidence.on_topic[places]
    return Retrieval(evidence.rows[places], scores, queries, on_topic, unrefined, exact=exact)


def _refinements(evidence: Evidence) -> list[_Refinement]:
    """Those that would make a difference for this state, the plain one first."""
    if not evidence.plain and evidence.request is not None:
        return [_Refinement("meaning first", words=0.25)]
    topics, liked = len(evidence.topics), len(evidence.seeds)
    meaningful = topics > 0 and evidence.index.scanner is not None
    offers = (
        (True, _Refinement("balanced")),
        (meaningful, _Refinement("meaning first", words=0.15)),
        (meaningful, _Refinement("words first", words=0.7)),
        (liked > 0, _Refinement("liked items first", liked=1.6)),
        (topics > 1, _Refinement("newest topic first", older_topic=0.4)),
        (meaningful, _Refinement("expanded from the best matches", expanded=True)),
    )
    return [refinement for applies, refinement in offers if applies]


def _score(evidence: Evidence, way: _Refinement, config: RetrievalConfig) -> Scores:
    scores = _background(evidence, config)
    if evidence.seeds:
        # The mean rewards what suits every liked item; the maximum, what is close to one.
        likeness = (evidence.liked.mean(axis=0) + evidence.liked.max(axis=0)) / 2
        scores += way.liked * config.liked * likeness
    if evidence.topics:
        matches = [way.words * t.words + (1 - way.words) * t.meaning for t in evidence.topics]
        relevance = _recency(len(matches), evidence.newest, way.older_topic) @ np.stack(matches)
        if evidence.request is not None:
            relevance = (
                _whole(evidence) * evidence.request.nearness + (1 - _whole(evidence)) * relevance
            )
        scores += _expanded(evidence, relevance) if way.expanded else relevance
        scores += (_ON_TOPIC if evidence.plain else _NEAR_TOPIC) * evidence.tiers
    return scores


def _background(evidence: Evidence, config: RetrievalConfig) -> Scores:
    """The signals that no refinement changes."""
    merit = config.popularity * evidence.prior + config.fit * evidence.fit
    return np.asarray(merit - config.rejected * evidence.rejected, np.float32)


def _whole(evidence: Evidence) -> float:
    """The share of relevance that comes from the request as a whole, and not from its topics."""
    return _WHOLE_PRODUCTS if evidence.index.catalog.lists_products else _WHOLE_WORKS


def _recency(count: int, newest: int, older: float) -> Scores:
    """Shares for topics, oldest first."""
    weights = np.array([older] * (count - newest) + [1.0] * newest, np.float32)
    return weights / np.float32(weights.sum())


def _expanded(evidence: Evidence, relevance: Scores) -> Scores:
    """Pseudo-relevance feedback: also look for what resembles the best matches."""
    scanner = evidence.index.scanner
    assert scanner is not None
    leaders = evidence.rows[best(relevance, evidence.works, _JUDGED_ITEMS)]
    (cosines,) = scanner.cosines([scanner.centre(leaders)], evidence.rows)
    return 0.7 * relevance + 0.3 * scaled_meaning(cosines)


def _listed(evidence: Evidence, scores: Scores, k: int) -> Rows:
    """The best places, but not three in a row from one series or like one of the liked items."""
    if not evidence.seeds:
        return best(scores, evidence.works, k)
    places = best(scores, evidence.works, max(k, _VARIED_ITEMS))
    head = places[:_VARIED_ITEMS]
    title = evidence.index.catalog.titles.__getitem__
    groupings = [series(map(title, evidence.rows[head].tolist()), map(title, evidence.seeds))]
    if len(evidence.seeds) > 1:
        groupings.append(evidence.liked[:, head].argmax(axis=0).tolist())
    head[:] = head[without_runs(evidence.tiers[head].tolist(), *groupings)]
    return places[:k]


def _judge(evidence: Evidence, places: Rows, config: RetrievalConfig) -> float:
    """How well a short list fits the state, whichever refinement found it.

    Unlike any refinement, it asks that words and meaning agree, and that no topic or liked item
    is neglected.
    """
    discounts = 1 / np.arange(1, len(places) + 1)
    discounts /= discounts.sum()
    value = discounts @ _background(evidence, config)[places]
    if evidence.topics:
        words = np.minimum([topic.words[places] for topic in evidence.topics], 1)
        meaning = np.array([topic.meaning[places] for topic in evidence.topics])
        agreed = meaning * (0.75 + 0.25 * words)
        value += discounts @ (agreed.mean(axis=0) + agreed.min(axis=0)) / 2
    if evidence.request is not None:
        value += _whole(evidence) * discounts @ evidence.request.nearness[places]
    if evidence.seeds:
        liked = evidence.liked[:, places]
        value += config.liked * (discounts @ liked.mean(axis=0) + liked.max(axis=1).min()) / 2
    return round(float(value), 4)


def _ordered(
    evidence: Evidence, order: Order, values: NDArray[np.float64], k: int, config: RetrievalConfig
) -> Retrieval:
    """Sort the rows that meet most topics by the number. The others follow by score."""
    keys = np.nan_to_num(-values if order.descending else values, nan=np.inf)
    apart = evidence.tiers < evidence.tiers.max()
    scores = _score(evidence, _Refinement("balanced"), config)
    ranking = np.lexsort((-scores, np.where(apart, 0, keys), apart))
    standing = np.linspace(1, 0, len(ranking))
    kept = best(standing, evidence.works[ranking], k)
    places = ranking[kept]
    name = f"{'highest' if order.descending else 'lowest'} {order.column} first"
    query = Weighed(name, _judge(evidence, places[:_JUDGED_ITEMS], config), chosen=True)
    return Retrieval(
        evidence.rows[places],
        standing[kept].astype(np.float32),
        (query,),
        evidence.on_topic[places],
    )
