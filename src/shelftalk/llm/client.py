"""The client that methods hold."""

import json
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextvars import copy_context

from shelftalk.llm.cache import ReplyCache
from shelftalk.llm.completion import Completion
from shelftalk.llm.dialect import Dialect
from shelftalk.llm.exchange import Exchange
from shelftalk.llm.failures import LLMFailure
from shelftalk.llm.protocol import LLM, REPLY_TOKENS, Given, Made, Message, Question, Shape
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.usage import Usage
from shelftalk.storage import digest


def connect(settings: LLMSettings) -> LLM:
    """The address and the key are checked now. The server is first contacted by a call."""
    return Client(settings)


class Client:
    def __init__(self, settings: LLMSettings) -> None:
        extra = json.dumps(settings.extra, sort_keys=True) if settings.extra else ""
        self.name = f"{settings.model} {extra}".strip()
        self.usage = Usage()
        self._settings = settings
        self._exchange = Exchange(settings, self.usage)
        self._cache = ReplyCache() if settings.cache else None

    def text(
        self,
        messages: Sequence[Message],
        *,
        temperature: float = 0.0,
        max_tokens: int = REPLY_TOKENS,
        sample: int = 0,
    ) -> str:
        return self._ask(Question(messages, None, temperature, max_tokens, sample), Completion.text)

    def structured(
        self,
        messages: Sequence[Message],
        schema: type[Shape],
        *,
        temperature: float = 0.0,
        max_tokens: int = REPLY_TOKENS,
        sample: int = 0,
    ) -> Shape:
        question = Question(messages, schema, temperature, max_tokens, sample)
        return self._ask(question, lambda completion: completion.parsed(schema))

    def map(self, function: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
        items = list(items)
        workers = min(len(items), self._settings.concurrency)
        if workers <= 1:
            return [function(item) for item in items]
        # Each map has its own threads, so nested ones cannot starve. Requests share one bound.
        pool = ThreadPoolExecutor(workers)
        try:
            futures = [pool.submit(copy_context().run, function, item) for item in items]
            wait(futures, return_when=FIRST_EXCEPTION)
        finally:
            # Calls under way are paid for, so they finish and reach the cache.
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _ask(self, question: Question, read: Callable[[Completion], Made]) -> Made:
        try:
            return read(self._completion(question))
        except LLMFailure as failure:
            cached_at = self._cache.path(self._key(question)) if self._cache else None
            self.usage.add_failure(failure.kind, cached_at)
            raise

    def _completion(self, question: Question) -> Completion:
        if self._cache is None:
            return self._exchange.complete(question)
        key = self._key(question)
        with self._cache.lock(key):
            if completion := self._cache.get(key):
                self.usage.add(cached=1)
                return completion
            had_room = self._exchange.dialect.reasons
            completion = self._exchange.complete(question)
            # A reply that lacked room to reason would succeed now.
            if had_room or not (completion.reasoned and completion.finish == "length"):
                self._cache.put(key, completion)
            return completion

    def _key(self, question: Question) -> str:
        """It rests on the question as first put, whatever was learnt of the server since."""
        settings, address = self._settings, self._exchange.server.address
        request = Dialect().request(question, settings)
        parts = [address.url, request, question.sample, settings.strict, settings.reasoning_tokens]
        return digest(json.dumps(parts, sort_keys=True))
