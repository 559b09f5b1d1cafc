"""The stored form of an exchange: ASCII JSON with a format number.

It is spelled out here, not derived from the classes, so that renaming a field cannot strand old
conversations. An item is `[id, key]`, and a facet value is `[column, name]`.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any, assert_never

from shelftalk.dialogue import Action, Suggestion, Turn
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Event,
    ItemRef,
    Mark,
    NoPreference,
    Order,
    Prefer,
    Preferences,
    Range,
    Topic,
    Unlike,
    Value,
    Want,
    Withdraw,
)
from shelftalk.server.store.failures import Unavailable

FORMAT = 1
_VERDICTS = ("shown", "seen", "liked", "rejected", "accepted")
_RANGE_FIELDS = ("column", "low", "high", "strict_low", "strict_high", "outside", "relative")

Json = dict[str, Any]
to_json = json.JSONEncoder(separators=(",", ":")).encode


def encode_exchange(said: Turn, answer: Turn) -> str:
    return to_json({"format": FORMAT, "said": _turn_json(said), "answer": _turn_json(answer)})


def decode_exchanges(texts: Iterable[str]) -> Iterator[tuple[Turn, Turn]]:
    """The exchanges of one conversation, oldest first."""
    decoder = _Decoder()
    for text in texts:
        record = json.loads(text)
        if record["format"] != FORMAT:
            raise Unavailable(
                f"A conversation is stored in format {record['format']}, and this version reads "
                f"{FORMAT}. Upgrade shelftalk."
            )
        yield decoder.turn(record["said"]), decoder.turn(record["answer"])


def _turn_json(turn: Turn) -> Json:
    record = {
        "speaker": turn.speaker,
        "text": turn.text,
        "events": [_event_json(event) for event in turn.events],
        "items": _items_json(turn.items),
        "action": turn.action and turn.action.value,
        "asks": turn.asks,
        "missing": turn.missing,
        "suggestions": [
            {"label": one.label, "events": [_event_json(event) for event in one.events]}
            for one in turn.suggestions
        ],
        "state": turn.state and _state_json(turn.state),
    }
    return {name: value for name, value in record.items() if value is not None and value != []}


def _state_json(state: Preferences) -> Json:
    record = {
        "wishes": [_event_json(wish) for wish in state.wishes],
        "corrected": [_event_json(wish) for wish in state.corrected],
        "indifferent": list(state.indifferent),
        **{verdict: _items_json(getattr(state, verdict)) for verdict in _VERDICTS},
    }
    return {name: value for name, value in record.items() if value}


def _items_json(items: Iterable[ItemRef]) -> list[list[str]]:
    return [[item.id, item.key] for item in items]


def _event_json(event: Event) -> Json:
    match event:
        case Want(options):
            return {"kind": "want", "options": [[one.column, one.name] for one in options]}
        case Avoid(value):
            return {"kind": "avoid", "value": [value.column, value.name]}
        case Range():
            return {"kind": "range", **{name: getattr(event, name) for name in _RANGE_FIELDS}}
        case Topic(text):
            return {"kind": "topic", "text": text}
        case AvoidText(text, including, unless):
            record: Json = {"kind": "avoid_text", "text": text, "including": including}
            return record | {"unless": unless} if unless else record
        case Audience(who, age):
            return {"kind": "audience", "who": who, "age": age}
        case Order(column, descending):
            return {"kind": "order", "column": column, "descending": descending}
        case Prefer(wish):
            return {"kind": "prefer", "wish": _event_json(wish)}
        case Withdraw(wish):
            return {"kind": "withdraw", "wish": _event_json(wish)}
        case NoPreference(column):
            return {"kind": "no_preference", "column": column}
        case Mark(item, verdict):
            return {"kind": "mark", "item": [item.id, item.key], "verdict": verdict}
        case Unlike(item):
            return {"kind": "unlike", "item": [item.id, item.key]}
        case _:
            assert_never(event)


def _event(record: Json) -> Any:
    match record["kind"]:
        case "want":
            return Want(tuple(starmap(Value, record["options"])))
        case "avoid":
            return Avoid(Value(*record["value"]))
        case "range":
            return Range(**{name: record[name] for name in _RANGE_FIELDS})
        case "topic":
            return Topic(record["text"])
        case "avoid_text":
            phrases = (tuple(record.get(name, ())) for name in ("including", "unless"))
            return AvoidText(record["text"], next(phrases), next(phrases))
        case "audience":
            return Audience(record["who"], record["age"])
        case "order":
            return Order(record["column"], record["descending"])
        case "prefer":
            return Prefer(_event(record["wish"]))
        case "withdraw":
            return Withdraw(_event(record["wish"]))
        case "no_preference":
            return NoPreference(record["column"])
        case "mark":
            return Mark(ItemRef(*record["item"]), record["verdict"])
        case "unlike":
            return Unlike(ItemRef(*record["item"]))
    raise Unavailable("A conversation holds an event from a newer version. Upgrade shelftalk.")


class _Decoder:
    """A state mostly repeats the one before it, so only what it adds is built."""

    def __init__(self) -> None:
        self._before: dict[str, tuple[list[Any], tuple[Any, ...]]] = {}

    def turn(self, record: Json) -> Turn:
        return Turn(
            record["speaker"],
            record["text"],
            events=tuple(map(_event, record.get("events", ()))),
            items=tuple(starmap(ItemRef, record.get("items", ()))),
            action=Action(record["action"]) if "action" in record else None,
            asks=record.get("asks"),
            missing=record.get("missing"),
            suggestions=tuple(
                Suggestion(one["label"], tuple(map(_event, one["events"])))
                for one in record.get("suggestions", ())
            ),
            state=self._state(record["state"]) if "state" in record else None,
        )

    def _state(self, record: Json) -> Preferences:
        return Preferences(**{name: self._part(name, values) for name, values in record.items()})

    def _part(self, name: str, values: list[Any]) -> tuple[Any, ...]:
        if name == "indifferent":
            return tuple(values)
        earlier, built = self._before.get(name, ([], ()))
        if values[: len(earlier)] != earlier:
            built = ()
        added = values[len(built) :]
        built += tuple(starmap(ItemRef, added) if name in _VERDICTS else map(_event, added))
        self._before[name] = values, built
        return built
