"""From a client's events to the engine's, checked against the catalogue as it is now."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

from pydantic import TypeAdapter

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Dialogue
from shelftalk.language.wording.terms import shortened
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
    Wish,
    Withdraw,
)
from shelftalk.server import event_schemas
from shelftalk.server.errors import Refusal, invalid
from shelftalk.server.following import wish_now

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_MOST_WISHES = 100
"""Each costs a pass over the catalogue in every later turn."""
_MOST_TERMS = 2_000
_TERM_CHARACTERS = 20


def checked_events(
    sent: Iterable[event_schemas.Event], catalog: Catalog, state: Preferences
) -> tuple[Event, ...]:
    """What the conversation already holds may be named even if it has left the catalogue."""
    events: list[Event] = []
    held = len(state.wishes)
    for one in sent:
        if isinstance(one, event_schemas.MoreLike):
            meant = list(
                _more_like(_item(ItemRef(one.item.id, one.item.key), catalog, state), state)
            )
        else:
            meant = [_checked(_EVENT.validate_python(one.model_dump()), catalog, state)]
        events += meant
        state = state.after(meant)
    if len(state.wishes) > max(held, _MOST_WISHES):
        raise invalid(f"A conversation holds at most {_MOST_WISHES} wishes. Withdraw some first.")
    return tuple(events)


def check_room(events: Sequence[Event], earlier: Dialogue) -> None:
    """Every later turn reads all of a conversation's events again, withdrawn wishes too."""
    if events and sum(map(_terms, chain(events, *(turn.events for turn in earlier)))) > _MOST_TERMS:
        raise invalid(
            f"A conversation's events may name {_MOST_TERMS:,} items, values and phrases in all. "
            "Send fewer or shorter ones, or start a new conversation."
        )


def _terms(event: Event) -> int:
    match event:
        case Withdraw(wish) | Prefer(wish):
            return _terms(wish)
        case Want(options):
            return len(options)
        case Topic(text):
            return 1 + len(text) // _TERM_CHARACTERS
        case AvoidText(text, including, unless):
            return sum(1 + len(one) // _TERM_CHARACTERS for one in (text, *including, *unless))
    return 1


def same_events(
    sent: Iterable[event_schemas.Event],
    taken: Iterable[Event],
    catalog: Catalog,
    state: Preferences,
) -> bool:
    """Whether these are the events that were once taken in that state, as far as can be told."""
    try:
        now = tuple(_checked(event, catalog, state) for event in taken)
    except Refusal:
        # They name something that has left the catalogue since.
        return True
    return checked_events(sent, catalog, state) == now


def with_keys(sent: Iterable[event_schemas.Event], turns: Dialogue) -> list[event_schemas.Event]:
    """A bare id means the item that was shown under it, even if another has that number now."""
    keys = {item.id: item.key for turn in turns for item in turn.items}
    events = []
    for event in sent:
        item: event_schemas.ItemRef | None = getattr(event, "item", None)
        if item and not item.key:
            keyed = item.model_copy(update={"key": keys.get(item.id, "")})
            events.append(event.model_copy(update={"item": keyed}))
        else:
            events.append(event)
    return events


def _more_like(item: ItemRef, state: Preferences) -> Iterator[Event]:
    yield from (Withdraw(wish) for wish in state.wishes if isinstance(wish, Topic | Order))
    yield from (Unlike(other) for other in state.liked if other != item)
    yield Mark(item, "liked")


def _checked(event: Event, catalog: Catalog, state: Preferences) -> Event:
    match event:
        case Mark(item) | Unlike(item):
            return replace(event, item=_item(item, catalog, state))
        case Withdraw(wish):
            held = (*state.wishes, *state.corrected)
            known = (one for one in (wish_now(catalog, wish), wish) if one in held)
            return Withdraw(next(known, None) or _wish(wish, catalog))
        case NoPreference(column):
            if column not in catalog.facets and column not in catalog.numbers:
                raise _no_column(column, "column", [*catalog.facets, *catalog.numbers])
            return event
    return _wish(event, catalog)


def _item(item: ItemRef, catalog: Catalog, state: Preferences) -> ItemRef:
    if (row := catalog.row(item)) is not None:
        return catalog.ref(row)
    for met in state.marked:
        if met.id == item.id and item.key in ("", met.key):
            return met
    raise invalid(f"The catalogue has no item {_quoted(item.id)}. Use an id from a reply.")


def _wish(wish: Wish, catalog: Catalog) -> Wish:
    match wish:
        case Want(options):
            return Want(tuple(dict.fromkeys(_value(option, catalog) for option in options)))
        case Avoid(value):
            return Avoid(_value(value, catalog))
        case Range(column) | Order(column) if column not in catalog.numbers:
            raise _no_column(column, "number column", catalog.numbers)
        case Range(low=None, high=None):
            raise invalid("A range needs a bound. Give low, high or both.")
        case Range(low=float() as low, high=float() as high) if low > high:
            raise invalid("A range's low is above its high. Swap them.")
        case Range() | Order() | Audience():
            return wish
        case Prefer(preferred):
            return Prefer(cast(Want | Range, _wish(preferred, catalog)))
    if not wish.text.strip():
        raise invalid(f"The text of a {wish.kind} event is blank. Give a word or a phrase.")
    return wish


def _value(value: Value, catalog: Catalog) -> Value:
    """Spelled as in the catalogue, whatever its case."""
    if (facet := catalog.facets.get(value.column)) is None:
        raise _no_column(value.column, "facet column", catalog.facets)
    if (code := facet.code(value.name)) is None:
        raise invalid(f"No item has {_quoted(value.name)} as its {facet.label}. Choose another.")
    return Value(value.column, facet.values[code])


def _no_column(name: str, kind: str, known: Iterable[str]) -> Refusal:
    names = ", ".join(known) or "none"
    return invalid(f"The catalogue has no {kind} {_quoted(name)}. It has {names}.")


def _quoted(text: str) -> str:
    return repr(shortened(text, 60))
