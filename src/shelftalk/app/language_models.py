"""From a user's choice of a language model to a client."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from shelftalk.app.config import configure
from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLM, LLMSettings, LLMStop, connect

FOR_CHAT: Mapping[str, object] = {"cache": False, "timeout": 60, "retries": 1, "max_wait": 10}
"""Someone is waiting, and what they say stays off the disk."""
FOR_RUNS: Mapping[str, object] = {"cache": True, "retries": 5}


def llm_settings(
    model: str | None, defaults: Mapping[str, object], options: Mapping[str, object]
) -> LLMSettings | None:
    if model is not None:
        return configure(LLMSettings, {**defaults, **options, "model": model}, "model")
    if options:
        raise ShelftalkError("Options for a language model need a model. Name one with --llm.")
    return None


def chat_llm(llm: str | LLM | None, base_url: str | None) -> LLM | None:
    if not isinstance(llm, str | None):
        return llm
    settings = llm_settings(llm, FOR_CHAT, {"base_url": base_url} if base_url else {})
    return connect(settings) if settings else None


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except LLMStop as stop:
        raise LLMStop(
            f"{stop} To resume, repeat the command: replies in the cache are not asked for again."
        ) from None
