"""One call for a list, and what its lines name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from shelftalk.catalog import Catalog, NameIndex
from shelftalk.language.title_lists import parse_titles
from shelftalk.language.title_matching import LenientMatcher
from shelftalk.llm import LLM, LLMFailure, Message
from shelftalk.methods.counts import Counts
from shelftalk.methods.reprompt.config import RepromptConfig

Fault = Literal["refused", "empty", "truncated"]

_PREAMBLE_TOKENS, _TITLE_TOKENS, _REMARK_TOKENS = 100, 30, 60
_REFUSAL = re.compile(
    r"\b(?:I(?:['’]m| am) (?:sorry|afraid|unable|not able)|I apologi[sz]e|as an AI"
    r"|I (?:can['’]?t|cannot|can not|won['’]t|will not|must decline))\b",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"^\W*\d+[.)] ", re.MULTILINE)
_LAST_WHOLE = re.compile(r".*(?:\n|\},|\",)", re.DOTALL)
"""Up to the last line break or, in JSON, the last finished value."""


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    rows: tuple[int | None, ...]
    """One for each listed line; None where it names nothing in the catalogue."""
    fault: Fault | None


class Asker:
    def __init__(
        self, catalog: Catalog, config: RepromptConfig, seed: int, llm: LLM, counts: Counts
    ) -> None:
        self._config, self._seed, self._llm, self._counts = config, seed, llm, counts
        self._matcher = LenientMatcher(catalog, NameIndex(catalog), config.title_similarity)

    def ask(self, messages: Sequence[Message], count: int) -> Answer:
        """A failure that is not the model's doing, such as a timeout, is raised."""
        text, fault = self._complete(messages, count)
        rows = tuple(map(self._matcher.match, parse_titles(text)[:count]))
        listed = _NUMBERED.search(text) or any(row is not None for row in rows)
        if not listed and _REFUSAL.search(text):
            rows, fault = (), "refused"
        fault = fault or (None if rows else "empty")
        self._counts.add("titles", len(rows))
        self._counts.add("unmatched", rows.count(None))
        if fault:
            self._counts.add(fault)
        return Answer(text, rows, fault)

    def _complete(self, messages: Sequence[Message], count: int) -> tuple[str, Fault | None]:
        config = self._config
        remarks = config.explanations + (config.style == "chain-of-thought")
        room = _PREAMBLE_TOKENS + count * (_TITLE_TOKENS + remarks * _REMARK_TOKENS)
        try:
            text = self._llm.text(
                messages, temperature=config.temperature, max_tokens=room, sample=self._seed
            )
        except LLMFailure as failure:
            match failure.kind:
                case "truncated":
                    return _whole_lines(failure.partial), "truncated"
                case "refused" | "empty" as fault:
                    return "", fault
            raise
        return text, None


def _whole_lines(text: str) -> str:
    """A line that was cut may name another work: "Alien" of "Alien: Covenant"."""
    if text.lstrip("`json \n").startswith(("[", "{")):
        whole = _LAST_WHOLE.match(text)
        return whole[0].rstrip() if whole else ""
    return text.rpartition("\n")[0].rstrip()
