"""shelftalk's own format for recorded dialogues: JSON Lines, a dialogue on each."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, TextIO

from pydantic import BaseModel, ConfigDict, Field

from shelftalk.datasets.lines import json_lines
from shelftalk.datasets.recordings import Recordings, mentions
from shelftalk.dialogue import Opinion, Recording, Turn

_FORMAT = 1


class _Part(BaseModel):
    # A misspelt "items" would otherwise pass as a turn that mentions nothing.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Turn(_Part):
    speaker: Literal["user", "system"]
    text: str = ""
    items: list[str] = Field(default_factory=list)


class _Opinion(_Part):
    seen: bool | None = None
    liked: bool | None = None


class _Dialogue(_Part):
    format: int = _FORMAT
    id: str = Field(min_length=1)
    turns: list[_Turn]
    opinions: dict[str, _Opinion] = Field(default_factory=dict)


def read_dialogues(path: Path, check: Callable[[Recording], None] = lambda _: None) -> Recordings:
    """The dialogues of a file, unmerged. `check` raises ValueError to refuse a line."""

    def parse(record: Any) -> Recording:
        recording = _recording(record)
        check(recording)
        return recording

    return tuple(json_lines(path, parse))


def write_dialogues(recordings: Iterable[Recording], file: TextIO) -> None:
    """Write speakers, text, items and opinions. A turn's events and state are not kept."""
    for recording in recordings:
        turns = [
            {"speaker": turn.speaker, "text": turn.text, "items": [item.id for item in turn.items]}
            for turn in recording.turns
        ]
        opinions = {
            item: {"seen": opinion.seen, "liked": opinion.liked}
            for item, opinion in recording.opinions.items()
        }
        record = {"format": _FORMAT, "id": recording.id, "turns": turns, "opinions": opinions}
        file.write(f"{json.dumps(record)}\n")


def _recording(record: Any) -> Recording:
    if isinstance(record, dict) and record.get("format", _FORMAT) != _FORMAT:
        raise ValueError(f"its format is {record['format']!r}, and this version reads {_FORMAT}")
    dialogue = _Dialogue.model_validate(record)
    turns = (Turn(turn.speaker, turn.text, items=mentions(turn.items)) for turn in dialogue.turns)
    opinions = {item: Opinion(said.seen, said.liked) for item, said in dialogue.opinions.items()}
    return Recording(dialogue.id, tuple(turns), opinions)
