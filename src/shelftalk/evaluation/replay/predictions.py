"""Files of rankings, a line per instance, whether a run wrote them or another program did."""

import codecs
import json
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.replay.instances import Instance

PREDICTIONS_FILE = "predictions.jsonl"
"""Of a method's first seed."""

_EXAMPLE = '{"dialogue": "20001", "turn": 3, "ranking": ["111776"]}'
_MOST_REPORTED = 5

Turns = Mapping[str, Sequence[int]]
"""By dialogue id, the turns that are instances."""


class _Fault(Exception):
    """What is wrong with one line."""


def seed_file(seed: int) -> str:
    return f"predictions.seed-{seed}.jsonl"


def prediction(instance: Instance, ranking: Sequence[str]) -> dict[str, object]:
    return {"dialogue": instance.recording.id, "turn": instance.turn, "ranking": list(ranking)}


def read_predictions(
    path: Path, turns: Turns, known: Container[str], required: Sequence[Instance]
) -> dict[str, list[str]]:
    """The rankings by instance key. The error gives the first few faults with their lines."""
    rankings: dict[str, list[str]] = {}
    first_lines: dict[str, int] = {}
    faults = []
    number = 0
    for number, line in _lines(path):
        try:
            dialogue, turn, ranking = _parse(line)
            key = _instance_key(dialogue, turn, turns)
            if first_lines.setdefault(key, number) != number:
                raise _Fault(f"it repeats the dialogue and turn of line {first_lines[key]}")
            rankings[key] = _checked(ranking, known)
        except _Fault as fault:
            faults.append(f"line {number}: {fault}")
    if faults:
        raise ShelftalkError(
            f"{path}, {_some(faults)}. Each line must be like {_EXAMPLE}, in the data set's ids, "
            "with merged turns counted from 0."
        )
    if missing := [one for one in required if one.key not in rankings]:
        raise ShelftalkError(_incomplete(path, number, missing))
    return rankings


def _incomplete(path: Path, last_line: int, missing: Sequence[Instance]) -> str:
    names = [f"dialogue {one.recording.id} turn {one.turn}" for one in missing]
    only_repeats = not any(one.targets(keep_repeats=False) for one in missing)
    remedy = "leave out --keep-repeats" if only_repeats else "give the --limit that it was made for"
    return (
        f"{path} ends at line {last_line} with {len(missing):,} of the run's instances missing: "
        f"{_some(names)}. Add a line for each (its ranking may be empty), or {remedy}."
    )


def _some(parts: Sequence[str]) -> str:
    more = len(parts) - _MOST_REPORTED
    return "; ".join(parts[:_MOST_REPORTED]) + (f"; and {more:,} more" if more > 0 else "")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ShelftalkError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        if line.strip():
            yield number, line


def _parse(line: bytes) -> tuple[str, int, list[str]]:
    try:
        row = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise _Fault("it is not valid JSON in UTF-8") from None
    if not isinstance(row, dict):
        raise _Fault("it is not a JSON object")
    for name in ("dialogue", "turn", "ranking"):
        if name not in row:
            raise _Fault(f'"{name}" is missing')
    if not isinstance(row["ranking"], list):
        raise _Fault('"ranking" is not a list')
    return _id(row["dialogue"]), _turn(row["turn"]), [_id(item) for item in row["ranking"]]


def _id(value: object) -> str:
    if isinstance(value, str):
        return value
    if (whole := _whole(value)) is None:
        raise _Fault(f"{_quoted(value)} is not an id")
    return str(whole)


def _turn(value: object) -> int:
    if (whole := _whole(value)) is None:
        raise _Fault(f'"turn" is {_quoted(value)}, not a whole number')
    return whole


def _whole(value: object) -> int | None:
    """Data frames write whole numbers as 3.0."""
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    return None


def _instance_key(dialogue: str, turn: int, turns: Turns) -> str:
    if dialogue not in turns:
        raise _Fault(f"this split has no dialogue {_quoted(dialogue)}")
    if turn not in turns[dialogue]:
        others = ", ".join(map(str, turns[dialogue])) or "none"
        raise _Fault(f"turn {turn} of dialogue {dialogue} is not an instance (it has {others})")
    return f"{dialogue}:{turn}"


def _checked(ranking: list[str], known: Container[str]) -> list[str]:
    if fault := ranking_fault(ranking, known):
        raise _Fault(fault)
    return ranking


def ranking_fault(ranking: Sequence[object], known: Container[str]) -> str | None:
    seen = set()
    for item in ranking:
        if not isinstance(item, str) or item not in known:
            return f"unknown id {_quoted(item)}, which is not in the catalogue"
        if item in seen:
            return f"the id {_quoted(item)} is ranked twice"
        seen.add(item)
    return None


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)[:60]
