"""The structured preference state, and the events that change it.

Understood text, buttons and rating files all become events, and `Preferences.after` is the only
way that a state changes. Values and items are held by name, so a state outlives an edit of its
catalogue.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, assert_never

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ItemRef:
    """An item by its id, and by a key made from its content in case the id moves."""

    id: str
    key: str = ""


@dataclass(frozen=True, slots=True)
class Value:
    """One value of a facet column, spelled as in the catalogue."""

    column: str
    name: str


@dataclass(frozen=True, slots=True)
class Want:
    """Items must have at least one of these values."""

    options: tuple[Value, ...]
    kind: Literal["want"] = "want"

    @property
    def columns(self) -> frozenset[str]:
        return frozenset(option.column for option in self.options)


@dataclass(frozen=True, slots=True)
class Avoid:
    """Items must not have this value."""

    value: Value
    kind: Literal["avoid"] = "avoid"


@dataclass(frozen=True, slots=True)
class Range:
    """A number must lie within these bounds or, if `outside`, beyond them.

    An item whose number is missing meets neither form. A `strict` bound is itself left out.
    """

    column: str
    low: float | None = None
    high: float | None = None
    strict_low: bool = False
    strict_high: bool = False
    outside: bool = False
    relative: bool = False
    """Worked out from "cheaper" or "around", so any later limit overrides it."""
    kind: Literal["range"] = "range"


@dataclass(frozen=True, slots=True)
class Topic:
    """Free text that steers the ranking and excludes nothing."""

    text: str
    kind: Literal["topic"] = "topic"


@dataclass(frozen=True, slots=True)
class AvoidText:
    """Items whose row has this phrase, other than to deny it, are excluded."""

    text: str
    including: tuple[str, ...] = ()
    """Further phrases that it covers, as "nuts" covers almonds."""
    unless: tuple[str, ...] = ()
    """Phrases by which a row declares that it has none, as "vegan" does of dairy."""
    kind: Literal["avoid_text"] = "avoid_text"


@dataclass(frozen=True, slots=True)
class Audience:
    """Items that their row keeps from these people are excluded. Those meant for them lead."""

    who: Literal["men", "women", "children"]
    age: float | None = None
    kind: Literal["audience"] = "audience"


@dataclass(frozen=True, slots=True)
class Order:
    """Rank by a number, as for "the cheapest"."""

    column: str
    descending: bool
    kind: Literal["order"] = "order"


@dataclass(frozen=True, slots=True)
class Prefer:
    """Items that meet this come first, and none is excluded."""

    wish: Want | Range
    kind: Literal["prefer"] = "prefer"


Wish = Want | Avoid | Range | Topic | AvoidText | Audience | Order | Prefer


@dataclass(frozen=True, slots=True)
class Withdraw:
    """The user takes a wish back."""

    wish: Wish
    kind: Literal["withdraw"] = "withdraw"


@dataclass(frozen=True, slots=True)
class NoPreference:
    """The user does not mind about a column, so it is not asked about."""

    column: str
    kind: Literal["no_preference"] = "no_preference"


Verdict = Literal["shown", "seen", "liked", "rejected", "accepted"]


@dataclass(frozen=True, slots=True)
class Mark:
    """What became of an item. No marked item is recommended again."""

    item: ItemRef
    verdict: Verdict
    kind: Literal["mark"] = "mark"


@dataclass(frozen=True, slots=True)
class Unlike:
    """An item stops steering the ranking. It still counts as seen."""

    item: ItemRef
    kind: Literal["unlike"] = "unlike"


Event = Wish | Withdraw | NoPreference | Mark | Unlike


@dataclass(frozen=True, slots=True)
class Preferences:
    """Everything known about what one user wants. Each tuple is oldest first."""

    wishes: tuple[Wish, ...] = ()
    corrected: tuple[Wish, ...] = ()
    """Wishes that were withdrawn or overridden."""
    indifferent: tuple[str, ...] = ()
    shown: tuple[ItemRef, ...] = ()
    seen: tuple[ItemRef, ...] = ()
    liked: tuple[ItemRef, ...] = ()
    rejected: tuple[ItemRef, ...] = ()
    accepted: tuple[ItemRef, ...] = ()

    def of(self, kind: type[T]) -> tuple[T, ...]:
        """The wishes of one kind."""
        return tuple(wish for wish in self.wishes if isinstance(wish, kind))

    @property
    def marked(self) -> tuple[ItemRef, ...]:
        return (*self.shown, *self.seen, *self.liked, *self.rejected, *self.accepted)

    @property
    def settled(self) -> frozenset[str]:
        """The columns that there is no need to ask about."""
        wanted = (column for want in self.of(Want) for column in want.columns)
        bounded = (limit.column for limit in self.of(Range) if not limit.outside)
        ordered = (order.column for order in self.of(Order))
        return frozenset((*wanted, *bounded, *ordered, *self.indifferent))

    def after(self, events: Iterable[Event]) -> "Preferences":
        state = self
        for event in events:
            state = state._after(event)
        return state

    def _after(self, event: Event) -> "Preferences":
        match event:
            case Withdraw(wish):
                return self._without([wish])
            case NoPreference(column):
                return replace(self, indifferent=_append(self.indifferent, column))
            case Mark(item, verdict):
                return self._marked(item, verdict)
            case Unlike(item):
                liked = _remove(self.liked, item)
                return replace(self, liked=liked, seen=_append(self.seen, item))
            case (
                Want() | Avoid() | Range() | Topic() | AvoidText() | Audience() | Order() | Prefer()
            ):
                return self._wishing(event)
            case _:
                assert_never(event)

    def _marked(self, item: ItemRef, verdict: Verdict) -> "Preferences":
        def others(items: tuple[ItemRef, ...]) -> tuple[ItemRef, ...]:
            # Ids compare much faster than references, which counts with thousands of ratings.
            return tuple([other for other in items if other.id != item.id or other != item])

        changes: dict[str, Any] = {verdict: (*others(getattr(self, verdict)), item)}
        if verdict == "liked":
            changes["rejected"] = others(self.rejected)
        if verdict == "rejected":
            changes["liked"] = others(self.liked)
            changes["accepted"] = others(self.accepted)
        return replace(self, **changes)

    def _wishing(self, wish: Wish) -> "Preferences":
        """Add a wish. Where it contradicts an earlier one, the newer wins."""
        clashing = [old for old in self.wishes if old != wish and _overrides(wish, old)]
        remains = [rest for old in clashing if (rest := _remainder(old, wish))]
        state = self._without(clashing)
        wishes = tuple(dict.fromkeys((*state.wishes, *remains)))
        return replace(
            state, wishes=_append(wishes, wish), corrected=_remove(state.corrected, wish)
        )

    def _without(self, wishes: list[Wish]) -> "Preferences":
        gone = [wish for wish in self.wishes if wish in wishes]
        kept = tuple(wish for wish in self.wishes if wish not in gone)
        return replace(self, wishes=kept, corrected=tuple(dict.fromkeys((*self.corrected, *gone))))


def plain(wish: Wish) -> Wish:
    """The limit that a preference stands for; any other wish as it is."""
    return wish.wish if isinstance(wish, Prefer) else wish


def values_of(wish: Wish) -> tuple[Value, ...]:
    match plain(wish):
        case Want(options):
            return options
        case Avoid(value):
            return (value,)
    return ()


def columns_of(wish: Wish) -> frozenset[str]:
    match plain(wish):
        case Want() as want:
            return want.columns
        case Avoid(Value(column)) | Range(column) | Order(column):
            return frozenset([column])
    return frozenset()


def _overrides(new: Wish, old: Wish) -> bool:
    match new, old:
        case _, Prefer(wish):
            return plain(new) == wish or _overrides(plain(new), wish)
        case (Want(options), Avoid(value)) | (Avoid(value), Want(options)):
            return value in options
        case (Topic(one) | AvoidText(one), Topic(other) | AvoidText(other)):
            return one.casefold() == other.casefold()
        case Audience(one), Audience(other):
            return (one == "children") == (other == "children")
        case Order(), Order():
            return True
        case Range() as limit, Range() as earlier if limit.column == earlier.column:
            return _range_overrides(limit, earlier)
    return False


def _range_overrides(new: Range, old: Range) -> bool:
    if new.outside or old.outside:
        gap, span = (new, old) if new.outside else (old, new)
        (gap_low, gap_high), (low, high) = _bounds(gap), _bounds(span)
        return not span.outside and gap_low <= low and high <= gap_high
    (low, high), (old_low, old_high) = _bounds(new), _bounds(old)
    touching = (low == old_high and (new.strict_low or old.strict_high)) or (
        high == old_low and (new.strict_high or old.strict_low)
    )
    disjoint = low > old_high or high < old_low or touching
    if new.relative:
        # A critique narrows a stated limit and replaces only other critiques.
        return old.relative or disjoint
    same_side = (new.low is not None and old.low is not None) or (
        new.high is not None and old.high is not None
    )
    return old.relative or disjoint or same_side


def _bounds(limit: Range) -> tuple[float, float]:
    low = float("-inf") if limit.low is None else limit.low
    return low, float("inf") if limit.high is None else limit.high


def _remainder(old: Wish, new: Wish) -> Wish | None:
    """The part of an overridden wish that still holds."""
    match old, new:
        case Want(options), Avoid(value) if len(options) > 1:
            return Want(tuple(option for option in options if option != value))
        case Range(low=float() | int() as low, high=float() | int() as high), Range() as limit:
            if old.outside or limit.outside or old.relative:
                return None
            if limit.low is None and limit.high is not None and limit.high > low:
                return replace(old, high=None, strict_high=False)
            if limit.high is None and limit.low is not None and limit.low < high:
                # "The 90s", then "after 1995": still the 90s. A looser bound reopens the range.
                return replace(old, low=None, strict_low=False) if limit.low > low else None
    return None


def _append(values: tuple[T, ...], value: T) -> tuple[T, ...]:
    return (*_remove(values, value), value)


def _remove(values: tuple[T, ...], value: T) -> tuple[T, ...]:
    return tuple(other for other in values if other != value)
