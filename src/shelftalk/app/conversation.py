"""One user's conversation with a recommender."""

from collections.abc import Iterable

from shelftalk.dialogue import Action, Recommender, Reply, Turn
from shelftalk.preferences import Event, Preferences


class Conversation:
    """Keeps one user's turns. Any number of conversations can share a recommender."""

    def __init__(self, recommender: Recommender) -> None:
        self._recommender = recommender
        self._start = Preferences()
        self._exchanges: list[tuple[Turn, Reply]] = []

    def say(self, text: str = "", *, events: Iterable[Event] = ()) -> Reply:
        """Send a message, or the events of a chosen suggestion, and get the reply.

        If the recommender raises, the conversation stays as it was.
        """
        turn = Turn("user", text, tuple(events))
        reply = self._recommender.reply((*self.turns, turn))
        self._exchanges.append((turn, reply))
        return reply

    def undo(self) -> bool:
        """Take back the last message and its reply. False if there was none."""
        if not self._exchanges:
            return False
        self._exchanges.pop()
        return True

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The user's and the system's turns, alternating, oldest first."""
        return tuple(turn for said, reply in self._exchanges for turn in (said, reply.as_turn()))

    @property
    def last_reply(self) -> Reply | None:
        return self._exchanges[-1][1] if self._exchanges else None

    @property
    def state(self) -> Preferences:
        """What the user is understood to want so far."""
        return self.last_reply.state if self.last_reply else self._start


class PrimedConversation(Conversation):
    """It starts from what is already known, such as likes from a file of ratings.

    That opens `turns` as a pair without words, and cannot be undone.
    """

    def __init__(self, recommender: Recommender, known: Iterable[Event]) -> None:
        super().__init__(recommender)
        events = tuple(known)
        self._start = Preferences().after(events)
        opening = (
            Turn("user", events=events),
            Turn("system", action=Action.OTHER, state=self._start),
        )
        self._opening = opening if events else ()

    @property
    def turns(self) -> tuple[Turn, ...]:
        return (*self._opening, *super().turns)
