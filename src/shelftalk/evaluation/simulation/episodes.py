"""What a simulated conversation is made of. No method ever sees these values, only the texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from shelftalk.dialogue import Action, Reply, Trace


@dataclass(frozen=True, slots=True)
class Condition:
    """One thing that a user requires of a column: any of some values, none of them, or a range."""

    column: str
    values: tuple[str, ...] = ()
    negated: bool = False
    low: float | None = None
    high: float | None = None
    """Both ends are included."""


@dataclass(frozen=True, slots=True)
class Task:
    """One user and what they are after. It holds all their luck, so methods meet equal users."""

    key: str
    group: str
    """Tasks of one group share their targets, and so are not independent."""
    kind: str
    persona: str
    targets: tuple[str, ...]
    """The ids of the items that they accept."""
    profile: tuple[Condition, ...]
    """What they know of the targets. Every target, or a twin row of it, meets all of it."""
    seed: int
    practice: bool = False
    """Whether it is for tuning or training, and so never reported."""


@dataclass(frozen=True, slots=True)
class Utterance:
    """A user's message, and what it meant. Only a rule-based user can give the meaning."""

    text: str
    stated: tuple[Condition, ...] = ()
    """What is newly required, rightly or by mistake."""
    withdrawn: tuple[Condition, ...] = ()
    reason: tuple[Condition, ...] = ()
    """Those of `stated`, or of earlier statements, that are given as why a list was rejected."""
    unknown: tuple[str, ...] = ()
    """Columns that they said they cannot answer about."""
    rejects: bool = False
    accepted: str | None = None
    """The id of the item that they took, which ends the conversation."""
    leaves: bool = False
    leaked: tuple[str, ...] = ()
    """Targets whose titles they gave away before any list held them."""
    thoughts: tuple[str, ...] = ()
    """A language model's private feeling and plan."""


class Player(Protocol):
    """The user of one conversation. They read a reply as a person would: never state or trace."""

    def opening(self) -> Utterance: ...

    def respond(self, reply: Reply) -> Utterance: ...


@dataclass(frozen=True, slots=True)
class Step:
    """A user's message and the method's reply to it."""

    said: Utterance
    text: str
    action: Action
    items: tuple[str, ...] = ()
    asks: str | None = None
    ranking: tuple[str, ...] = ()
    """The method's top ten at this turn, whatever it did."""
    state: Mapping[str, Any] = field(default_factory=dict)
    """As `chat --json` gives it."""
    trace: Trace = field(default=Trace())
    seconds: float = 0.0
    calls: int = 0
    """To the method's language model."""


@dataclass(frozen=True, slots=True)
class Episode:
    """A finished conversation."""

    task: Task
    seed: int
    """The method's."""
    steps: tuple[Step, ...]
    last_word: Utterance | None = None
    """The user's answer to the last reply."""
    titles: Mapping[str, str] = field(default_factory=dict)
    """By id, for the targets and every item shown, so that a report needs no catalogue."""
    error: str | None = None
    """Why it broke off, if the method or a model failed."""

    @property
    def succeeded(self) -> bool:
        taken = self.last_word.accepted if self.last_word else None
        return self.error is None and taken in self.task.targets

    @property
    def is_void(self) -> bool:
        """Whether the user broke it off, which says nothing of the method."""
        return (self.error or "").startswith("The user failed.")

    @property
    def leaked(self) -> bool:
        """Whether the user gave a target away."""
        said = (*(step.said for step in self.steps), self.last_word)
        return any(utterance and utterance.leaked for utterance in said)
