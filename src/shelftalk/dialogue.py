"""Turns, replies and the protocols that every method speaks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

from shelftalk.preferences import Event, ItemRef, Preferences

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from shelftalk.ratings import Ratings

Cell = str | int | float | list[str]


@dataclass(frozen=True, slots=True)
class Item:
    """One thing in a catalogue. `fields` leaves out empty cells and ignored columns."""

    id: str
    title: str
    fields: Mapping[str, Cell] = field(default_factory=dict)
    reasons: tuple[str, ...] = ()
    """True facts that tie the item to what the user asked for."""
    key: str = field(default="", repr=False)

    @property
    def ref(self) -> ItemRef:
        return ItemRef(self.id, self.key)


class Action(StrEnum):
    ASK = "ask"
    RECOMMEND = "recommend"
    EXPLAIN = "explain"
    ANSWER = "answer"
    NO_MATCH = "no_match"
    CLOSE = "close"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An answer that a reply offers, and what choosing it means."""

    label: str
    events: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class Weighed:
    """One alternative that a search weighed: an action, or a refinement of the query."""

    name: str
    value: float
    chosen: bool = False
    prior: float | None = None
    visits: int | None = None


@dataclass(frozen=True, slots=True)
class Trace:
    """How a reply was decided."""

    actions: tuple[Weighed, ...] = ()
    queries: tuple[Weighed, ...] = ()
    notes: tuple[str, ...] = ()
    ranking: tuple[str, ...] = ()
    """The ids of the ten best items at this turn, shown or not. Empty if nothing was retrieved."""
    unrefined: tuple[str, ...] = ()
    """The same for the query as it was before refinement, where a method refines it."""


@dataclass(frozen=True, slots=True)
class Turn:
    """What one side said. A user's turn is text, events or both."""

    speaker: Literal["user", "system"]
    text: str = ""
    events: tuple[Event, ...] = ()
    items: tuple[ItemRef, ...] = ()
    """The items shown or mentioned, in order."""
    action: Action | None = None
    asks: str | None = None
    suggestions: tuple[Suggestion, ...] = ()
    state: Preferences | None = None
    """On a system turn, a cache of the state after it."""
    missing: str | None = None


Dialogue = Sequence[Turn]


@dataclass(frozen=True, slots=True)
class Reply:
    """A system's answer. `text` is complete by itself and names every item in `items`."""

    text: str
    action: Action
    items: tuple[Item, ...] = ()
    asks: str | None = None
    suggestions: tuple[Suggestion, ...] = ()
    state: Preferences = field(default=Preferences(), repr=False)
    trace: Trace = field(default=Trace(), repr=False)
    missing: str | None = None
    """The name, or the kind of thing, that was asked for and that the catalogue does not have."""
    table: tuple[tuple[str, ...], ...] = ()
    """A comparison. Each row is a label and then a cell for each of `items`."""

    def as_turn(self) -> Turn:
        return Turn(
            "system",
            self.text,
            items=tuple(item.ref for item in self.items),
            action=self.action,
            asks=self.asks,
            suggestions=self.suggestions,
            state=self.state,
            missing=self.missing,
        )


@dataclass(frozen=True, slots=True)
class Opinion:
    """What a user said afterwards about an item of their dialogue. None where they did not say."""

    seen: bool | None = None
    liked: bool | None = None


@dataclass(frozen=True, slots=True)
class Recording:
    """A finished dialogue. A method that is being scored sees only a prefix of `turns`."""

    id: str
    turns: tuple[Turn, ...]
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
    """By item id."""


class SimulatedUser(Protocol):
    """Plays the user in one conversation. A method learns what they want only from their words."""

    @property
    def accepted(self) -> bool:
        """Whether they have taken an item."""
        ...

    def opening(self) -> str: ...

    def respond(self, reply: Reply) -> str | None:
        """Their next message, or None when they leave."""
        ...


@dataclass(frozen=True, slots=True)
class Training:
    """All that a method may learn from. It never holds what will score it."""

    dialogues: Sequence[Recording] = ()
    validation: Sequence[Recording] = ()
    """For choosing settings and checkpoints."""
    side_data: Mapping[str, Path] = field(default_factory=dict)
    """Files that the data set offers beside its dialogues, by name. A method says which it used."""
    users: Sequence[SimulatedUser] = ()
    """To practise on, one conversation each. None of them is used in an evaluation."""
    ratings: "Ratings | None" = None


@dataclass(frozen=True, slots=True)
class Listing:
    """One list, as a method wrote it."""

    ids: tuple[str | None, ...]
    """None stands for a line that names no item of the catalogue."""
    text: str = ""
    fault: Literal["refused", "empty", "truncated"] | None = None


@runtime_checkable
class Recommender(Protocol):
    """Holds a conversation. It keeps no state per user and is safe to share between threads."""

    def reply(self, dialogue: Dialogue) -> Reply:
        """Answer the dialogue, whose last turn is the user's."""
        ...


@runtime_checkable
class Ranker(Protocol):
    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: "NDArray[np.bool_] | None" = None
    ) -> list[list[str]]:
        """For each dialogue, the ids of at most `k` items, best first.

        `allowed` has one flag per catalogue row; no other item may be returned.
        """
        ...


@runtime_checkable
class Lister(Protocol):
    """A method with its own way of answering rounds of likes and dislikes."""

    def listing(self, dialogue: Dialogue, k: int, *, final: bool) -> Listing:
        """The next `k` items. A final list sums up, and so may repeat earlier ones."""
        ...


@runtime_checkable
class Learner(Protocol):
    """A method that must be fitted, or loaded from a folder, before it is used."""

    def fit(self, training: Training) -> None: ...

    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder, without pickle."""
        ...

    def load(self, folder: Path) -> None: ...
