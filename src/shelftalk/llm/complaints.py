"""Reading a server's error. Fields decide wherever there are any, since prose misleads."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

_SPENT_CODES = {"insufficient_quota", "billing_hard_limit_reached", "billing_not_active"}
_KEY_CODES = {"invalid_api_key", "API_KEY_INVALID"}
_LENGTH_CODES = {"context_length_exceeded", "exceed_context_size_error"}
_BLOCKED_CODES = {"content_filter", "content_policy_violation", "invalid_prompt"}
_LONG_QUOTA = re.compile("PerDay|PerMonth|Daily")
_LENGTH_WORDS = re.compile(r"context (length|size|window)|input token count", re.IGNORECASE)
_KEY_WORDS = re.compile(r"API key (not valid|expired)|valid API key", re.IGNORECASE)
_WAIT_WORDS = re.compile(r"(?:try again|retry) in ((?:[\d.]+(?:ms|s|m|h))+)", re.IGNORECASE)
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|s|m|h)")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


@dataclass(frozen=True)
class Complaint:
    status: int
    message: str
    parameter: str
    codes: frozenset[str]
    quota_spent: bool
    wait: float | None
    """The seconds that the server asks for."""

    @property
    def bad_key(self) -> bool:
        # Gemini answers a bad key with 400.
        said = self.status == 400 and _KEY_WORDS.search(self.message)
        return bool(self.status in (401, 403) or self.codes & _KEY_CODES or said)

    @property
    def unknown_model(self) -> bool:
        return self.status in (404, 405) or "model_not_found" in self.codes

    @property
    def too_long(self) -> bool:
        said = self.status != 429 and _LENGTH_WORDS.search(self.message)
        return bool(self.status == 413 or self.codes & _LENGTH_CODES or said)

    @property
    def blocked(self) -> bool:
        return bool(self.codes & _BLOCKED_CODES)

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed later."""
        return self.status in (408, 409, 429) or (self.status >= 500 and self.status != 501)

    def names(self, field: str) -> bool:
        said = re.search(rf"(?<![a-z_]){re.escape(field)}(?![a-z_])", self.message, re.IGNORECASE)
        return self.parameter == field if self.parameter else bool(said)


def read_complaint(status: int, headers: Mapping[str, str], text: str) -> Complaint:
    error = _error_in(text)
    message = str(error.get("message") or error.get("detail") or text)
    details = list(_objects(error.get("details")))
    labels = [*map(error.get, ("code", "type", "status")), *(one.get("reason") for one in details)]
    codes = frozenset(label for label in labels if isinstance(label, str))
    violations = [one for detail in details for one in _objects(detail.get("violations"))]
    spent = status == 402 or bool(codes & _SPENT_CODES) or any(map(_is_spent, violations))
    if isinstance(code := error.get("code"), int) and status < 400:
        status = code
    wait = next(_waits(headers, details, message), None)
    return Complaint(status, message, str(error.get("param") or ""), codes, spent, wait)


def _error_in(text: str) -> dict[str, Any]:
    """OpenAI sends {"error": {...}}, Gemini a list of those, and others a string or bare fields."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    body = next(_objects(body if isinstance(body, list) else [body]), {})
    error = body.get("error") or body
    return error if isinstance(error, dict) else {"message": error}


def _objects(values: object) -> Iterator[dict[str, Any]]:
    if isinstance(values, list):
        yield from (value for value in values if isinstance(value, dict))


def _is_spent(violation: Mapping[str, Any]) -> bool:
    """A daily quota comes with a short delay too, so only its id tells."""
    return bool(_LONG_QUOTA.search(str(violation.get("quotaId"))))


def _waits(
    headers: Mapping[str, str], details: list[dict[str, Any]], message: str
) -> Iterator[float]:
    after = headers.get("retry-after", "")
    durations = [f"{headers.get('retry-after-ms')}ms", f"{after}s"]
    yield from (_seconds(one) for one in durations if _DURATION.fullmatch(one))
    with suppress(ValueError, OverflowError):
        yield max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
    yield from (_seconds(str(one["retryDelay"])) for one in details if "retryDelay" in one)
    yield from map(_seconds, _WAIT_WORDS.findall(message))


def _seconds(duration: str) -> float:
    return sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(duration))
