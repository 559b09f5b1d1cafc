"""What a user's turn means, whoever worked it out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from shelftalk.language.context import Context
from shelftalk.preferences import Event, Order, Wish


class Intent(StrEnum):
    """What a turn is chiefly for."""

    WISH = "wish"
    LIKE = "like"
    ASIDE = "aside"
    MORE = "more"
    REJECT = "reject"
    SEEN = "seen"
    ACCEPT = "accept"
    WHY = "why"
    QUESTION = "question"
    COMPARE = "compare"
    WITHDRAW = "withdraw"
    INDIFFERENT = "indifferent"
    SURPRISE = "surprise"
    YES = "yes"
    NO = "no"
    COMPLAIN = "complain"
    RESTART = "restart"
    REPEAT = "repeat"
    RECAP = "recap"
    OPTIONS = "options"
    INTERVIEW = "interview"
    GREET = "greet"
    THANKS = "thanks"
    BYE = "bye"
    HELP = "help"
    OFFTOPIC = "offtopic"
    FOREIGN = "foreign"
    UNDO = "undo"


@dataclass(frozen=True)
class Question:
    """What is asked about some items. With nothing set, it asks what they are."""

    columns: tuple[str, ...] = ()
    tests: tuple[Wish, ...] = ()
    """Whether the items meet these: "is it a comedy?"."""
    extreme: Order | None = None
    """Which of them comes first in this order."""
    text: str = field(default="", compare=False)
    """As it was put, with "it" for each item. Empty if it asks nothing in particular."""
    exact: bool = field(default=True, compare=False)
    """Whether the columns and tests are all that it asks."""
    in_prose: bool = field(default=False, compare=False)
    """Whether it is about something that no column holds, so that only a text could say."""
    contrasts: bool = field(default=False, compare=False)
    """Whether it asks how the items differ, and not which to choose."""


@dataclass(frozen=True)
class Meaning:
    intent: Intent
    events: tuple[Event, ...] = ()
    rows: tuple[int, ...] = ()
    """The items that a question, a "why" or an acceptance is about."""
    question: Question = Question()
    count: int | None = None
    """How many items to show."""
    insists: bool = False
    """The user wants items now, not a question."""
    unknown: str | None = None
    """A name, or a kind of thing, that the catalogue does not have."""
    unknown_liked: bool = False
    """Whether that name is only an example of what is wanted."""
    unrecorded: tuple[str, ...] = ()
    """The labels of attributes that were spoken of and that no column holds."""
    truncated: bool = False
    """The message was too long to read whole."""


Read = Callable[[str, Context], Meaning]
