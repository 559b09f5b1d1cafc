"""Replies for when nothing fits: what is missing, and which limit to lift."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from shelftalk.catalog import Mask
from shelftalk.dialogue import Action, Reply, Suggestion
from shelftalk.language.revision import main_facet
from shelftalk.language.wording.terms import counted, item_name, joined, phrase, quoted, shortened
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Order,
    Prefer,
    Range,
    Topic,
    Value,
    Want,
    Wish,
    Withdraw,
    columns_of,
)
from shelftalk.retrieval.rowsets import distinct

_NEAREST = 3
_MOST_WEIGHED = 8
"""Only the newest limits are tried in combination."""


def unknown_name(exchange: Exchange, name: str) -> Reply:
    """A kind of thing that a shop does not sell gets the nearest kinds as offers."""
    name, say, kinds = shortened(name, 60), exchange.speaker.say, exchange.kinds
    offers: tuple[Suggestion, ...] = ()
    is_kind = exchange.catalog.lists_products and name.islower()
    text = say("unknown_kind" if is_kind else "unknown", name=name)
    if is_kind and (facet := kinds.facet):
        nearest = kinds.nearest(name, _NEAREST)
        text += " " + say("nearest_kinds", options=joined(nearest))
        held = [Withdraw(w) for w in exchange.state.of(Want) if facet.name in w.columns]
        offers = tuple(Suggestion(n, (*held, Want((Value(facet.name, n),)))) for n in nearest)
    return replace(exchange.reply(Action.NO_MATCH, text, suggestions=offers), missing=name)


def nothing_left(exchange: Exchange, exhausted: bool) -> Reply:
    """`exhausted` says that items fit, but that the user has met them all."""
    catalog, say = exchange.catalog, exchange.speaker.say
    limits: list[Wish] = [
        wish for wish in exchange.state.wishes if not isinstance(wish, Topic | Order | Prefer)
    ]
    lifts = list(_lifts(exchange, limits))
    if not limits:
        return exchange.reply(Action.NO_MATCH, say("exhausted_all"))
    parts = [say("exhausted" if exhausted else "no_match", wishes=exchange.speaker.wishes(limits))]
    suggestions: list[Suggestion] = []
    for lifted, allowed in lifts[:2]:
        names = quoted(catalog, lifted)
        count = counted(catalog, len(distinct(catalog.works[allowed])))
        events = tuple(map(Withdraw, lifted))
        if suggestions:
            parts.append(say("lift_other", wish=names, count=count))
        else:
            near = [Topic(phrase(catalog, w)) for w in lifted if isinstance(w, Want)]
            steering = near if catalog.lists_products else ()
            best = exchange.finder.best(exchange.state.after([*events, *steering]), allowed, 1)
            parts.append(
                say("lift", wish=names, count=count, example=item_name(catalog, best.rows[0]))
            )
        suggestions.append(Suggestion(f"drop {joined(phrase(catalog, w) for w in lifted)}", events))
    if not lifts:
        parts.append(say("start_over"))
    return exchange.reply(Action.NO_MATCH, " ".join(parts), suggestions=tuple(suggestions))


def _lifts(exchange: Exchange, limits: list[Wish]) -> Iterator[tuple[tuple[Wish, ...], Mask]]:
    """The smallest sets of limits whose lifting gives new items, the least painful first."""
    index = exchange.index
    unmarked = index.unmarked(exchange.state)
    joint = [wish for wish in limits if index.filter.tells_variants_apart(wish)]
    masks = {wish: index.meeting(wish) for wish in limits if wish not in joint}
    liftable = [wish for wish in limits if not _guards_health(wish)]
    ordered = sorted(liftable[-_MOST_WEIGHED:], key=lambda wish: _pain(exchange, wish))
    for sets in (combinations(ordered, 1), combinations(ordered, 2), combinations(ordered, 3)):
        found = False
        for lifted in sets:
            kept = (mask for wish, mask in masks.items() if wish not in lifted)
            together = index.filter.matching(wish for wish in joint if wish not in lifted)
            allowed = np.logical_and.reduce([unmarked, together, *kept])
            if allowed.any():
                found = True
                yield lifted, allowed
        if found:
            return


def _guards_health(wish: Wish) -> bool:
    """A child's age or an allergen is the user's to take back, and never ours to offer."""
    if isinstance(wish, Audience):
        return wish.who == "children"
    return isinstance(wish, AvoidText) and bool(wish.including)


def _pain(exchange: Exchange, wish: Wish) -> tuple[int, int]:
    """People mind most about the kind of thing and what they ruled out, least about a number."""
    if isinstance(wish, Avoid | AvoidText | Audience):
        return 2, 0
    kinds = exchange.catalog.facets.get(main_facet(exchange.catalog))
    if kinds and not kinds.multivalued and kinds.name in columns_of(wish):
        return 3, 0
    holders = int(exchange.index.meeting(wish).sum())
    return (
        (1, -holders)
        if isinstance(wish, Want)
        else (0, not (isinstance(wish, Range) and wish.relative))
    )
