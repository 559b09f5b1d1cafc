"""Finding where a JSON document keeps its items."""

from collections import Counter
from typing import NamedTuple

from shelftalk.catalog.formats.faults import UnreadableError
from shelftalk.catalog.formats.header import is_title
from shelftalk.catalog.formats.json_cursor import Cursor

_SURVEYED_KEYS = 50
_USUAL_KEYS = frozenset({"items", "products", "data", "results", "records", "rows", "entries"})


class Collection(NamedTuple):
    """A list of objects, or an object of like objects under their ids."""

    key: str
    position: int
    size: int


class _Outline(NamedTuple):
    collections: list[Collection]
    keys: list[str] | None = None
    """If the value is an object, those of its keys that hold no object."""


def find_items(cursor: Cursor, items_key: str | None) -> tuple[Collection | None, list[str]]:
    """The collection of items, if there is one, and warnings of others that are left out."""
    found = _outline(cursor, "", 0, items_key or "").collections
    choices = ", ".join(repr(collection.key) for collection in found[:10])
    if items_key:
        for collection in found:
            if collection.key == items_key:
                return collection, []
        remedy = f"Set items_key to one of: {choices}." if found else "Remove items_key."
        raise UnreadableError(f"it has no items under {items_key!r}. {remedy}")
    usual = [c for c in found if c.key.rpartition(".")[2].lower() in _USUAL_KEYS]
    likely = usual or [c for c in found if c.size > 1] or found
    if len(likely) > 1:
        raise UnreadableError(f"it holds several lists. Set items_key to one of: {choices}.")
    return next(iter(likely), None), [
        f"The items are those under {likely[0].key!r}; the {other.size:,} under {other.key!r} "
        "are left out. To read those instead, set items_key."
        for other in found
        if other not in likely and other.size > 1
    ]


def _outline(cursor: Cursor, key: str, depth: int, wanted: str) -> _Outline:
    if depth > cursor.limits.depth:
        raise cursor.limits.too_deep(cursor.line())
    opening, start = cursor.peek(), cursor.position
    if opening == "{":
        return _outline_object(cursor, key, depth, wanted)
    if opening != "[":
        cursor.value()
        return _Outline([])
    size = sum(isinstance(cursor.value(), dict) for _ in cursor.entries())
    return _Outline([Collection(key, start, size)] if size else [])


def _outline_object(cursor: Cursor, key: str, depth: int, wanted: str) -> _Outline:
    start, size = cursor.position, 0
    members: dict[str, _Outline] = {}
    keyed = False
    for size, name in enumerate(cursor.entries(), 1):
        cursor.limits.check_shape(size, 0)
        if keyed:
            cursor.value()
            continue
        members[name] = _outline(cursor, f"{key}.{name}" if key else name, depth + 1, wanted)
        keyed = size == _SURVEYED_KEYS and _is_keyed(members)
    inner = [collection for member in members.values() for collection in member.collections]
    plain = [name for name, member in members.items() if member.keys is None]
    if not any(collection.key == wanted for collection in inner) and _is_keyed(members):
        return _Outline([Collection(key, start, size)], plain)
    is_item = any(map(is_title, plain)) and "id" in plain and not wanted
    if is_item and not any(c.key.rpartition(".")[2] in _USUAL_KEYS for c in inner):
        return _Outline([], plain)
    return _Outline(inner, plain)


def _is_keyed(members: dict[str, _Outline]) -> bool:
    """Whether the values are objects of one kind, rather than the parts of a wrapper."""
    objects = [member for member in members.values() if member.keys is not None]
    keys = Counter(key for member in objects for key in member.keys or ())
    if not keys or len(objects) < 0.9 * len(members):
        return False
    if all(map(str.isdigit, keys)) and not any(map(str.isdigit, members)):
        return False  # Columns, each keyed by row, as pandas writes them.
    if len(objects) == 1:
        return any(map(is_title, keys))
    return 2 * max(keys.values()) > len(objects)
