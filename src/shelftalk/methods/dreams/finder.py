"""Retrieval for one dialogue, in the order of an outside ranker if there is one."""

import re
from dataclasses import dataclass, replace

import numpy as np

from shelftalk.catalog import Mask, Rows
from shelftalk.catalog.words import name_key
from shelftalk.dialogue import Ranker, Turn
from shelftalk.language import evidence
from shelftalk.methods.dreams.history import Turns
from shelftalk.methods.dreams.retrieve import Retrieval, RetrievalConfig, retrieve
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Event,
    ItemRef,
    Mark,
    Order,
    Prefer,
    Preferences,
    Topic,
    Unlike,
)
from shelftalk.retrieval import Index

_CLAUSE = re.compile(r"(?=[,.;!?]| (?:but|without|with no|that|which|rather|instead|not|no) )")
_LONGEST_REQUEST, _JUDGED = 400, 12
_SUITS = 3.0
"""The weight of being the wrong kind of thing, against the logarithm of an item's place."""


@dataclass(frozen=True)
class Finder:
    index: Index
    config: RetrievalConfig
    scorer: Ranker | None
    turns: Turns

    def best(self, state: Preferences, allowed: Mask, k: int) -> Retrieval:
        """The items that meet the preferences, the newest counting most, and then the others."""
        leading = allowed
        claimed = (w for w in state.wishes if isinstance(w, AvoidText | Audience))
        confirmed = [self.index.claims.of(wish).confirmed for wish in claimed]
        preferred_rows = (self.index.meeting(one.wish) for one in reversed(state.of(Prefer)))
        for mask in (*confirmed, *preferred_rows):
            narrower = leading & mask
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
        exact = first.exact + rest.exact * (first.exact == preferred)
        return Retrieval(
            rows[order], scores, first.queries, on_topic[order], None, preferred, exact
        )

    def reranked(self, state: Preferences, found: Retrieval) -> Retrieval:
        """A product that is asked for by name is plain. For a longer need, the best are judged."""
        request, count = (
            self._request(state),
            min(found.preferred or _JUDGED, _JUDGED, len(found.rows)),
        )
        if found.exact or count < 2 or not (request and self.index.catalog.lists_products):
            return found
        if self.scorer or state.of(Order) or state.liked:
            return found
        suits = evidence.suits(request, [self.index.texts[row] for row in found.rows[:count]])
        order = np.arange(len(found.rows))
        order[:count] = np.argsort(
            np.log1p(order[:count]) + _SUITS * suits[:, evidence.Bearing.NONE], kind="stable"
        )
        return replace(found, rows=found.rows[order])

    def _ranked(self, state: Preferences, allowed: Mask, k: int) -> Retrieval:
        """The scorer's choices lead, and retrieval fills the places that it leaves."""
        found = retrieve(self.index, state, allowed, k, self.config, self._request(state))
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

    def _request(self, state: Preferences) -> str:
        """The message that brought the newest topic, less the clauses about what is unwanted."""
        topics, message, request, held = state.of(Topic)[-1:], "", "", False
        for turn in self.turns if topics else ():
            message = turn.text if turn.speaker == "user" else message
            if turn.state:
                held, before = topics[0] in turn.state.wishes, held
                request = message if held and not before else request
        gone: list[Topic | AvoidText] = [
            *state.of(AvoidText),
            *(w for w in state.corrected if isinstance(w, Topic)),
        ]
        unwanted = [wish.text for wish in gone] + [wish.value.name for wish in state.of(Avoid)]
        clauses = _CLAUSE.split(request[:_LONGEST_REQUEST])
        kept = (c for c in clauses if not any(name_key(one) in name_key(c) for one in unwanted))
        return "".join(kept)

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
