"""Counts of what was asked of a model."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shelftalk.llm.failures import Kind, LLMStop

_COUNTS = ("calls", "cached", "retries", "tokens_in", "tokens_out", "cut_prompts")
_LOCK = threading.Lock()


@dataclass
class Usage:
    """Safe to add to from several threads."""

    calls: int = 0
    """Calls that went to the server, however many tries each took."""
    cached: int = 0
    retries: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cut_prompts: int = 0
    failures: Counter[Kind] = field(default_factory=Counter)
    useless: list[Path] = field(default_factory=list, compare=False, repr=False)
    """Where the cache keeps the replies that failed."""

    @property
    def mostly_failed(self) -> bool:
        return 2 * self.failures.total() > self.calls + self.cached

    def forget_useless(self) -> None:
        """Otherwise the cache would repeat a server's faults after they were mended."""
        for path in self.useless:
            with suppress(OSError):
                path.unlink()

    def begin_call(self, max_calls: int | None, max_tokens: int | None) -> None:
        """Count a call, unless the budget is spent."""
        with _LOCK:
            if max_calls is not None and self.calls >= max_calls:
                raise LLMStop(f"The budget of {max_calls:,} model calls (--max-calls) is spent.")
            if max_tokens is not None and self.tokens_in + self.tokens_out >= max_tokens:
                raise LLMStop(f"The budget of {max_tokens:,} tokens (--max-tokens) is spent.")
            self.calls += 1

    def add(self, **counts: int) -> None:
        with _LOCK:
            for name, count in counts.items():
                setattr(self, name, getattr(self, name) + count)

    def add_failure(self, kind: Kind, cached_at: Path | None = None) -> None:
        with _LOCK:
            self.failures[kind] += 1
            self.useless += [cached_at] if cached_at else []

    def snapshot(self) -> "Usage":
        with _LOCK:
            return replace(self, failures=self.failures.copy())

    def since(self, earlier: "Usage") -> "Usage":
        now = self.snapshot()
        counts = {name: getattr(now, name) - getattr(earlier, name) for name in _COUNTS}
        return Usage(**counts, failures=now.failures - earlier.failures)

    def __add__(self, other: "Usage") -> "Usage":
        counts = {name: getattr(self, name) + getattr(other, name) for name in _COUNTS}
        return Usage(**counts, failures=self.failures + other.failures)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Usage":
        counts = {name: int(record[name]) for name in _COUNTS}
        return cls(**counts, failures=Counter(record["failures"]), useless=[])

    def as_record(self) -> dict[str, Any]:
        now = self.snapshot()
        return {name: getattr(now, name) for name in _COUNTS} | {"failures": dict(now.failures)}

    def __str__(self) -> str:
        now = self.snapshot()
        failed = ", ".join(f"{count:,} {kind}" for kind, count in now.failures.most_common())
        return (
            f"{now.calls:,} calls, {now.cached:,} from the cache, {now.tokens_in:,} tokens in, "
            f"{now.tokens_out:,} out; failures: {failed or 'none'}"
        )


def estimate_tokens(text: str) -> int:
    """The usual rule of thumb, for when no server has counted."""
    return -(-len(text.encode(errors="replace")) // 4)
