"""Rebuilding a dialogue from the text of its messages.

The text of a reply does not say which column it asked about or what a "yes" would agree to. So
every turn is played again without a model, and is believed if it lists the same items. Otherwise,
as after a change of catalogue, the items are read from the text.
"""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Recommender, Reply, Turn
from shelftalk.server.openai.lists import ListReader, entries
from shelftalk.server.openai.markdown import as_markdown, as_text
from shelftalk.storage import digest

_REMEMBERED = 8192
_KEPT_CHARACTERS = 4_000
_TURN_CHARACTERS = 400
"""Reading so many costs about as much as a turn."""


class History:
    """Turns are remembered to save playing them again. Use it from one event loop."""

    def __init__(self, catalog: Catalog, local: Recommender) -> None:
        self.catalog, self._local = catalog, local
        self._lists = ListReader(catalog)
        self._known: OrderedDict[str, Turn] = OrderedDict()

    def cost(self, messages: Sequence[Turn]) -> int:
        """About how many ordinary turns it would take to rebuild these."""
        exchanges = zip(messages, messages[1:], _keys(messages)[1:], strict=False)
        return sum(
            1 + (len(said.text) + len(answer.text)) // _TURN_CHARACTERS
            for said, answer, key in exchanges
            if answer.speaker == "system" and key not in self._known
        )

    async def rebuilt(
        self, messages: Sequence[Turn], in_thread: Callable[..., Awaitable[Turn]]
    ) -> list[Turn]:
        """`messages` hold only text, and the speakers alternate.

        Each turn queues by itself, so others get theirs in between, and cancelling stops the rest.
        """
        turns: list[Turn] = []
        for turn, key in zip(messages, _keys(messages), strict=True):
            if turn.speaker == "system":
                turn = self._known.get(key) or await in_thread(self._recovered, turns, turn.text)
                self._keep(key, turn)
            turns.append(turn)
        return turns

    def remember(self, messages: Sequence[Turn], reply: Reply) -> None:
        sent = Turn("system", as_markdown(reply.text))
        self._keep(_keys([*messages, sent])[-1], reply.as_turn())

    def _recovered(self, before: list[Turn], markdown: str) -> Turn:
        text = as_text(markdown)
        again = self._local.reply(before) if before else None
        # Markdown changes some spaces, so both go through it.
        if again and entries(as_text(as_markdown(again.text))) == entries(text):
            return again.as_turn()
        items = self._lists.items(text)
        action = Action.RECOMMEND if items else None
        turn = Turn("system", text[:_KEPT_CHARACTERS], items=items, action=action)
        if again is None:
            return turn
        # The user's words were still read rightly, and need not be read again for each later turn.
        lists = (one.items for one in (*before, turn) if one.action is Action.RECOMMEND)
        shown = tuple(dict.fromkeys(chain.from_iterable(lists)))
        return replace(turn, state=replace(again.state, shown=shown))

    def _keep(self, key: str, turn: Turn) -> None:
        self._known[key] = turn
        self._known.move_to_end(key)
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)


def _keys(messages: Sequence[Turn]) -> list[str]:
    """For each message, a digest of it and of all before it."""
    texts = (digest(message.speaker, message.text.strip()) for message in messages)
    return list(accumulate(texts, digest))
