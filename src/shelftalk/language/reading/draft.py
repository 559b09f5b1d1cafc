"""The meaning of a message, while its clauses are still being read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from shelftalk.language.meaning import Intent, Question
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Degree
from shelftalk.language.reading.message import Message
from shelftalk.preferences import Event, Mark, Verdict, Wish


@dataclass
class Draft:
    message: Message
    clauses: list[Clause]
    events: list[Event] = field(default_factory=list)
    """Those that stand as they are. Wishes and degrees still have to meet the earlier state."""
    wishes: list[Wish] = field(default_factory=list)
    degrees: list[Degree] = field(default_factory=list)
    wishing: list[Clause] = field(default_factory=list)
    """The clauses that were read as wishes."""
    named: tuple[int, ...] = ()
    """The items last named in this message, which a later "it" means."""
    leading: Intent | None = None
    """The intent of the last question or definite request."""
    rows: tuple[int, ...] = ()
    question: Question = field(default_factory=Question)
    unknown: str | None = None
    unrecorded: list[str] = field(default_factory=list)

    def mark(self, rows: Iterable[int], verdict: Verdict) -> None:
        self.events += [Mark(self.message.catalog.ref(row), verdict) for row in rows]
