"""One HTTP request through the openai SDK, which is imported at the first.

It runs on an event loop, where it can be cancelled. A blocking request can only limit silences, and
a server that trickles bytes is never silent.
"""

import asyncio
import os
import threading
from collections.abc import Mapping
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from shelftalk.llm.address import Address
from shelftalk.llm.failures import LLMFailure
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.waiting import result_within

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Answer = tuple[int, Mapping[str, str], str]
"""A status, headers and text."""

_CONNECT_SECONDS = 10.0
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPENING = threading.Lock()


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """A forked process lacks its parent's thread, so it gets its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Transport:
    def __init__(self, address: Address, settings: LLMSettings) -> None:
        self._address = address
        self._settings = settings
        self._sdks: dict[asyncio.AbstractEventLoop, AsyncOpenAI] = {}

    def ready(self) -> tuple["AsyncOpenAI", asyncio.AbstractEventLoop]:
        with _OPENING:
            if (loop := _loop_of(os.getpid())) not in self._sdks:
                self._sdks[loop] = self._open()
        return self._sdks[loop], loop

    def post(self, path: str, body: Mapping[str, object], deadline: float) -> Answer:
        """The answer, whatever its status."""
        import httpx2
        import openai

        sdk, loop = self.ready()
        request = sdk.post(
            path, cast_to=httpx2.Response, body=body, options={"headers": self._headers(sdk)}
        )
        try:
            sent = asyncio.run_coroutine_threadsafe(request, loop)
            answer = result_within(sent, deadline - monotonic())
        except openai.APIStatusError as error:
            answer = error.response
        # The SDK's errors hold the request and its key, so they are never chained.
        except (TimeoutError, openai.APITimeoutError):
            raise LLMFailure(
                "timeout",
                f"{self._address} did not answer in time. Check that it is up, or allow more "
                f"than {self._settings.timeout:g} s with --llm-set timeout=SECONDS.",
            ) from None
        except openai.APIConnectionError as error:
            fault = error.__cause__ or error
            # Once connected, a fault may quote the bytes that came back.
            quoted = self._settings.quote_errors or isinstance(fault, httpx2.ConnectError)
            cause = (quoted and self._address.scrub(str(fault))) or type(fault).__name__
            raise LLMFailure(
                "unreachable",
                f"Cannot reach {self._address} ({cause}). Start the server, or check --base-url.",
            ) from None
        return answer.status_code, answer.headers, answer.text

    def _open(self) -> "AsyncOpenAI":
        import openai

        return openai.AsyncOpenAI(
            # Without one, the SDK would read OPENAI_API_KEY. The header is set for each request.
            api_key="unused",
            base_url=self._address.url,
            default_query=self._address.query,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=0,
            # A proxy cannot reach this machine's loopback, and a redirect could lead anywhere.
            http_client=openai.DefaultAsyncHttpxClient(
                trust_env=self._address.host not in _LOOPBACK, follow_redirects=False
            ),
        )

    def _headers(self, sdk: "AsyncOpenAI") -> dict[str, Any]:
        from openai import omit

        headers: dict[str, Any] = {}
        if self._address.key_source != "OPENAI_API_KEY":
            # The SDK adds an OpenAI account's headers from the environment, for any server.
            plain = ("accept", "content-type", "user-agent")
            headers = {name: omit for name in sdk.default_headers if name.lower() not in plain}
        return headers | {"Authorization": self._address.authorization or omit}
