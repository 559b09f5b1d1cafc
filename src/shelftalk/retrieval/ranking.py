"""From scores to a list: common scales, the best rows, and variety among them."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Measure, Rows
from shelftalk.catalog.words import words

Scores = NDArray[np.float32]

_SERIES_NOTE = re.compile(r"\(([^()#]+?),?\s*#\d")
_SUBTITLE = re.compile(r"[:(]| [-–—] ")
_INSTALMENT = re.compile(r"\d{1,2}|[ivx]+|the|a|an|part|vol|volume")
_SERIES_WORDS = 2


def renown(catalog: Catalog) -> Scores:
    """Popularity from 0 to 1. Where it is unknown, the rating stands in for it."""
    counts = np.log1p(catalog.popularity)
    if spread := float(np.ptp(counts)):
        # The logarithm tells the famous apart; the rank copes with any scale.
        scaled = 0.7 * (counts - counts.min()) / spread + 0.3 * _share_below(counts)
        return np.asarray(scaled, np.float32)
    rating = catalog.number(Measure.RATING)
    return _share_below(counts if rating is None else rating.values)


def best(scores: NDArray[np.floating[Any]], works: Rows, k: int) -> Rows:
    """The places of the `k` highest scores, one to a work. The earlier place wins a tie."""
    reach = 2 * k
    while True:
        places = highest(scores, reach)
        firsts = np.unique(works[places], return_index=True)[1]
        if len(firsts) >= k or reach >= len(scores):
            return places[np.sort(firsts)[:k]]
        reach *= 4


def without_runs(tiers: Sequence[float], *groupings: Sequence[Hashable]) -> list[int]:
    """Reorder places as little as possible so that no three in a row are of one group.

    No place passes one of another tier.
    """
    waiting = list(range(len(tiers)))
    order: list[int] = []
    while waiting:
        peers = choices = [place for place in waiting if tiers[place] == tiers[waiting[0]]]
        for group in groupings:
            if len(order) > 1 and group[order[-1]] == group[order[-2]]:
                choices = [place for place in choices if group[place] != group[order[-1]]]
        order.append((choices or peers)[0])
        waiting.remove(order[-1])
    return order


def series(titles: Iterable[str], known: Iterable[str]) -> list[str]:
    """A name for each title's series. A title that holds a known title's name is in its series."""
    signs = {
        f" {_series_name(spelling)} ": _series_name(title)
        for title in known
        for spelling in (title, title.partition("(")[0])
    }
    found = []
    for title in titles:
        spaced = f" {' '.join(_telling_words(title))} "
        found.append(next((signs[sign] for sign in signs if sign in spaced), _series_name(title)))
    return found


@lru_cache(1024)
def _series_name(title: str) -> str:
    """From a note such as "(Dune, #2)", else the opening words."""
    note = _SERIES_NOTE.search(title)
    name = note[1] if note else _SUBTITLE.split(title, maxsplit=1)[0]
    return " ".join(_telling_words(name)[:_SERIES_WORDS]) or title


@lru_cache(1024)
def _telling_words(title: str) -> tuple[str, ...]:
    return tuple(word for word in words(title) if not _INSTALMENT.fullmatch(word))


def highest(scores: NDArray[np.floating[Any]], count: int) -> Rows:
    """The places of the highest scores, best first. The earlier place wins a tie."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    cut = np.partition(scores, -count)[-count]
    above = np.flatnonzero(scores > cut)
    places = np.concatenate([above, np.flatnonzero(scores == cut)[: count - len(above)]])
    return places[np.argsort(-scores[places], kind="stable")]


def _share_below(values: NDArray[np.floating[Any]]) -> Scores:
    known = np.where(np.isnan(values), -np.inf, values)
    return np.asarray(np.sort(known).searchsorted(known) / len(values), np.float32)
