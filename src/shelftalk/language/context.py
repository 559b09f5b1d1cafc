"""What a message may lean on: the last list, the last question, the item being discussed."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Self

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Dialogue, Suggestion, Turn
from shelftalk.preferences import Preferences, Wish


@dataclass(frozen=True)
class Context:
    state: Preferences = field(default_factory=Preferences)
    listed: tuple[int, ...] = ()
    """The rows of the last list, in the order shown; -1 for one that left the catalogue."""
    focus: tuple[int, ...] = ()
    """The rows last spoken of: what "it" means."""
    action: Action | None = None
    asked: str | None = None
    suggestions: tuple[Suggestion, ...] = ()
    latest: tuple[Wish, ...] = ()
    """The wishes added by the last turn that added any."""
    before: Preferences = field(default_factory=Preferences)
    """The state that going back leads to."""
    questions_in_a_row: int = 0
    asked_before: frozenset[str] = frozenset()
    turn: int = 0

    @classmethod
    def after(cls, dialogue: Dialogue, catalog: Catalog) -> Self:
        """The context that a dialogue leaves. Its system turns must carry their states."""
        replies = [turn for turn in reversed(dialogue) if turn.speaker == "system"]
        if not replies:
            return cls()
        last, states = replies[0], [turn.state or Preferences() for turn in replies]
        lists = (turn for turn in replies if turn.action is Action.RECOMMEND)
        focus = _rows(next((turn for turn in replies if turn.items), None), catalog)
        questions = takewhile(lambda turn: turn.action is Action.ASK, replies)
        # The catalogue may have lost the column since it was asked about.
        lapsed = last.asks is not None and not (
            last.asks in catalog.facets or last.asks in catalog.numbers
        )
        return cls(
            state=last.state or Preferences(),
            listed=_rows(next(lists, None), catalog),
            focus=tuple(row for row in focus if row >= 0),
            action=last.action,
            asked=None if lapsed else last.asks,
            suggestions=() if lapsed else last.suggestions,
            latest=_latest_wishes(states),
            before=_before(states),
            questions_in_a_row=len(list(questions)),
            asked_before=frozenset(turn.asks for turn in replies if turn.asks),
            turn=len(replies),
        )

    @property
    def present(self) -> tuple[int, ...]:
        """The listed rows that are still in the catalogue."""
        return tuple(row for row in self.listed if row >= 0)

    @property
    def offer(self) -> Suggestion | None:
        """What a bare "yes" agrees to."""
        return self.suggestions[0] if self.suggestions and not self.asked else None


def _rows(turn: Turn | None, catalog: Catalog) -> tuple[int, ...]:
    rows = (catalog.row(item) for item in turn.items) if turn else ()
    return tuple(-1 if row is None else row for row in rows)


def _latest_wishes(newest_first: list[Preferences]) -> tuple[Wish, ...]:
    for state, before in zip(newest_first, [*newest_first[1:], Preferences()], strict=True):
        if added := tuple(wish for wish in state.wishes if wish not in before.wishes):
            return tuple(wish for wish in added if wish in newest_first[0].wishes)
    return ()


def _before(newest_first: list[Preferences]) -> Preferences:
    """The state before this one was first reached, so that going back twice goes further back."""
    now, earlier = newest_first[0], Preferences()
    for state in reversed(newest_first):
        if state.liked == now.liked and set(state.wishes) == set(now.wishes):
            break
        earlier = state
    return earlier
