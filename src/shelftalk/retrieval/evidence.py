"""Every ranking signal for one preference state, worked out once for the rows in the running."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shelftalk.catalog.columns import Mask, Measure, Rows
from shelftalk.preferences import Preferences, Topic, Want
from shelftalk.retrieval.index import Index
from shelftalk.retrieval.likeness import fit, likeness
from shelftalk.retrieval.ranking import Scores
from shelftalk.retrieval.shortlist import shortlist
from shelftalk.retrieval.topics import TopicMatch, match_topic

_PLAIN_WORDS = 7
_NEWEST_TOPICS, _NEWEST_LIKED, _NEWEST_REJECTED = 8, 12, 3
"""Each costs a scan, and a long conversation must not slow down."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each array has one entry per place in `rows`, from 0 to about 1."""

    index: Index
    rows: Rows
    works: Rows
    prior: Scores
    fit: Scores
    topics: tuple[TopicMatch, ...]
    """Oldest first."""
    request: TopicMatch | None
    """The newest need as a whole, as the user put it."""
    newest: int
    """How many of the topics are part of it."""
    plain: bool
    """Whether the need is a few words that rows may have, and not a sentence to be understood."""
    seeds: list[int]
    """The catalogue rows of the liked items."""
    liked: Scores
    """One line of likeness per seed."""
    rejected: Scores
    """Likeness to the nearest rejected item."""

    @cached_property
    def tiers(self) -> Scores:
        """3 for a row that is about every topic, 2 about the newest need, 1 about any, else 0."""
        if not self.topics:
            return np.zeros(len(self.rows), np.float32)
        some = np.any([topic.about for topic in self.topics], axis=0)
        newest = np.any([topic.about for topic in self.topics[-self.newest :]], axis=0)
        if self.request is not None:
            newest |= self.request.about
        return np.select([self.on_topic, newest, some], [3, 2, 1]).astype(np.float32)

    @cached_property
    def worded(self) -> Mask:
        return np.asarray(
            np.all([np.ones(len(self.rows)), *(t.worded for t in self.topics)], axis=0)
        )

    @cached_property
    def on_topic(self) -> Mask:
        return np.asarray(
            np.all([np.ones(len(self.rows)), *(t.about for t in self.topics)], axis=0)
        )


def gather(index: Index, prefs: Preferences, allowed: Mask, request: str = "") -> Evidence:
    wants, topics = prefs.of(Want), [topic.text for topic in prefs.of(Topic)[-_NEWEST_TOPICS:]]
    seeds = index.rows_of(prefs.liked[-_NEWEST_LIKED:])
    rows = shortlist(index, allowed, index.renown, topics, seeds, prefs)
    fits = sum((fit(index, want, rows) for want in wants), np.zeros(len(rows), np.float32))
    alike = likeness(index, seeds + index.rows_of(prefs.rejected[-_NEWEST_REJECTED:]), rows)
    return Evidence(
        index,
        rows,
        works=index.catalog.works[rows],
        prior=index.renown[rows],
        fit=fits / np.float32(max(len(wants), 1)),
        topics=tuple(match_topic(index, topic, rows) for topic in topics),
        request=match_topic(index, request, rows) if request and index.scanner else None,
        newest=max(sum(topic.casefold() in request.casefold() for topic in topics), 1),
        plain=_is_plain(index, request, topics),
        seeds=seeds,
        liked=alike[: len(seeds)],
        rejected=alike[len(seeds) :].max(axis=0, initial=0),
    )


def _is_plain(index: Index, request: str, topics: list[str]) -> bool:
    """However long the message, in a shop a lone short topic is a name: "Honda Civic"."""
    if not index.catalog.lists_products or len(request.split()) <= _PLAIN_WORDS:
        return True
    is_name = len(topics) == 1 and len(topics[0].split()) <= 2 and len(index.naming(topics[0])) > 0
    return is_name and index.catalog.number(Measure.PRICE) is not None
