"""The service that runs a turn: read, reply, commit, answer. It keeps nothing about a user."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, Self, TypeVar, TypeVarTuple
from weakref import WeakValueDictionary

from pydantic_core import to_jsonable_python

from shelftalk.app import opening_examples
from shelftalk.catalog import Catalog
from shelftalk.dialogue import Dialogue, Reply, Turn
from shelftalk.llm.waiting import awaited, stop_if_abandoned
from shelftalk.server.engines import Edition, Engines
from shelftalk.server.errors import Refusal, invalid, reporting_failure
from shelftalk.server.event_schemas import Event
from shelftalk.server.events import check_room, checked_events, same_events, with_keys
from shelftalk.server.following import Following
from shelftalk.server.metrics import TURNS
from shelftalk.server.replies import shown_reply
from shelftalk.server.schemas import CatalogInfo
from shelftalk.server.settings import ServerSettings
from shelftalk.server.store import Conflict, Resumed, Store
from shelftalk.server.store.health import WriteCheck

Json = dict[str, Any]
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_WAITING_TURNS = 256
_LOCAL_TURNS = 4
"""One computes while the others read and commit. More would only cost switches."""
_ATTEMPTS = 3


class Conversations:
    """A request is handed to a thread once, and does all of its blocking work there."""

    def __init__(self, settings: ServerSettings, store: Store, engines: Engines) -> None:
        self._settings, self.store, self.engines = settings, store, engines
        self.write_check = WriteCheck(store)
        # Turns have threads of their own, so that other requests never queue behind a slow model.
        self._threads = ThreadPoolExecutor(_WAITING_TURNS if engines.may_wait else _LOCAL_TURNS)
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self.store.close()

    async def start(self) -> str:
        return await asyncio.to_thread(self.store.create, self.engines.default_method)

    async def say(
        self, id_: str, text: str, events: Sequence[Event] = (), key: str | None = None
    ) -> Json:
        """The reply, once it is committed. Messages to one conversation go in order of arrival."""
        self.check_length(text)
        text = whole_characters(text)
        if not (text.strip() or events):
            raise invalid("The message is empty. Send text, events or both.")
        async with self._queues.setdefault(id_, asyncio.Lock()):
            return await self.in_thread(self._say, id_, text, events, key)

    async def answer(self, dialogue: Dialogue) -> Reply:
        """The reply to a dialogue that the client keeps. Nothing is stored."""
        return await self.in_thread(self._answer, self.engines.current, dialogue)

    async def transcript(self, id_: str) -> Json:
        return await asyncio.to_thread(self._transcript, id_)

    async def delete(self, id_: str) -> None:
        await asyncio.to_thread(self.store.delete, id_)

    async def catalog_info(self) -> CatalogInfo:
        catalog = self.engines.current.catalog
        return CatalogInfo(
            name=catalog.name,
            noun=catalog.noun,
            plural=catalog.plural,
            items=len(catalog),
            examples=await asyncio.to_thread(opening_examples, catalog),
            max_message=self._settings.max_message,
        )

    def check_length(self, text: str) -> None:
        if len(text) > (most := self._settings.max_message):
            raise invalid(f"The message has {len(text):,} characters. Shorten it to {most:,}.")

    async def in_thread(
        self, work: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """If this is cancelled, queued work never starts, and running work is abandoned."""
        with awaited():
            context = copy_context()
            return await asyncio.wrap_future(
                self._threads.submit(lambda: context.run(work, *arguments))
            )

    def _say(self, id_: str, text: str, events: Sequence[Event], key: str | None) -> Json:
        """Where another worker commits first, this message is answered again after that one."""
        for attempt in range(_ATTEMPTS + 1):
            edition, so_far = self.engines.current, self.store.resume(id_, key)
            if so_far.repeated is not None:
                _check_repeat(so_far, text, events, edition.catalog)
                return so_far.repeated
            if attempt < _ATTEMPTS:
                said, reply = self._turn(edition, so_far, text, events)
                shown = shown_reply(reply, edition.catalog, said.events)
                stop_if_abandoned()
                with suppress(Conflict):
                    self.store.append(id_, so_far.position, said, reply.as_turn(), shown, key)
                    return shown
        raise Conflict

    def _turn(
        self, edition: Edition, so_far: Resumed, text: str, events: Sequence[Event]
    ) -> tuple[Turn, Reply]:
        if so_far.position >= (most := self._settings.max_turns):
            message = f"This conversation has reached its limit of {most:,} turns. Start a new one."
            raise Refusal(429, "turn_limit", message)
        if so_far.method not in edition.recommenders:
            message = "This conversation's method is not served here any more. Start a new one."
            raise Refusal(409, "method_gone", message)
        past, events = Following(so_far.turns, edition.catalog), with_keys(events, so_far.turns)
        said = Turn("user", text, checked_events(events, edition.catalog, past.state))
        check_room(said.events, so_far.turns)
        return said, past.told(self._reply(edition, so_far.method, (*past.turns, said)))

    def _answer(self, edition: Edition, dialogue: Dialogue) -> Reply:
        past = Following(dialogue, edition.catalog)
        return past.told(self._reply(edition, self.engines.default_method, past.turns))

    def _reply(self, edition: Edition, method: str, dialogue: Dialogue) -> Reply:
        with reporting_failure(method):
            reply = self.engines.reply(edition, method, dialogue)
        TURNS.labels(reply.action.value).inc()
        return reply

    def _transcript(self, id_: str) -> Json:
        turns: list[Json] = []
        for exchange in self.store.read(id_).exchanges:
            said, shown = exchange.said, exchange.shown
            events, label = to_jsonable_python(said.events), shown.get("said", "")
            turns.append({"speaker": "user", "text": said.text, "events": events, "label": label})
            turns.append({"speaker": "system", **shown})
        return {"id": id_, "turns": turns}


def _check_repeat(so_far: Resumed, text: str, events: Sequence[Event], catalog: Catalog) -> None:
    """A key that comes with another message is a client's bug, and would lose that message."""
    first = so_far.turns[so_far.repeated_at]
    earlier = so_far.turns[: so_far.repeated_at]
    state, events = Following(earlier, catalog).state, with_keys(events, earlier)
    if first.text != text or not same_events(events, first.events, catalog, state):
        raise invalid("This Idempotency-Key was used for a different message. Use a new key.")


def whole_characters(text: str) -> str:
    """JSON can carry half of a surrogate pair, and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
