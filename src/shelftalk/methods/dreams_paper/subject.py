"""What a conversation is about: the catalogue, and its items and states as data for prompts."""

from collections.abc import Iterable
from functools import cached_property

from shelftalk.catalog import Mask, NameIndex, Role
from shelftalk.catalog.words import name_key
from shelftalk.dialogue import Action
from shelftalk.language.wording.terms import item_name, phrase, shortened
from shelftalk.methods.dreams_paper.retrieval import PublishedRetrieval
from shelftalk.methods.dreams_paper.state import EXPLAIN, RECOMMEND, REFLECT, Move, State
from shelftalk.methods.replying import TRACED_ITEMS
from shelftalk.preferences import Avoid, AvoidText, ItemRef, Preferences, Value, Wish, columns_of

_MOST_LISTED_VALUES = 40
_MOST_VALUES_OF_AN_ITEM = 8
_LONGEST_TEXT = 400
_LONGEST_MESSAGE = 2000
_MOST_MESSAGES = 40
_RECENT = 3


class Subject:
    def __init__(self, retrieval: PublishedRetrieval) -> None:
        self.retrieval, self.catalog = retrieval, retrieval.catalog
        self.facets = {facet.name: facet for facet in retrieval.facets}
        self._names = NameIndex(self.catalog)

    @cached_property
    def columns(self) -> dict[str, list[str] | str]:
        """A short menu is given whole, as the paper gives its genres."""
        return {
            name: [facet.values[code] for code in range(len(facet.values))]
            if len(facet.values) <= _MOST_LISTED_VALUES and not facet.people
            else f"any {facet.label}"
            for name, facet in self.facets.items()
        }

    def value(self, column: str, name: str) -> Value | None:
        """The catalogue's spelling of a value that the model named, if it has one."""
        if (facet := self.facets.get(column)) is None:
            return None
        near = (
            found.code for found in self._names.values(name_key(name)) if found.column == column
        )
        code = next(near, None) if (exact := facet.code(name)) is None else exact
        return None if code is None else Value(column, facet.values[code])

    def missing(self, preferences: Preferences) -> list[str]:
        return [column for column in self.facets if column not in preferences.settled]

    def unseen(self, state: State) -> Mask:
        return self.retrieval.index.unmarked(state.preferences)

    def latest_row(self, state: State) -> int | None:
        return None if state.latest_item is None else self.catalog.row(state.latest_item)

    def listed(self, state: State) -> dict[int, str]:
        """The latest list, numbered as the user saw it."""
        rows = enumerate(map(self.catalog.row, state.latest_list), 1)
        return {number: item_name(self.catalog, row) for number, row in rows if row is not None}

    def top(self, query: str, allowed: Mask) -> tuple[str, ...]:
        """The ranking that a trace records."""
        return self.ids(self.retrieval.search(query, TRACED_ITEMS, allowed))

    def ids(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.catalog.ids[row] for row in rows)

    def dialogue_query(self, state: State, last: int = _MOST_MESSAGES) -> str:
        """The raw dialogue. The newest message leads, since an encoder drops a long text's end."""
        texts = (turn.text[:_LONGEST_MESSAGE] for turn in reversed(state.turns[-last:]))
        return " ".join(texts).strip() or self.catalog.plural

    def moves(self, state: State) -> list[Move]:
        """Those that can be made. There are none once every item is used up."""
        if not self.unseen(state).any():
            return []
        moves = [*(Move(Action.ASK, column) for column in self.facets), RECOMMEND]
        if state.attitude == "rejected":
            return [*moves, REFLECT]
        return moves if self.latest_row(state) is None else [*moves, EXPLAIN]

    def item(self, row: int) -> dict[str, object]:
        prose = {name for name, text in self.catalog.texts.items() if text.role is Role.TEXT}
        facts: dict[str, object] = {}
        for name, cell in self.catalog.item(row).fields.items():
            if isinstance(cell, list):
                facts[name] = cell[:_MOST_VALUES_OF_AN_ITEM]
            elif not isinstance(cell, str):
                facts[name] = cell
            elif name in prose:
                facts[name] = shortened(cell, _LONGEST_TEXT)
        return {**facts, "title": item_name(self.catalog, row)}

    def preferences(self, preferences: Preferences) -> dict[str, object]:
        avoided = [wish for wish in preferences.wishes if isinstance(wish, Avoid | AvoidText)]
        parts = {
            "liked": [self._wish(wish) for wish in preferences.wishes if wish not in avoided],
            "disliked": [self._wish(wish) for wish in avoided],
            "liked_items": self._titles(preferences.liked),
            "corrected": [self._wish(wish) for wish in preferences.corrected],
            "missing": self.missing(preferences),
        }
        return {name: part for name, part in parts.items() if part}

    def state(self, state: State) -> dict[str, object]:
        """The paper's JSON state."""
        return self.preferences(state.preferences) | {
            "attitude": state.attitude,
            "recommended": self._titles(state.preferences.shown),
            "last_actions": [move.name for move in state.moves_made[-_RECENT:]],
            "turn": len(state.replies) + 1,
        }

    def summary(self, preferences: Preferences) -> str:
        """A query of what is liked, in the form that items are embedded in."""
        wishes = (wish for wish in preferences.wishes if not isinstance(wish, Avoid | AvoidText))
        return ". ".join([*map(self._wish, wishes), *self._titles(preferences.liked)])

    def _wish(self, wish: Wish) -> str:
        labels = [self.facets[name].label for name in sorted(columns_of(wish) & self.facets.keys())]
        said = phrase(self.catalog, wish)
        return f"{' or '.join(labels)}: {said}" if labels else said

    def _titles(self, items: tuple[ItemRef, ...]) -> list[str]:
        return [item_name(self.catalog, row) for row in self.retrieval.index.rows_of(items)]


def transcript(state: State, last: int = _MOST_MESSAGES) -> list[dict[str, str]]:
    return [{turn.speaker: turn.text[:_LONGEST_MESSAGE]} for turn in state.turns[-last:]]
