"""Walking a JSON text one value at a time, so that its items are never all in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.options import Limits

FILLER = r"(?:[\s\x1a\x1e]++|//[^\n]*+|/\*.*?\*/|```\w*+)*+"
"""What may stand between values: spaces, comments, and the fence of a block of Markdown."""

# Whole numbers stay text, as Python refuses to convert very long ones.
_DECODER = json.JSONDecoder(parse_int=str, strict=False)
_SPACE = re.compile(FILLER, re.DOTALL)


class Cursor:
    def __init__(self, text: str, limits: Limits, first_line: int = 1) -> None:
        self.position = 0
        self.limits = limits
        self._text = text
        self._first_line = first_line
        self._counted = self._newlines = 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        if space := _SPACE.match(self._text, self.position):
            self.position = space.end()
        return self._text[self.position : self.position + 1]

    def line(self) -> int:
        self.peek()
        if self.position < self._counted:
            self._counted = self._newlines = 0
        self._newlines += self._text.count("\n", self._counted, self.position)
        self._counted = self.position
        return self._first_line + self._newlines

    def value(self) -> Any:
        self.peek()
        try:
            value, self.position = _DECODER.raw_decode(self._text, self.position)
        except json.JSONDecodeError as error:
            self.position = error.pos
            raise self.fault(error.msg.removesuffix(" at").lower()) from None
        except RecursionError:
            raise self.limits.too_deep(self.line()) from None
        return value

    def entries(self) -> Iterator[str]:
        """Stop at each value of a list or object, giving its key. The caller reads the value."""
        closing = "}" if self.peek() == "{" else "]"
        self.position += 1
        while self.peek() != closing:
            key = ""
            if closing == "}":
                if self.peek() != '"':
                    raise self.fault("expecting a key in double quotes")
                key = self.value()
                self._expect(":")
            yield key
            if self.peek() != closing:
                self._expect(",")
        self.position += 1

    def fault(self, cause: str) -> UnreadableError:
        end = min(self.position, len(self._text.rstrip()))
        line = self._first_line + self._text.count("\n", 0, end)
        column = end - self._text.rfind("\n", 0, end)
        advice = f"this is not valid JSON ({cause}, at column {column}). Correct it there."
        return UnreadableError(advice, line)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.fault(f"expecting {mark!r}" if self.peek() else "it ends too soon")
        self.position += 1
