"""Getting one completion from a server, in whatever form that server takes."""

import re
import threading
from dataclasses import replace
from typing import Any

from shelftalk.errors import warn
from shelftalk.llm.completion import Completion
from shelftalk.llm.dialect import Dialect
from shelftalk.llm.failures import LLMFailure, LLMStop
from shelftalk.llm.protocol import Question
from shelftalk.llm.server import Rejected, Server
from shelftalk.llm.settings import LLMSettings
from shelftalk.llm.usage import Usage, estimate_tokens

_MOST_FAILURES_IN_A_ROW = 8
_WORD = re.compile(r"\w+")
_SMALLEST_CONTEXT = 200
"""A lower count of tokens is a server's placeholder, and no sign of a cut."""


class Exchange:
    def __init__(self, settings: LLMSettings, usage: Usage) -> None:
        self.server = Server(settings, usage)
        self.dialect = Dialect(reasons="reasoning_tokens" in settings.model_fields_set)
        self._settings = settings
        self._usage = usage
        self._failures_in_a_row = 0
        self._lock = threading.Lock()

    def complete(self, question: Question) -> Completion:
        self._usage.begin_call(self._settings.max_calls, self._settings.max_tokens)
        try:
            with self.server.call() as deadline:
                dialect, answer = self._negotiate(question, deadline)
        except LLMFailure as failure:
            self._stop_if_hopeless(failure)
            raise
        completion, scrub = Completion.of(answer), self.server.address.scrub_reply
        completion.content, completion.reasoning = map(
            scrub, (completion.content, completion.reasoning)
        )
        self._learn(replace(dialect, reasons=dialect.reasons or completion.reasoned))
        self._count(" ".join(turn["content"] for turn in dialect.messages(question)), completion)
        return completion

    def _negotiate(self, question: Question, deadline: float) -> tuple[Dialect, dict[str, Any]]:
        """It ends, because every change takes something from the request for good."""
        dialect = self.dialect
        while True:
            try:
                return dialect, self._post(dialect, question, deadline)
            except Rejected as rejected:
                request = dialect.request(question, self._settings)
                if (mended := dialect.mended(rejected.complaint, request)) is None:
                    raise
                if self._settings.strict and "temperature" in mended.dropped:
                    raise LLMStop(
                        f"{self._settings.model} refuses the temperature {question.temperature:g}, "
                        "which this run depends on. Choose another model."
                    ) from None
                self._usage.add(retries=1)
                dialect = mended

    def _post(self, dialect: Dialect, question: Question, deadline: float) -> dict[str, Any]:
        request = dialect.request(question, self._settings)
        return self.server.post(
            "/chat/completions",
            request,
            deadline,
            lambda said: dialect.mended(said, request) is not None,
        )

    def _learn(self, dialect: Dialect) -> None:
        """Only a change that led to an answer is kept."""
        with self._lock:
            before, self.dialect = self.dialect, self.dialect | dialect
            self._failures_in_a_row = 0
        model = self._settings.model
        for name in sorted(dialect.dropped - before.dropped):
            warn(f"The server refuses the field {name} for {model}, so it is left out.")
        if dialect.format > before.format:
            warn(f"The server refuses JSON schemas for {model}, so more replies may be unusable.")

    def _stop_if_hopeless(self, failure: LLMFailure) -> None:
        """Otherwise a run against a dead server would finish, and score its fallbacks."""
        if failure.kind in ("too_long", "refused"):
            return
        with self._lock:
            self._failures_in_a_row += 1
            hopeless = self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW
        if hopeless:
            self._usage.add_failure(failure.kind)
            raise LLMStop(f"Calls to the model keep failing. {failure}") from None

    def _count(self, prompt: str, completion: Completion) -> None:
        self._usage.add(
            tokens_in=completion.tokens_in or estimate_tokens(prompt),
            tokens_out=completion.tokens_out or estimate_tokens(completion.content),
        )
        # Every word takes at least one token.
        if _SMALLEST_CONTEXT <= completion.tokens_in < len(_WORD.findall(prompt)):
            self._usage.add(cut_prompts=1)
            warn(
                f"The server read only part of a prompt for {self._settings.model}, so replies may "
                "miss the point. Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
            )
