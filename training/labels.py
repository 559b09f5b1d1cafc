"""Reading made-up catalogues and marked-up messages. `labelling.md` describes the format."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz

from shelftalk.catalog.words import name_key, words
from shelftalk.language.lexicon import table
from shelftalk.language.reading.labels import Act, Kind, Relation, Role

DATA = Path(__file__).parent / "data"
ABSENT, UNLISTED = "*", "?"
SITUATIONS = ("start", "list", "ask", "offer", "answer", "done")
MARK = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")

_ROLES = {"+": "want", "-": "avoid", "or": "allow", "?": "ask", "0": "none"}
_ITEM_ROLES = (Role.LIKE, Role.SEEN, Role.TAKE)


@dataclass(frozen=True)
class Column:
    name: str
    group: str
    """facets, flags, numbers or texts."""
    aliases: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    many: bool = False
    people: bool = False
    unit: str = ""
    range: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    noun: str
    titles: tuple[str, ...]
    columns: dict[str, Column]


@dataclass(frozen=True)
class Mark:
    """Characters `start` up to `end` of a message, and what they mean."""

    start: int
    end: int
    kind: Kind | None
    role: Role
    column: str | None = None
    """None for a need that no column holds."""
    values: tuple[str, ...] = ()
    relation: Relation | None = None
    linked: bool = True
    """False where the column and value are not known."""


@dataclass(frozen=True)
class Example:
    schema: Schema | None
    style: str
    situation: str
    asked: str | None
    acts: frozenset[Act]
    """Empty where they are not known."""
    text: str
    marks: tuple[Mark, ...]
    partial: bool = False
    """Whether other words may deserve marks too."""


@cache
def schema(name: str) -> Schema:
    file = tomllib.loads((DATA / "catalogs" / f"{name}.toml").read_text("utf-8"))
    columns = {
        name: Column(name, group, **{k: tuple(v) if type(v) is list else v for k, v in c.items()})
        for group in ("facets", "flags", "numbers", "texts")
        for name, c in file.get(group, {}).items()
    }
    return Schema(name, file["noun"], tuple(file["titles"]), columns)


def read_messages(path: Path, faults: list[str]) -> list[Example]:
    """The file's good lines. What is wrong with the others is added to `faults`."""
    examples, style, catalog = [], "", schema(path.name.split(".")[0])
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("##"):
            style = line[2:].strip()
        elif line.strip():
            try:
                examples.append(parse(line, catalog, style))
            except ValueError as fault:
                faults.append(f"{path.name}:{number}: {fault}")
    return examples


def parse(line: str, catalog: Schema, style: str) -> Example:
    last, acts, marked = (part.strip() for part in line.split(" | ", 2))
    text, marks = "", []
    pieces = MARK.split(marked)
    for before, said, label in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=False):
        text += before
        marks.append(parse_mark(said, len(text), label, catalog))
        text += said
    text += pieces[-1]
    if re.search(r"[\[\]|]", text):
        raise ValueError("a mark is not of the form [words|ROLE TARGET]")
    return example(catalog, style, last, acts, text, marks)


def example(
    catalog: Schema, style: str, last: str, acts: str, text: str, marks: list[Mark]
) -> Example:
    situation, _, asked = last.partition("?")
    if situation not in SITUATIONS or (asked and asked not in catalog.columns):
        raise ValueError(f"{last!r} is no last turn")
    done = frozenset(map(Act, acts.split()))
    return Example(catalog, style, situation, asked or None, done, text, tuple(marks))


def parse_mark(said: str, start: int, label: str, catalog: Schema) -> Mark:
    place = start, start + len(said)
    if label in (Kind.COUNT, Kind.AGE):
        return Mark(*place, Kind(label), Role.WANT)
    written, _, target = label.partition(" ")
    role = Role(_ROLES.get(written, written))
    if target in ("title", "#"):
        return Mark(*place, Kind.TITLE if target == "title" else Kind.PLACE, role)
    if role in _ITEM_ROLES:
        raise ValueError(f"[{said}|{label}]: only a title or # takes that role")
    if not target:
        return Mark(*place, Kind.TERM, role)
    if target[0] == "@":
        name = None if target[1:] == ABSENT else _column(target[1:], catalog)
        return Mark(*place, Kind.COLUMN, role, name)
    name, _, last = target.rpartition(" ")
    if name and last in tuple(Relation):
        if (column := catalog.columns.get(_column(name, catalog))) and column.group != "numbers":
            raise ValueError(f"[{said}|{label}]: {name} is no number column")
        kind = Kind.TERM if last.isalpha() else Kind.NUMBER
        return Mark(*place, kind, role, name, relation=Relation(last))
    name, _, value = target.partition("=")
    column = catalog.columns.get(name)
    if column is None or column.group not in ("facets", "flags"):
        raise ValueError(
            f"[{said}|{label}]: {name!r} is no facet or flag; a number needs a relation"
        )
    if column.group == "flags":
        return Mark(*place, Kind.TERM, role, name, ("yes",))
    if value in (ABSENT, UNLISTED):
        return Mark(*place, Kind.TERM, role, name, linked=value == ABSENT)
    names = [value] if value in column.values else value.split("&")
    return Mark(*place, Kind.TERM, role, name, tuple(_value(n or said, column) for n in names))


def _column(name: str, catalog: Schema) -> str:
    labels = (entry["label"] for entry in table("attributes")["attribute"])
    if name not in catalog.columns and name not in labels:
        raise ValueError(f"{name!r} is no column and no known label")
    return name


def _value(said: str, column: Column) -> str:
    """The listed value that the words spell, whole, in part or with a slip."""
    key = name_key(said)
    for test in (
        lambda value: name_key(value) == key,
        lambda value: key in map(name_key, words(value)) or name_key(value).endswith(key),
        lambda value: fuzz.ratio(name_key(value), key) >= 80,
    ):
        if found := next(filter(test, column.values), None):
            return found
    raise ValueError(f"{said!r} is not in {column.name}: list it, or write =VALUE or =*")
