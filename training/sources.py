"""All the labelled messages. Real people's words are read from `SHELFTALK_DATA`."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from shelftalk.catalog.titles import split_year
from shelftalk.language.reading.labels import Act, Kind, Role
from shelftalk.storage import data_folder
from training.composed import composed
from training.labels import (
    DATA,
    MARK,
    Example,
    Mark,
    example,
    parse,
    parse_mark,
    read_messages,
    schema,
)

HELD_OUT_CATALOGS = ("anime", "bikes", "jewellery", "attractions")
HELD_OUT_STYLE = "formal"
_COMPOSED = {"films": 1100, "books": 700, "cinema-archive": 500, "recipes": 500, "clothes": 400}
_WISHES = {"W": Role.WANT, "A": Role.AVOID, "N": Role.NONE}
_SNIPS_KINDS = {
    **dict.fromkeys(("album", "track", "restaurant_name", "object_name"), Kind.TITLE),
    **dict.fromkeys(("artist", "genre", "cuisine", "served_dish", "facility"), Kind.TERM),
    "year": Kind.NUMBER,
}
_SNIPS_FILLER = (
    "timeRange",
    "party_size_number",
    "party_size_description",
    "music_item",
    "service",
)
_AFTER_A_LIST = "accept compare complain like more question reject repeat seen why withdraw"


def split() -> tuple[list[Example], dict[str, list[Example]]]:
    """The training examples, and those held out: whole catalogues, a style, and real turns."""
    parts = defaultdict(list)
    for at, one in (*enumerate(written()), *enumerate(referenced())):
        if one.schema and one.schema.name in HELD_OUT_CATALOGS:
            parts["catalogues"].append(one)
        elif one.style == HELD_OUT_STYLE:
            parts["style"].append(one)
        else:
            parts["real" if one.style in ("woz", "redial") and at % 500 < 40 else ""].append(one)
    return [*parts.pop(""), *plain()], dict(parts)


def written() -> list[Example]:
    """The model-written messages to the made-up catalogues."""
    faults: list[str] = []
    files = sorted((DATA / "messages").glob("*.txt"))
    examples = [one for path in files for one in read_messages(path, faults)]
    if faults:
        raise ValueError("\n".join(faults))
    return examples


def plain() -> Iterator[Example]:
    """Composed messages, to the catalogues that are trained on."""
    for path in sorted((DATA / "catalogs").glob("*.toml")):
        if path.stem not in HELD_OUT_CATALOGS:
            for line in composed(schema(path.stem), _COMPOSED.get(path.stem, 45)):
                yield parse(line, schema(path.stem), "composed")


def partly_labelled() -> Iterator[Example]:
    """Model-written messages of which only the act, or only some roles, are known."""
    for path in sorted((DATA / "acts").glob("*.txt")):
        situation = "list" if path.stem in _AFTER_A_LIST.split() else ""
        for line in path.read_text("utf-8").splitlines():
            yield Example(
                None, "acts", situation, None, frozenset([Act(path.stem)]), line, (), True
            )
    for line in (DATA / "marked-wishes.txt").read_text("utf-8").splitlines():
        text, marks, pieces = "", [], MARK.split(line)
        for before, said, role in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
            text += before + said
            marks.append(Mark(len(text) - len(said), len(text), None, _WISHES[role], linked=False))
        yield Example(None, "wishes", "", None, frozenset(), text + pieces[-1], tuple(marks), True)


def referenced() -> Iterator[Example]:
    """Real people's turns, model-labelled. A line gives a turn's id, and its marks by position."""
    for source, catalog, turns in (("woz", "diners", woz_turns), ("redial", "films", redial_turns)):
        texts = dict(turns())
        for line in (DATA / "public" / f"{source}.txt").read_text("utf-8").splitlines():
            turn, last, acts, written = (part.strip() for part in line.split("|", 3))
            text, marks = texts[turn], []
            for place, label in MARK.findall(written):
                start, end = map(int, place.split("-"))
                marks.append(parse_mark(text[start:end], start, label, schema(catalog)))
            yield example(schema(catalog), source, last, acts, text, marks)


def woz_turns() -> Iterator[tuple[str, str]]:
    for dialogue in json.loads(_utterances("woz-train.json").read_bytes()):
        for turn in dialogue["dialogue"]:
            yield f"{dialogue['dialogue_idx']}.{turn['turn_idx']}", _tidy(turn["transcript"])


def redial_turns() -> Iterator[tuple[str, str]]:
    """The messages of ReDial's training file, with titles in the place of ids."""
    with (data_folder() / "redial" / "train_data.jsonl").open(encoding="utf-8") as file:
        for dialogue in map(json.loads, file):
            titles = dict(dialogue["movieMentions"])
            for at, message in enumerate(dialogue["messages"]):
                pieces = re.split(r"@(\d+)", html.unescape(message["text"]))
                pieces[1::2] = [split_year(titles.get(one) or "")[0] for one in pieces[1::2]]
                yield f"{dialogue['conversationId']}.{at}", _tidy("".join(pieces))


def slotted() -> Iterator[Example]:
    """Real people's requests, with the slots that their publishers marked."""
    for intent in ("BookRestaurant", "PlayMusic", "SearchCreativeWork"):
        file = _utterances(f"snips-{intent}.json").read_text("utf-8", "replace")
        for request in json.loads(file)[intent]:
            text, marks, whole = "", [], True
            for part in request["data"]:
                if kind := _SNIPS_KINDS.get(slot := part.get("entity")):
                    place = len(text), len(text) + len(part["text"])
                    marks.append(Mark(*place, kind, Role.WANT, linked=False))
                whole &= slot is None or slot in (*_SNIPS_KINDS, *_SNIPS_FILLER, "restaurant_type")
                text += part["text"]
            if marks:
                acts = frozenset([Act.WISH])
                yield Example(None, "snips", "start", None, acts, text, tuple(marks), not whole)
    for turn in json.loads(_utterances("restaurants-8k.json").read_bytes()):
        slots, text = {label["slot"] for label in turn.get("labels", ())}, turn["userInput"]["text"]
        if slots & {"date", "time"} and len(text.split()) > 4:
            # Dates and times limit nothing.
            yield Example(None, "bookings", "", None, frozenset(), text, ())


def _utterances(name: str) -> Path:
    return data_folder() / "utterances" / name


def _tidy(text: str) -> str:
    return " ".join(text.split())
