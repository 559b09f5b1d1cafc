"""What the store gives back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from shelftalk.dialogue import Turn


@dataclass(frozen=True, slots=True)
class Exchange:
    """A message and its answer, which are stored together or not at all."""

    said: Turn
    answer: Turn
    shown_json: str = field(repr=False)

    @property
    def shown(self) -> dict[str, Any]:
        """The reply as it was sent."""
        reply: dict[str, Any] = json.loads(self.shown_json)
        return reply


@dataclass(frozen=True, slots=True)
class Stored:
    id: str
    method: str
    labels: Mapping[str, Any]
    exchanges: tuple[Exchange, ...]

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(turn for one in self.exchanges for turn in (one.said, one.answer))


@dataclass(frozen=True, slots=True)
class Resumed:
    """All that is needed to answer a message."""

    method: str
    turns: tuple[Turn, ...]
    repeated: dict[str, Any] | None
    """The reply that was sent, if a message with the same key has been answered."""
    repeated_at: int = 0
    """Where that message is among the turns."""

    @property
    def position(self) -> int:
        """Where the next exchange goes."""
        return len(self.turns) // 2
