"""A point in a conversation, real or imagined, and the moves that lead on from it."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from shelftalk.dialogue import Action, Turn
from shelftalk.preferences import ItemRef, Mark, Preferences

Attitude = Literal["undecided", "curious", "accepted", "rejected"]


class Move(NamedTuple):
    action: Action | None
    """None is reflection, which goes on to choose one of the others."""
    column: str | None = None

    @property
    def name(self) -> str:
        if self.action is None:
            return "reflect"
        return f"ask about {self.column}" if self.column else self.action.value


RECOMMEND, EXPLAIN, REFLECT = Move(Action.RECOMMEND), Move(Action.EXPLAIN), Move(None)


@dataclass(frozen=True, slots=True)
class State:
    preferences: Preferences = field(default_factory=Preferences)
    attitude: Attitude = "undecided"
    """Towards the latest item."""
    turns: tuple[Turn, ...] = ()
    sample: int = 0
    """Keeps the model's draws in one imagined future apart from those in another."""

    @property
    def replies(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.speaker == "system"]

    @property
    def latest_item(self) -> ItemRef | None:
        return next((turn.items[0] for turn in reversed(self.replies) if turn.items), None)

    @property
    def moves_made(self) -> list[Move]:
        return [Move(turn.action, turn.asks) for turn in self.replies if turn.action]

    def after_reply(self, turn: Turn) -> Self:
        action = turn.action or (Action.RECOMMEND if turn.items else None)
        shown = (Mark(item, "shown") for item in turn.items if action is Action.RECOMMEND)
        return replace(
            self,
            preferences=turn.state or self.preferences.after(shown),
            attitude="undecided",
            turns=(*self.turns, replace(turn, action=action, state=None)),
        )

    def after_message(self, turn: Turn) -> Self:
        """Its events and items count at once. Its words are for the model to read."""
        likes = (Mark(item, "liked") for item in turn.items)
        preferences = self.preferences.after((*likes, *turn.events))
        return replace(self, preferences=preferences, turns=(*self.turns, turn))
