"""A trained ranker, carried over to a catalogue whose items have come and gone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from shelftalk.catalog import Catalog, Mask
from shelftalk.dialogue import Dialogue, Ranker, Turn
from shelftalk.methods.masks import checked_mask
from shelftalk.preferences import Event, ItemRef, Mark, Preferences, Unlike


def own_rows(own: Catalog, catalog: Catalog) -> dict[int, int]:
    """From each row of the catalogue that a model knows, to that item's row in the model's own."""
    found = ((catalog.row(own.ref(row)), row) for row in range(len(own)))
    rows = {now: then for now, then in found if now is not None}
    # After months of edits only the title may be left, and a wrong match only costs a rank.
    taken = set(rows.values())
    spare = {title: row for row, title in enumerate(own.titles) if row not in taken}
    for row, title in enumerate(catalog.titles):
        if row not in rows and title in spare:
            rows[row] = spare.pop(title)
    return rows


class Carried:
    """The model goes on working in its own catalogue. It ranks only the items that are in both."""

    def __init__(self, model: Ranker, own: Catalog, catalog: Catalog, rows: dict[int, int]) -> None:
        self._model, self._own, self._catalog, self._rows = model, own, catalog, rows
        self._now, self._then = np.array([*rows.items()]).T
        self._ids = {own.ids[then]: catalog.ids[now] for now, then in rows.items()}

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        offered = np.zeros(len(self._own), np.bool_)
        offered[self._then] = checked_mask(allowed, self._catalog)[self._now]
        if not offered.any():
            return [[] for _ in dialogues]
        rankings = self._model.rank([self._as_known(one) for one in dialogues], k, offered)
        return [[self._ids[id_] for id_ in ids if id_ in self._ids] for ids in rankings]

    def _as_known(self, dialogue: Dialogue) -> list[Turn]:
        @cache
        def item(ref: ItemRef) -> ItemRef | None:
            row = self._catalog.row(ref)
            return self._own.ref(self._rows[row]) if row in self._rows else None

        def items(refs: tuple[ItemRef, ...]) -> tuple[ItemRef, ...]:
            return tuple(filter(None, map(item, refs)))

        def event(one: Event) -> Event | None:
            if not isinstance(one, Mark | Unlike):
                return one
            known = item(one.item)
            return replace(one, item=known) if known else None

        def state(one: Preferences) -> Preferences:
            return replace(
                one,
                shown=items(one.shown),
                seen=items(one.seen),
                liked=items(one.liked),
                rejected=items(one.rejected),
                accepted=items(one.accepted),
            )

        return [
            replace(
                turn,
                items=items(turn.items),
                events=tuple(filter(None, map(event, turn.events))),
                state=turn.state and state(turn.state),
            )
            for turn in dialogue
        ]
