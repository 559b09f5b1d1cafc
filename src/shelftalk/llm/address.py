"""Where a server is, and which key it may be given."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from shelftalk.llm.failures import LLMStop

OWN_KEY = "SHELFTALK_API_KEY"
_OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI_URL = "https://api.openai.com/v1"
_PROVIDER_KEYS = {
    "api.openai.com": (_OPENAI_KEY,),
    "generativelanguage.googleapis.com": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}
_SECRET_PARAMETER = re.compile("key|token|secret|password", re.IGNORECASE)
_PARTLY_MASKED_KEY = re.compile(r"[\w-]{3,40}\*{4,}[\w-]{0,40}")
_SHORTEST_EMBEDDED = 12
"""A shorter secret, such as the placeholder "ollama", is hidden only as a whole word."""


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    authorization: str | None = field(repr=False)
    key_source: str | None
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def of(cls, base_url: str | None, key_variable: str = OWN_KEY) -> Self:
        """A provider's key goes only to it or the URL set beside it, and ours to a named URL."""
        named = base_url or os.environ.get("OPENAI_BASE_URL")
        parts = _split(named or _OPENAI_URL)
        url, pairs = _bare(parts), parse_qsl(parts.query)
        query = {name: value for name, value in pairs if not _SECRET_PARAMETER.search(name)}
        in_query = [value for name, value in pairs if name not in query]
        if parts.password:
            password = unquote(parts.password)
            token = b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode()
            return cls(url, query, f"Basic {token}", "the URL", (token, password, *in_query))
        if in_url := [*in_query, *filter(None, [unquote(parts.username or "")])]:
            return cls(url, query, _bearer(in_url[0], "the URL"), "the URL", tuple(in_url))
        own = [key_variable] if named or key_variable != OWN_KEY else []
        for name in (*own, *_provider_keys(parts)):
            if key := os.environ.get(name, "").strip():
                return cls(url, query, _bearer(key, name), name, (key,))
        if names := _PROVIDER_KEYS.get(parts.hostname or ""):
            raise LLMStop(
                f"{parts.hostname} needs a key, and takes it over https only. Set {names[0]}, "
                f"or name another server with --base-url. {OWN_KEY} goes only to a named one."
            )
        return cls(url, query, None, None, ())

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def __str__(self) -> str:
        return self.scrub(self.url)

    def scrub(self, text: str) -> str:
        """An error's text without the key, which servers echo whole or in part."""
        for secret in self.secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
        return _PARTLY_MASKED_KEY.sub("[key]", self.scrub_reply(text))

    def scrub_reply(self, text: str) -> str:
        """Short secrets stay, as they may be ordinary words of the reply."""
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_EMBEDDED:
                text = text.replace(secret, "[key]").replace(quote(secret, safe=""), "[key]")
        return text


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url.strip():
        # The URL is not shown, since a key in a malformed one cannot be found.
        raise LLMStop(
            "The base URL (--base-url or OPENAI_BASE_URL) is not an http or https address. "
            "Write it like http://localhost:11434/v1."
        )
    return parts


def _bare(parts: SplitResult) -> str:
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


def _provider_keys(parts: SplitResult) -> list[str]:
    names: list[str] = []
    if parts.scheme == "https":
        names += _PROVIDER_KEYS.get(parts.hostname or "", ())
    if os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") == parts.geturl().rstrip("/"):
        names.append(_OPENAI_KEY)
    return names


def _bearer(key: str, source: str) -> str:
    # The HTTP library would refuse it too, but with the key in its message.
    if not (key.isascii() and key.isprintable()) or key != key.strip():
        raise LLMStop(f"The key in {source} has characters that no key has. Copy it again.")
    return f"Bearer {key}"
