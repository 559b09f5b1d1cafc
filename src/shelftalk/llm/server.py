"""Requests to one server, bounded in time, in tries and in how many are open."""

import json
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Any

from shelftalk.llm.address import Address
from shelftalk.llm.complaints import Complaint, read_complaint
from shelftalk.llm.failures import Kind, LLMFailure, LLMStop
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.transport import Transport
from shelftalk.llm.usage import Usage
from shelftalk.llm.waiting import stop_if_abandoned

_FIRST_PAUSE = 0.5
_QUOTED_CHARACTERS = 300


class Rejected(LLMFailure):
    """The server will not take the request as it stands."""

    def __init__(self, kind: Kind, message: str, complaint: Complaint) -> None:
        super().__init__(kind, message)
        self.complaint = complaint


@dataclass(frozen=True, slots=True)
class _Setback:
    failure: LLMFailure
    wait: float | None = None


class Server:
    def __init__(self, settings: LLMSettings, usage: Usage) -> None:
        self.address = Address.of(settings.base_url, settings.key_variable)
        self._settings = settings
        self._usage = usage
        self._transport = Transport(self.address, settings)
        self._slots = threading.BoundedSemaphore(settings.concurrency)

    @contextmanager
    def call(self) -> Iterator[float]:
        """Gives the deadline that all requests of one call share."""
        # The slot is kept while waiting, so that a rate limit slows every thread.
        with self._slots:
            # Importing the SDK is slow, and no fault of the server's.
            self._transport.ready()
            yield monotonic() + self._settings.timeout

    def post(
        self,
        path: str,
        body: Mapping[str, object],
        deadline: float,
        mendable: Callable[[Complaint], bool] = lambda _: False,
    ) -> dict[str, Any]:
        """The JSON object that the server answers. A `mendable` complaint is not waited out."""
        tries, waited = 0, 0.0
        while isinstance(outcome := self._try(path, body, deadline, mendable), _Setback):
            pause = outcome.wait or _FIRST_PAUSE * 2**tries * random.uniform(0.75, 1)
            tries, waited = tries + 1, waited + pause
            late = waited > self._settings.max_wait or monotonic() + pause >= deadline
            if late or tries > self._settings.retries:
                raise outcome.failure
            self._usage.add(retries=1)
            time.sleep(pause)
        return outcome

    def _try(
        self,
        path: str,
        body: Mapping[str, object],
        deadline: float,
        mendable: Callable[[Complaint], bool],
    ) -> dict[str, Any] | _Setback:
        stop_if_abandoned()
        try:
            status, headers, text = self._transport.post(path, body, deadline)
        except LLMFailure as failure:
            return _Setback(failure)
        if status < 300 and not (answer := self._object_in(text)).get("error"):
            return answer
        complaint = read_complaint(status, headers, text)
        rejected = self._judge(complaint)
        if complaint.passing and (complaint.status == 429 or not mendable(complaint)):
            return _Setback(rejected, complaint.wait)
        raise rejected

    def _object_in(self, text: str) -> dict[str, Any]:
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise LLMStop(
                f"{self.address} does not answer as a model server does. "
                "Check --base-url, which usually ends in /v1."
            )
        return answer

    def _judge(self, complaint: Complaint) -> Rejected:
        """The failure of this one call. If the next would fail too, this raises instead."""
        said = f"{self.address} answered {complaint.status}."
        if self._settings.quote_errors:
            quoted = " ".join(self.address.scrub(complaint.message).split())[:_QUOTED_CHARACTERS]
            said = f'{self.address} answered {complaint.status}: "{quoted}".'
        if complaint.quota_spent:
            raise LLMStop(f"The quota is spent. {said} Wait until it is renewed, or raise it.")
        if complaint.bad_key:
            source, own = self.address.key_source, self._settings.key_variable
            remedy = f"Check the key in {source}." if source else f"Put its key in {own}."
            raise LLMStop(f"Access was denied. {said} {remedy}")
        if complaint.unknown_model:
            raise LLMStop(
                f"The model {self._settings.model} was not found. {said} "
                "Check its name, and --base-url, which usually ends in /v1."
            )
        kind, remedy = _diagnosis(complaint)
        return Rejected(kind, f"{said} {remedy}", complaint)


def _diagnosis(complaint: Complaint) -> tuple[Kind, str]:
    if complaint.status == 429:
        return (
            "rate_limit",
            "Try later, or --llm-set less concurrency, or more max_wait and timeout.",
        )
    if complaint.too_long:
        return "too_long", "Give the model a longer context."
    if complaint.blocked:
        return "refused", "Its content filter blocked the prompt."
    if complaint.passing:
        return "server", "Try again later."
    return "rejected", "See what it supports with `shelftalk doctor`."
