"""Retrieval for one dialogue, in the order of an outside ranker if there is one."""

from dataclasses import dataclass, replace

import numpy as np

from shelftalk.catalog import Mask, Rows
from shelftalk.dialogue import Ranker, Turn
from shelftalk.methods.dreams.history import Turns
from shelftalk.methods.dreams.retrieve import Retrieval, RetrievalConfig, retrieve
from shelftalk.preferences import Event, ItemRef, Mark, Order, Prefer, Preferences, Topic, Unlike
from shelftalk.retrieval import Index


@dataclass(frozen=True)
class Finder:
    index: Index
    config: RetrievalConfig
    scorer: Ranker | None
    turns: Turns

    def best(self, state: Preferences, allowed: Mask, k: int) -> Retrieval:
        """The items that meet the preferences, the newest counting most, and then the others."""
        leading = allowed
        for preference in reversed(state.of(Prefer)):
            narrower = leading & self.index.meeting(preference.wish)
            leading = narrower if narrower.any() else leading
        first = self._ranked(state, leading, k)
        if leading is allowed or np.count_nonzero(first.on_topic) >= k:
            return first
        rest = self._ranked(state, allowed & ~leading, k)
        rows = np.concatenate([first.rows, rest.rows])
        on_topic = np.concatenate([first.on_topic, rest.on_topic])
        # A topic was said outright, so it counts for more.
        order = np.argsort(~on_topic, kind="stable")
        order = order[self._first_of_each_work(rows[order])][:k]
        scores = np.minimum.accumulate(np.concatenate([first.scores, rest.scores])[order])
        preferred = int(first.on_topic.sum()) if on_topic.any() else len(first.rows)
        return Retrieval(rows[order], scores, first.queries, on_topic[order], None, preferred)

    def _ranked(self, state: Preferences, allowed: Mask, k: int) -> Retrieval:
        """The scorer's choices lead, and retrieval fills the places that it leaves."""
        found = retrieve(self.index, state, allowed, k, self.config)
        if self.scorer is None or state.of(Order) or not found.on_topic.any():
            return found
        if state.of(Topic):
            allowed = np.zeros_like(allowed)
            allowed[found.rows[found.on_topic]] = True
        (ids,) = self.scorer.rank([as_recorded(self.turns)], k, allowed)
        chosen = np.array(self.index.rows_of(map(ItemRef, ids)), np.int64)
        rows = np.concatenate([chosen[allowed[chosen]], found.rows])
        # Scores and topic flags go by place, so they hold for the new order too.
        return replace(found, rows=rows[self._first_of_each_work(rows)][: len(found.rows)])

    def _first_of_each_work(self, rows: Rows) -> Rows:
        return np.sort(np.unique(self.index.catalog.works[rows], return_index=True)[1])


def as_recorded(turns: Turns) -> list[Turn]:
    """The dialogue as a ranker meets it in a data set: a user's turn lists the items it names.

    A ranker takes any mention for interest, so what the user has since turned down or taken back
    is left out. For one that reads marks, a turn's events say what it turned down.
    """
    states = [turn.state for turn in turns if turn.state]
    now = states[-1] if states else Preferences()
    taken_back = {item.id for state in states for item in state.liked} - _ids(now.liked)
    unwanted = taken_back | _ids(now.rejected)
    recorded: list[Turn] = []
    before = Preferences()
    for turn in turns:
        if turn.state and recorded and recorded[-1].speaker == "user":
            named = (*recorded[-1].items, *_newly_judged(before, turn.state))
            events = (*recorded[-1].events, *_newly_unwanted(before, turn.state))
            recorded[-1] = replace(recorded[-1], items=named, events=events)
        if turn != Turn("system", state=turn.state):
            recorded.append(turn)
        before = turn.state or before
    return [_without(unwanted, turn) for turn in recorded]


def _newly_judged(before: Preferences, after: Preferences) -> list[ItemRef]:
    pairs = zip(_judged(before), _judged(after), strict=True)
    return [item for old, new in pairs for item in new if item not in old]


def _newly_unwanted(before: Preferences, after: Preferences) -> list[Event]:
    taken_back = (Unlike(item) for item in before.liked if item not in after.liked)
    rejected = (Mark(item, "rejected") for item in after.rejected if item not in before.rejected)
    return [*taken_back, *rejected]


def _judged(state: Preferences) -> tuple[tuple[ItemRef, ...], ...]:
    return state.seen, state.liked, state.accepted


def _without(unwanted: set[str], turn: Turn) -> Turn:
    items = {item.id: item for item in turn.items if item.id not in unwanted}
    return replace(turn, items=tuple(items.values()))


def _ids(items: tuple[ItemRef, ...]) -> set[str]:
    return {item.id for item in items}
