"""A dialogue as one row of tokens, in which an item takes a single place.

A line that recommends is `SYSTEM REC items REC_END text`. Any other item follows the text of its
line, as `SEP items SEP`. The text has a slot for each title. Since a decoder only looks back, one
pass over the row serves every turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from shelftalk.methods.neural import speaking
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.config import JointConfig
from shelftalk.methods.neural.scripts import Lesson, Line, Script, examples

REC, REC_END, SEP = "rec", "rec_end", "sep"
MARKERS = (*speaking.MARKERS, REC, REC_END, SEP)


@dataclass
class Stream:
    tokens: list[int] = field(default_factory=list)
    targets: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """By place, the rows that the state there should retrieve."""
    next_tokens: dict[int, int] = field(default_factory=dict)
    """By place, the token that the state there should write."""

    def extend(self, other: "Stream") -> None:
        start = len(self.tokens)
        self.tokens += other.tokens
        self.targets |= {start + place: rows for place, rows in other.targets.items()}
        self.next_tokens |= {start + place: one for place, one in other.next_tokens.items()}


class Streams:
    def __init__(self, backbone: Backbone, config: JointConfig) -> None:
        self._backbone, self._marker, self._config = backbone, backbone.marker, config
        self._room = min(config.context, backbone.longest)
        self.first_item = backbone.words + len(backbone.marker)
        """The token of row 0. Those of the other rows follow."""

    def taught(self, script: Script) -> Iterator[Stream]:
        """Each line is taught once. A long dialogue gives several streams, which overlap."""
        lines = self._lines(script)
        while lines and not self._config.endings and not lines[-1].targets:
            lines.pop()
        stream = Stream()
        for turn, line in enumerate(lines):
            if stream.tokens and len(stream.tokens) + len(line.tokens) > self._room:
                yield stream
                stream = Stream(_latest(lines[:turn], self._room // 2))
            stream.extend(line)
        if stream.tokens:
            yield stream

    def context(self, script: Script) -> list[int]:
        """The latest lines, and the opening of the system's next one."""
        return [*_latest(self._lines(script), self._room), self._marker[speaking.SYSTEM]]

    def recommending(self, rows: Sequence[int]) -> list[int]:
        return [self._marker[REC], *self._items(rows), self._marker[REC_END]]

    def _lines(self, script: Script) -> list[Stream]:
        config = self._config
        cases = examples([Lesson(script, {})], repeats=config.repeats, both_sides=config.both_sides)
        targets = {case.turn: case.targets for case in cases}
        return [self._line(line, targets.get(turn, ())) for turn, line in enumerate(script)]

    def _line(self, line: Line, targets: tuple[int, ...]) -> Stream:
        marker, longest = self._marker, self._config.line_tokens
        stream = Stream([marker[speaking.SYSTEM if line.by_system else speaking.USER]])
        recommended = targets if line.by_system else ()
        if recommended:
            stream.next_tokens[0] = marker[REC]
            stream.tokens += self.recommending(recommended)
        if targets:
            stream.targets[1 if recommended else 0] = targets
        template = speaking.as_template(line, self._backbone)
        if line.by_system:
            stream.next_tokens.update(enumerate(template[: longest + 1], len(stream.tokens) - 1))
        # The end marker is written but never read: the next line's opening says as much.
        stream.tokens += template[:-1][:longest]
        if others := [row for row in line.rows if row not in recommended]:
            stream.tokens += [marker[SEP], *self._items(others), marker[SEP]]
        return stream

    def _items(self, rows: Sequence[int]) -> list[int]:
        return [self.first_item + row for row in rows[: self._config.line_tokens]]


def _latest(lines: Sequence[Stream], room: int) -> list[int]:
    """The tokens of the last line, and of as many before it as fit."""
    tokens: list[int] = []
    for line in reversed(lines):
        if tokens and len(tokens) + len(line.tokens) > room:
            break
        tokens = line.tokens + tokens
    return tokens
