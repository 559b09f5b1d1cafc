"""From a user's choice of a language model to a client."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from shelftalk.app.config import configure
from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLM, LLMSettings, LLMStop, connect

FOR_CHAT: Mapping[str, object] = {"cache": False, "timeout": 60, "retries": 1, "max_wait": 10}
"""Someone is waiting, and what they say stays off the disk."""
FOR_RUNS: Mapping[str, object] = {"cache": True, "timeout": 300, "retries": 5, "quote_errors": True}


def llm_settings(
    model: str | None, defaults: Mapping[str, object], options: Mapping[str, object]
) -> LLMSettings | None:
    if model is not None:
        return configure(LLMSettings, {**defaults, **options, "model": model}, "model")
    if options:
        raise ShelftalkError("Options for a language model need a model. Name one with --llm.")
    return None


def settings_by_role(
    model: str | None,
    base_url: str | None,
    others: Mapping[str, tuple[str | None, str | None]],
    options: Mapping[str, object],
    **limits: object,
) -> dict[str, LLMSettings]:
    """For "method" and each of the `others`, given as a model and a URL, that has a model.

    A role without a URL shares the method's server and key. One with a URL never gets that key.
    An option for one of the `others` starts with its role.
    """

    def settings(name: str | None, own: dict[str, object], **flags: object) -> LLMSettings | None:
        given = {key: value for key, value in (flags | limits).items() if value is not None}
        return llm_settings(name, FOR_RUNS, own | given)

    chosen, rest, shares_server = {}, dict(options), False
    for role, (name, url) in others.items():
        keys = [key for key in rest if key.startswith(f"{role}.")]
        own = {key.removeprefix(f"{role}."): rest.pop(key) for key in keys}
        if name is None and (url or own):
            raise ShelftalkError(f"Options for the {role}'s model need one. Give --{role}-llm.")
        if name is not None:
            key = f"SHELFTALK_{role.upper()}_API_KEY" if url else None
            chosen[role] = settings(name, own, base_url=url or base_url, key_variable=key)
            shares_server |= not url
    if model is not None or not chosen or rest or (base_url and not shares_server):
        chosen["method"] = settings(model, rest, base_url=base_url)
    return {role: one for role, one in chosen.items() if one}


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
