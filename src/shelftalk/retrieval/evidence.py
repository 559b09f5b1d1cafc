"""Every ranking signal for one preference state, worked out once for the rows in the running."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shelftalk.catalog.columns import Mask, Rows
from shelftalk.preferences import Preferences, Topic, Want
from shelftalk.retrieval.index import Index
from shelftalk.retrieval.likeness import fit, likeness
from shelftalk.retrieval.ranking import Scores
from shelftalk.retrieval.shortlist import shortlist
from shelftalk.retrieval.topics import TopicMatch, match_topic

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
    seeds: list[int]
    """The catalogue rows of the liked items."""
    liked: Scores
    """One line of likeness per seed."""
    rejected: Scores
    """Likeness to the nearest rejected item."""

    @cached_property
    def topics_met(self) -> Scores:
        """How many of the topics each row is about."""
        met = np.zeros(len(self.rows), np.float32)
        for topic in self.topics:
            met += topic.about
        return met

    @cached_property
    def on_topic(self) -> Mask:
        return np.asarray(self.topics_met == len(self.topics))


def gather(index: Index, prefs: Preferences, allowed: Mask) -> Evidence:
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
        seeds=seeds,
        liked=alike[: len(seeds)],
        rejected=alike[len(seeds) :].max(axis=0, initial=0),
    )
