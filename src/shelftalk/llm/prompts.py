"""Prompts that are kept as files beside their method."""

import json
import re
from functools import cache
from importlib.resources import files

from pydantic_core import to_jsonable_python

from shelftalk.llm.protocol import Message

_HEADING = re.compile(r"^# (system|user|assistant)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(r"\{\{\s*(\w+)\s*\}\}")
# Local servers read <|im_start|>, </s> or [INST] as the edge of a message, wherever it stands.
_MARKER = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?[A-Z_]{4,}\])")


class Prompts:
    """The files <package>/prompts/<name>.md.

    A line "# system", "# user" or "# assistant" starts a message. {{field}} is replaced by the
    field's value as JSON, so text from users and catalogues stays quoted data.
    """

    def __init__(self, package: str) -> None:
        self._package = package

    def render(self, name: str, /, **fields: object) -> list[Message]:
        return [
            {"role": role, "content": _FIELD.sub(lambda found: _data(fields[found[1]]), template)}
            for role, template in _templates(self._package, name)
        ]


@cache
def _templates(package: str, name: str) -> list[tuple[str, str]]:
    text = (files(package) / "prompts" / f"{name}.md").read_text("utf-8")
    before, *parts = _HEADING.split(text)
    if before.strip() or not parts:
        raise ValueError(f"The prompt {name} must start with the line '# system' or '# user'.")
    roles, bodies = parts[::2], parts[1::2]
    return [(role.lower(), body.strip()) for role, body in zip(roles, bodies, strict=True)]


def _data(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=_plain)
    return _MARKER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _plain(value: object) -> object:
    # A set's order changes between processes, and the cache would then miss.
    return sorted(value) if isinstance(value, set | frozenset) else to_jsonable_python(value)
