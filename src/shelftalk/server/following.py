"""A stored conversation, brought up to date with the catalogue, and what its user must be told."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from shelftalk.catalog import Catalog, Measure
from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.item_keys import same_price, same_title
from shelftalk.dialogue import Action, Dialogue, Item, Reply, Turn
from shelftalk.language.lexicon import table
from shelftalk.language.wording.terms import figure, joined, phrase
from shelftalk.preferences import (
    Avoid,
    Event,
    ItemRef,
    Mark,
    Order,
    Prefer,
    Preferences,
    Range,
    Unlike,
    Value,
    Want,
    Wish,
    Withdraw,
    columns_of,
    plain,
)

_NAMED_MEASURES = (Measure.PRICE, Measure.YEAR, Measure.RATING, Measure.MINUTES)


class Following:
    """It works on the turns and the reply alone, so it holds for every method."""

    def __init__(self, stored: Dialogue, catalog: Catalog) -> None:
        self._stored, self._catalog = stored, catalog
        # The states of a conversation mostly repeat each other.
        self._item = cache(partial(_item_now, catalog))
        self._wish = cache(partial(wish_now, catalog))
        last = max((at for at, turn in enumerate(stored) if turn.state), default=None)
        self._before = (last is not None and stored[last].state) or Preferences()
        self.state = self._state(self._before, self._items(self._before.shown))
        self.turns = tuple(
            replace(self._turn(turn), state=self.state) if at == last else self._turn(turn)
            for at, turn in enumerate(stored)
        )

    def told(self, reply: Reply) -> Reply:
        """The reply, with what has changed under the user since they last heard of it."""
        gone, closing = self._gone_from_list(), reply.action is Action.CLOSE
        vanished = _say("vanished")
        if closing and any(self._stands_in(item, gone) for item in reply.items):
            reply = Reply(vanished, Action.OTHER, state=self.state)
        before, after = list(self._changed_wishes()), list[str]()
        chosen = set(reply.state.accepted) - set(self.state.accepted)
        if vanished not in reply.text and any(self._catalog.row(one) is None for one in chosen):
            before.append(vanished)
        if reply.action is not Action.RECOMMEND:
            after += filter(None, map(self._new_price, reply.items))
        # "The cheapest" may have meant an item that has left.
        if closing and reply.items and gone:
            after.append(_say("vanished_from_list", places=joined(map(str, gone))))
        lines = (" ".join(before), reply.text, " ".join(after))
        return replace(reply, text="\n".join(filter(None, lines)))

    def _turn(self, turn: Turn) -> Turn:
        offers = ((one, tuple(map(self._event, one.events))) for one in turn.suggestions)
        return replace(
            turn,
            items=tuple(map(self._item, turn.items)),
            events=tuple(map(self._event, turn.events)),
            suggestions=tuple(replace(one, events=events) for one, events in offers),
            # What was shown is read only from the last state, and is most of each.
            state=turn.state and self._state(turn.state, turn.state.shown),
        )

    def _state(self, state: Preferences, shown: tuple[ItemRef, ...]) -> Preferences:
        wishes = [self._wish(wish) for wish in state.wishes]
        lapsed = (old for old, new in zip(state.wishes, wishes, strict=True) if new is None)
        return replace(
            state,
            wishes=tuple(dict.fromkeys(filter(None, wishes))),
            corrected=(*state.corrected, *lapsed),
            shown=shown,
            seen=self._items(state.seen),
            liked=self._items(state.liked),
            rejected=self._items(state.rejected),
            accepted=self._items(state.accepted),
        )

    def _items(self, items: tuple[ItemRef, ...]) -> tuple[ItemRef, ...]:
        return tuple(dict.fromkeys(map(self._item, items)))

    def _event(self, event: Event) -> Event:
        if isinstance(event, Mark | Unlike):
            return replace(event, item=self._item(event.item))
        if isinstance(event, Withdraw):
            return Withdraw(self._wish(event.wish) or event.wish)
        return (self._wish(event) or event) if isinstance(event, Wish) else event

    def _changed_wishes(self) -> Iterator[str]:
        catalog = self._catalog
        for old in self._before.wishes:
            if (new := self._wish(old)) is None:
                columns = joined(sorted(columns_of(old)))
                yield _say("wish_lapsed", wish=_lapsed_phrase(catalog, old), columns=columns)
            elif new != old:
                columns = joined(sorted(columns_of(new)))
                yield _say("wish_moved", wish=phrase(catalog, new), columns=columns)

    def _gone_from_list(self) -> dict[int, ItemRef]:
        """The items of the last list that have left the catalogue, by their place in it."""
        lists = (turn.items for turn in reversed(self._stored) if turn.action is Action.RECOMMEND)
        places = enumerate(next(lists, ()), 1)
        return {place: item for place, item in places if self._catalog.row(item) is None}

    def _stands_in(self, item: Item, gone: dict[int, ItemRef]) -> bool:
        """Whether it was never spoken of, and only has the name of one that was."""
        namesake = any(same_title(other.key, item.key) for other in gone.values())
        return namesake and not any(item.ref in turn.items for turn in self.turns)

    def _new_price(self, item: Item) -> str:
        price = self._catalog.number(Measure.PRICE)
        if price is None or not isinstance(value := item.fields.get(price.name), int | float):
            return ""
        met = (one for turn in self._stored for one in turn.items if self._item(one) == item.ref)
        if all(same_price(one.key, item.key) for one in met):
            return ""
        row = self._catalog.row(item.ref)
        span = None if row is None else self._catalog.offer(row).spans[price.name]
        lead = "from " if span and span[1] > value else ""
        return _say("repriced", name=item.title, price=lead + figure(price, value))


def wish_now(catalog: Catalog, wish: Wish) -> Wish | None:
    """The wish on the column that has taken its column's place. None if there is no such."""
    match wish:
        case Prefer(preferred):
            limit = wish_now(catalog, preferred)
            return Prefer(limit) if isinstance(limit, Want | Range) else None
        case Want(options):
            kept = (_value_now(catalog, option) for option in options)
            options = tuple(dict.fromkeys(filter(None, kept)))
            return Want(options) if options else None
        case Avoid(value):
            now = _value_now(catalog, value)
            return Avoid(now) if now else None
        case Range(column) | Order(column) if column not in catalog.numbers:
            header = read_header(column)
            heirs = (catalog.number(one) for one in _NAMED_MEASURES if header.suggests(Kind(one)))
            heir = next(filter(None, heirs), None)
            return replace(wish, column=heir.name) if heir else None
    return wish


def _value_now(catalog: Catalog, value: Value) -> Value | None:
    if value.column in catalog.facets:
        return value
    # Any column can hold a yes or a number, so those show nothing.
    named = (facet for facet in catalog.facets.values() if not facet.flag)
    heirs = [facet.name for facet in named if facet.code(value.name) is not None]
    return Value(heirs[0], value.name) if len(heirs) == 1 and not value.name.isdigit() else None


def _item_now(catalog: Catalog, item: ItemRef) -> ItemRef:
    row = catalog.row(item)
    return item if row is None else catalog.ref(row)


def _lapsed_phrase(catalog: Catalog, wish: Wish) -> str:
    if not isinstance(limit := plain(wish), Range):
        return phrase(catalog, wish)
    bounds = (("from", limit.low), ("up to", limit.high))
    said = (f"{word} {bound:,.10g}" for word, bound in bounds if bound is not None)
    return "ideally " * isinstance(wish, Prefer) + "not " * limit.outside + " ".join(said)


def _say(key: str, **fields: object) -> str:
    sentence: str = table("replies")[key][0]
    return sentence.format(**fields)
