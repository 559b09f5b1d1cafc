"""The daily cap on model calls, and the local replies that take over once it is reached."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

from shelftalk.dialogue import Dialogue, Recommender, Reply
from shelftalk.errors import ShelftalkError, warn
from shelftalk.llm.protocol import LLM, Given, Made, Message, Shape
from shelftalk.llm.waiting import stop_if_abandoned
from shelftalk.server.metrics import CAPPED_TURNS, MODEL_CALLS
from shelftalk.server.store import Store

_NOTE = "Today's model calls are used up, so this turn was made without the model."


class Spent(ShelftalkError):
    """It is no `LLMStop`, which a method might catch and report as the model's failure."""

    def __init__(self) -> None:
        super().__init__("Today's model calls are used up. Raise --daily-calls, or wait.")


def _today() -> date:
    return datetime.now(UTC).date()


class MeteredLLM:
    """Counts each call in the store before making it, so workers cannot overshoot together."""

    def __init__(
        self, llm: LLM, store: Store, cap: int, today: Callable[[], date] = _today
    ) -> None:
        self.name, self.usage = llm.name, llm.usage
        self._llm, self._store, self._cap, self._today = llm, store, cap, today
        self._spent_on: date | None = None

    def text(self, messages: Sequence[Message], **options: Any) -> str:
        self._take()
        return self._llm.text(messages, **options)

    def structured(self, messages: Sequence[Message], schema: type[Shape], **options: Any) -> Shape:
        self._take()
        return self._llm.structured(messages, schema, **options)

    def map(self, function: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
        return self._llm.map(function, items)

    def _take(self) -> None:
        stop_if_abandoned()
        if (day := self._today()) == self._spent_on:
            raise Spent
        if self._store.count_model_call(day) > self._cap:
            self._spent_on = day
            warn(
                f"The {self._cap:,} model calls for {day} (--daily-calls) are used up. No more are "
                "made until midnight UTC."
            )
            raise Spent
        MODEL_CALLS.inc()


@dataclass(frozen=True)
class Capped:
    """A method that holds a `MeteredLLM`, and one that needs no model to stand in for it."""

    method: Recommender
    local: Recommender

    def reply(self, dialogue: Dialogue) -> Reply:
        try:
            return self.method.reply(dialogue)
        except Spent:
            reply = self.local.reply(dialogue)
        CAPPED_TURNS.inc()
        return replace(reply, trace=replace(reply.trace, notes=(*reply.trace.notes, _NOTE)))


def without_model(method: Recommender) -> Recommender:
    return method.local if isinstance(method, Capped) else method
