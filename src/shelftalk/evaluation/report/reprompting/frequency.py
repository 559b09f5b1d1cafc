"""How often each item was recommended, which shows a bias towards a popular few."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from shelftalk.evaluation.report.document import Block, Figure, Number, Plot, Row, Series, Table
from shelftalk.evaluation.report.reprompting.curves import MOST_SERIES
from shelftalk.evaluation.report.reprompting.grid import Configuration, Grid
from shelftalk.evaluation.reprompting.lists import LISTS_FILE, read_lists

_POINTS = 14
_TITLES = 5
_HEAD = 20


@dataclass(frozen=True)
class _Tally:
    titles: list[str]
    shares: list[float]
    """Of the conversations, those that listed each title. The commonest comes first."""

    @property
    def cumulative(self) -> list[float]:
        return list(np.cumsum(self.shares) / sum(self.shares))


def frequencies(grid: Grid, rows: Sequence[Configuration]) -> Iterator[Block]:
    found = {row.name: _tally(row) for row in rows if (row.folder / LISTS_FILE).is_file()}
    if not (tallies := {name: tally for name, tally in found.items() if tally.titles}):
        return
    conditions, drawn = grid.conditions(rows), list(tallies.items())[:MOST_SERIES]
    caption = "Over all the lists of a conversation, in which an item counts once."
    each = tuple(_curve(name, tally.shares) for name, tally in drawn)
    summed = tuple(_curve(name, tally.cumulative) for name, tally in drawn)
    axis = "Items, the most recommended first"
    plots = (
        Plot("Frequency of each item", axis, "Share of conversations", each),
        Plot("Taken by the first items", axis, "Share of recommendations", summed),
    )
    left_out = f" Drawn: the first {len(drawn)} rows." if len(drawn) < len(tallies) else ""
    yield Figure("Recommendation frequency", caption + left_out, conditions, plots)
    spread = tuple(
        Row(name, (Number(len(one.titles), ","), Number(one.cumulative[:_HEAD][-1], ".1%")))
        for name, one in tallies.items()
    )
    columns = ("Configuration", "Distinct items", f"Taken by the first {_HEAD}")
    notes = (caption, *grid.cohort.notes)
    yield Table("Spread of recommendations", conditions, columns, spread, notes)
    commonest = tuple(
        Row(title, (Number(share, ".1%"),), name)
        for name, one in drawn
        for title, share in zip(one.titles[:_TITLES], one.shares, strict=False)
    )
    yield Table("Most recommended", conditions, ("Item", "Conversations"), commonest, notes)


def _tally(row: Configuration) -> _Tally:
    counts: Counter[tuple[str, str]] = Counter()
    conversations = 0
    for transcript in read_lists(row.folder):
        conversations += 1
        lines = (
            line for one in transcript.rounds for line in zip(one.ids, one.titles, strict=False)
        )
        counts.update({(item, title or item) for item, title in lines if item is not None})
    ranked = sorted(counts, key=lambda item: (-counts[item], item))
    return _Tally([title for _, title in ranked], [counts[item] / conversations for item in ranked])


def _curve(name: str, heights: Sequence[float]) -> Series:
    """At ranks that lie evenly on a log scale."""
    ranks = np.unique(np.geomspace(1, len(heights), _POINTS).round().astype(int))
    return Series(name, tuple((float(rank), float(heights[rank - 1])) for rank in ranks))
