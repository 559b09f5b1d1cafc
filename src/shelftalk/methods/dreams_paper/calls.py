"""The model calls of one turn. One that fails gives None, and is counted."""

from collections import Counter
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from shelftalk.errors import warn
from shelftalk.llm import LLM, LLMFailure, Prompts

Answer = TypeVar("Answer", bound=BaseModel)


class Step(NamedTuple):
    """A prompt, and how its answer is drawn."""

    prompts: Prompts
    name: str
    temperature: float
    max_tokens: int


class Calls:
    def __init__(self, llm: LLM) -> None:
        self._llm = llm
        self.each = llm.map
        self._failures: list[str] = []

    def answer(
        self, step: Step, schema: type[Answer], sample: int, /, **fields: Any
    ) -> Answer | None:
        try:
            return self._llm.structured(
                step.prompts.render(step.name, **fields),
                schema,
                temperature=step.temperature,
                max_tokens=step.max_tokens,
                sample=sample,
            )
        except LLMFailure as failure:
            self.failed(step, failure.kind)
            return None

    def failed(self, step: Step, kind: str) -> None:
        self._failures.append(f"{step.name} ({kind})")

    def report(self) -> tuple[str, ...]:
        """Warn of the failures, and give a note on them for the trace."""
        if not self._failures:
            return ()
        warn(
            "Some model calls failed, so their steps were done without the model. In a chat, "
            "/why lists them. Check the server with `shelftalk doctor`, or try a stronger model."
        )
        counts = sorted(Counter(self._failures).items())
        return (f"Failed model calls: {', '.join(f'{n} × {what}' for what, n in counts)}.",)
