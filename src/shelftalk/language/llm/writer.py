"""Having a model reword a finished reply, line by line."""

import re
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model

from shelftalk.dialogue import Reply
from shelftalk.language.llm.faithfulness import Checker
from shelftalk.language.llm.reader import Language
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.wording.terms import shortened
from shelftalk.llm import LLM, Prompts

_PROMPTS = Prompts("shelftalk.language.llm")
_LIST_MARKER = re.compile(r"^(?:\d+\. |- | {3})")
_LONGEST_MESSAGE = 300
_TOKENS_PER_LINE = 24


class Unfaithful(Exception):
    """A model's wording cannot be shown. The message says why."""


class ModelWriter:
    def __init__(self, knowledge: Knowledge, llm: LLM) -> None:
        self._knowledge, self._llm = knowledge, llm

    def word(self, reply: Reply, message: str, language: Language) -> str:
        """The reply's text in the model's words. A list's entries are sent only for translation."""
        lines = [_divided(line) for line in reply.text.split("\n")]
        drafts = {
            at: text for at, (marker, text) in enumerate(lines) if language.sample or not marker
        }
        if not drafts:
            return reply.text
        worded = dict(zip(drafts, self._ask(list(drafts.values()), message, language), strict=True))
        checker = Checker(self._knowledge, reply.items, language.name)
        for at, line in worded.items():
            if fault := checker.fault(drafts[at], line):
                raise Unfaithful(fault)
        return "\n".join(marker + worded.get(at, text) for at, (marker, text) in enumerate(lines))

    def _ask(self, drafts: list[str], message: str, language: Language) -> list[str]:
        form = _form(len(drafts))
        lines = dict(zip(form.model_fields, drafts, strict=True))
        if language.sample:
            messages = _PROMPTS.render("translate", sample=language.sample, lines=lines)
        else:
            said = shortened(message, _LONGEST_MESSAGE)
            messages = _PROMPTS.render("reword", message=said, lines=lines)
        # English takes about four characters to a token, and some scripts only one.
        tokens = sum(map(len, drafts)) // (1 if language.sample else 3)
        filled = self._llm.structured(
            messages, form, max_tokens=tokens + _TOKENS_PER_LINE * len(drafts)
        )
        return [line.strip() for line in filled.model_dump().values()]


def _divided(line: str) -> tuple[str, str]:
    """A line's number, bullet or indent, and the rest."""
    text = _LIST_MARKER.sub("", line, count=1)
    return line.removesuffix(text), text


@cache
def _form(count: int) -> type[BaseModel]:
    fields: dict[str, Any] = {f"line{at}": (str, ...) for at in range(1, count + 1)}
    return create_model("Lines", **fields)
