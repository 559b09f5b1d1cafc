"""Finding out what a server supports, in two small calls."""

import time
import warnings
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from shelftalk.errors import ShelftalkWarning
from shelftalk.llm.completion import Completion
from shelftalk.llm.dialect import Format
from shelftalk.llm.exchange import Exchange
from shelftalk.llm.failures import LLMFailure
from shelftalk.llm.protocol import Question
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.usage import Usage

_REPLY_TOKENS = 32
_FORMATS = {
    Format.SCHEMA: "schemas are accepted",
    Format.JSON_MODE: "schemas are refused, so JSON mode is used",
    Format.PROMPT_ONLY: "schemas and JSON mode are refused, so the prompt alone asks for JSON",
}


class Colour(BaseModel):
    colour: Literal["red", "green", "blue"]


def probe(settings: LLMSettings) -> Iterator[tuple[str, str]]:
    """Each finding's subject and text. It raises if the server gives no reply at all."""
    exchange = Exchange(settings, Usage())
    address = exchange.server.address
    yield "server", str(address)
    yield "key", f"from {address.key_source}" if address.key_source else "none is sent"
    start = time.perf_counter()
    plain = _ask(exchange, "Say hello.", None)
    yield "model", f"{settings.model} answered in {time.perf_counter() - start:.1f} s"
    shaped = _ask(exchange, "Name the colour of grass.", Colour)
    dialect = exchange.dialect
    yield "JSON", f"{_FORMATS[dialect.format]}; {_verdict(shaped)}"
    yield "reply limit", dialect.limit_field
    yield "refused fields", ", ".join(sorted(dialect.dropped)) or "none"
    yield "system role", "refused, so it joins the user's" if dialect.lacks_system else "accepted"
    room = f"expected, so replies get {settings.reasoning_tokens:,} more tokens"
    yield "reasoning", room if dialect.reasons else "not seen"
    yield "token counts", "reported" if plain.tokens_in else "not reported, so they are estimated"


def _ask(exchange: Exchange, text: str, schema: type[BaseModel] | None) -> Completion:
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}]
    # What the warnings would say is among the findings.
    with warnings.catch_warnings(action="ignore", category=ShelftalkWarning):
        return exchange.complete(Question(messages, schema, 0.0, _REPLY_TOKENS, 0))


def _verdict(completion: Completion) -> str:
    try:
        completion.parsed(Colour)
    except LLMFailure as failure:
        return f"the test reply was unusable ({failure.kind})"
    return "the test reply was valid"
