"""One HTTP request through the openai SDK, which is imported at the first."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from shelftalk.llm.address import Address
from shelftalk.llm.failures import LLMFailure

if TYPE_CHECKING:
    from openai import OpenAI

_CONNECT_SECONDS = 10.0
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Transport:
    def __init__(self, address: Address, timeout: float) -> None:
        self._address = address
        self._timeout = timeout
        self._opening = threading.Lock()
        self._sdk: OpenAI | None = None

    def post(self, path: str, body: Mapping[str, object]) -> tuple[int, Mapping[str, str], str]:
        """The answer's status, headers and text, whatever the status."""
        import httpx2
        import openai

        with self._opening:
            sdk = self._sdk = self._sdk or self._open()
        try:
            answer = sdk.post(
                path, cast_to=httpx2.Response, body=body, options={"headers": self._headers(sdk)}
            )
        except openai.APIStatusError as error:
            answer = error.response
        # The SDK's errors hold the request and its key, so they are never chained.
        except openai.APITimeoutError:
            raise LLMFailure(
                "timeout",
                f"{self._address} did not answer in time. Check that it is up, or allow more "
                f"than {self._timeout:g} s with --llm-set timeout=SECONDS.",
            ) from None
        except openai.APIConnectionError as error:
            cause = self._address.scrub(str(error.__cause__ or error))
            raise LLMFailure(
                "unreachable",
                f"Cannot reach {self._address} ({cause}). Start the server, or check --base-url.",
            ) from None
        return answer.status_code, answer.headers, answer.text

    def _open(self) -> "OpenAI":
        import openai

        return openai.OpenAI(
            # Without one, the SDK would read OPENAI_API_KEY. The header is set for each request.
            api_key="unused",
            base_url=self._address.url,
            default_query=self._address.query,
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
            max_retries=0,
            # A proxy cannot reach this machine's loopback, and a redirect could lead anywhere.
            http_client=openai.DefaultHttpxClient(
                trust_env=self._address.host not in _LOOPBACK, follow_redirects=False
            ),
        )

    def _headers(self, sdk: "OpenAI") -> dict[str, Any]:
        from openai import omit

        headers: dict[str, Any] = {}
        if self._address.key_source != "OPENAI_API_KEY":
            # The SDK adds an OpenAI account's headers from the environment, for any server.
            plain = ("accept", "content-type", "user-agent")
            headers = {name: omit for name in sdk.default_headers if name.lower() not in plain}
        return headers | {"Authorization": self._address.authorization or omit}
