"""From a client's messages to a completion. Nothing is stored."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from itertools import groupby

from shelftalk.dialogue import Turn
from shelftalk.llm.usage import estimate_tokens
from shelftalk.server.allowance import without_model
from shelftalk.server.conversations import Conversations, whole_characters
from shelftalk.server.errors import invalid, reporting_failure
from shelftalk.server.openai import schemas
from shelftalk.server.openai.history import History
from shelftalk.server.openai.markdown import as_markdown
from shelftalk.server.settings import ServerSettings

_TURNS_A_REQUEST = 10
"""Rebuilding so many turns counts as one more request."""
_USUAL_CHARACTERS = 100
"""What a user's messages may have on average, over a conversation of the greatest length."""


class Completions:
    def __init__(self, settings: ServerSettings, conversations: Conversations) -> None:
        self._settings, self._conversations = settings, conversations
        self._engines = conversations.engines
        self._history: History | None = None

    async def complete(
        self, messages: Sequence[schemas.ChatMessage], charge: Callable[[int], None]
    ) -> schemas.ChatCompletion:
        """`charge` counts further requests against the client's rate limit."""
        spoken = self._spoken(messages)
        history = await asyncio.to_thread(self._current_history)
        charge(history.cost(spoken) // _TURNS_A_REQUEST)
        with reporting_failure(self._engines.default_method):
            dialogue = await history.rebuilt(spoken, self._conversations.in_thread)
        reply = await self._conversations.answer(dialogue)
        history.remember(spoken, reply)
        return _completion(spoken, as_markdown(reply.text))

    def _spoken(self, messages: Sequence[schemas.ChatMessage]) -> list[Turn]:
        """What the two sides said, with several messages in a row as one turn."""
        longest = self._settings.max_message
        said = [one for one in messages if one.role in ("user", "assistant") and one.text.strip()]
        if not said or said[-1].role != "user":
            raise invalid(
                "There is nothing to reply to. End `messages` with some text from the user."
            )
        self._conversations.check_length(said[-1].text)
        # A front end sends a refused message again with each later one.
        said = [one for one in said if one.role != "user" or len(one.text) <= longest]
        turns = []
        for role, run in groupby(said, lambda one: one.role):
            text = whole_characters("\n".join(one.text for one in run))
            turns.append(Turn("user", text[-longest:]) if role == "user" else Turn("system", text))
        if (len(turns) + 1) // 2 > (most := self._settings.max_turns):
            raise invalid(
                f"This conversation is past its limit of {most:,} turns. Start a new one."
            )
        room = longest + most * _USUAL_CHARACTERS
        if sum(len(turn.text) for turn in turns if turn.speaker == "user") > room:
            raise invalid(
                f"Your messages are past their limit of {room:,} characters in all. Start a new "
                "conversation."
            )
        return turns

    def _current_history(self) -> History:
        history, edition = self._history, self._engines.current
        if history is None or history.catalog is not edition.catalog:
            local = without_model(edition.recommenders[self._engines.default_method])
            history = self._history = History(edition.catalog, local)
        return history


def _completion(messages: Sequence[Turn], content: str) -> schemas.ChatCompletion:
    read, written = sum(estimate_tokens(turn.text) for turn in messages), estimate_tokens(content)
    return schemas.ChatCompletion(
        id=f"chatcmpl-{secrets.token_hex(12)}",
        created=int(time.time()),
        choices=[schemas.ChatChoice(message=schemas.AssistantMessage(content=content))],
        usage=schemas.TokenUsage(
            prompt_tokens=read, completion_tokens=written, total_tokens=read + written
        ),
    )
