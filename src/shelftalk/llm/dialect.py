"""What one server takes. It is learnt from the server's complaints, never from its name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

from shelftalk.llm.complaints import Complaint
from shelftalk.llm.protocol import Question
from shelftalk.llm.schemas import instruction, is_strict, json_schema
from shelftalk.llm.settings import LLMSettings

_FORMAT_WORDS = re.compile(r"response.?format|schema|grammar|json.(object|mode)|mime", re.I)
_SYSTEM_WORDS = re.compile(r"system'? (role|message)|'system'|developer instruction", re.I)
_BAD_REQUEST = (400, 422)


class Format(IntEnum):
    SCHEMA = 0
    JSON_MODE = 1
    PROMPT_ONLY = 2


@dataclass(frozen=True, slots=True)
class Dialect:
    format: Format = Format.SCHEMA
    renames_limit: bool = False
    """max_tokens is tried first: a server that lacks it says so, while the new name is ignored."""
    lacks_system: bool = False
    dropped: frozenset[str] = frozenset()
    reasons: bool = False

    @property
    def limit_field(self) -> str:
        return "max_completion_tokens" if self.renames_limit else "max_tokens"

    def request(self, question: Question, settings: LLMSettings) -> dict[str, Any]:
        room = settings.reasoning_tokens if self.reasons else 0
        fields = {
            "model": settings.model,
            "messages": self.messages(question),
            "temperature": question.temperature,
            self.limit_field: question.max_tokens + room,
            "response_format": self._response_format(question),
            **settings.extra,
        }
        return {k: v for k, v in fields.items() if v is not None and k not in self.dropped}

    def messages(self, question: Question) -> list[dict[str, str]]:
        # UTF-8 has no place for the lone surrogates that a terminal can produce.
        turns = [
            {"role": one["role"], "content": one["content"].encode(errors="replace").decode()}
            for one in question.messages
        ]
        if question.schema:
            home = next((turn for turn in turns if turn["role"] == "system"), turns[-1])
            home["content"] += f"\n\n{instruction(question.schema)}"
        if self.lacks_system and len(turns) > 1 and turns[0]["role"] == "system":
            system, *turns = turns
            turns[0]["content"] = f"{system['content']}\n\n{turns[0]['content']}"
        return turns

    def mended(self, complaint: Complaint, request: Mapping[str, Any]) -> Self | None:
        """The dialect to try next, if a change to the request could meet the complaint."""
        if complaint.too_long or complaint.blocked or complaint.status == 429:
            return None
        if "max_tokens" in request and not self.renames_limit and complaint.names("max_tokens"):
            # The new name came with reasoning models, and its limit covers their reasoning.
            return replace(self, renames_limit=True, reasons=True)
        optional = request.keys() - {"model", "messages", "response_format", self.limit_field}
        if named := set(filter(complaint.names, optional)):
            return replace(self, dropped=self.dropped | named)
        if not self.lacks_system and _SYSTEM_WORDS.search(complaint.message):
            return replace(self, lacks_system=True)
        # Many servers refuse a format without saying so.
        suspect = complaint.status in _BAD_REQUEST or _FORMAT_WORDS.search(complaint.message)
        if "response_format" in request and self.format < Format.PROMPT_ONLY and suspect:
            return replace(self, format=Format(self.format + 1))
        return None

    def __or__(self, other: "Dialect") -> "Dialect":
        """All that two calls learnt."""
        return Dialect(
            max(self.format, other.format),
            self.renames_limit or other.renames_limit,
            self.lacks_system or other.lacks_system,
            self.dropped | other.dropped,
            self.reasons or other.reasons,
        )

    def _response_format(self, question: Question) -> dict[str, Any] | None:
        if question.schema is None or self.format is Format.PROMPT_ONLY:
            return None
        if self.format is Format.JSON_MODE:
            return {"type": "json_object"}
        schema = json_schema(question.schema)
        name = re.sub(r"[^A-Za-z0-9_-]", "_", question.schema.__name__)[:64]
        wanted = {"name": name, "schema": schema, "strict": is_strict(schema)}
        return {"type": "json_schema", "json_schema": wanted}
