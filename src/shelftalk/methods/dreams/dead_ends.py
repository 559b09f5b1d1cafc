"""Replies for when nothing fits: what is missing, and which limit to lift."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from shelftalk.catalog import Mask, Measure
from shelftalk.dialogue import Action, Reply, Suggestion
from shelftalk.language.revision import main_facet
from shelftalk.language.wording.terms import counted, item_name, joined, phrase, quoted, shortened
from shelftalk.methods.dreams.answers import commonest
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.preferences import (
    Avoid,
    AvoidText,
    Order,
    Prefer,
    Range,
    Topic,
    Want,
    Wish,
    Withdraw,
    columns_of,
)
from shelftalk.retrieval.rowsets import distinct

_MOST_WEIGHED = 8
"""Only the newest limits are tried in combination."""


def unknown_name(exchange: Exchange, name: str) -> Reply:
    catalog, name = exchange.catalog, shortened(name, 60)
    kinds = next(iter(catalog.facets.values()), None)
    if kinds and catalog.number(Measure.PRICE) and name.islower():
        options = joined(commonest(kinds, np.ones(len(catalog), bool), 5))
        text = exchange.speaker.say("unknown_kind", name=name, options=options)
    else:
        text = exchange.speaker.say("unknown", name=name)
    return exchange.reply(Action.NO_MATCH, text)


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
            best = exchange.finder.best(exchange.state.after(events), allowed, 1)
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
    ordered = sorted(limits[-_MOST_WEIGHED:], key=lambda wish: _pain(exchange, wish))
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


def _pain(exchange: Exchange, wish: Wish) -> tuple[int, int]:
    """People mind most about the kind of thing and what they ruled out, least about a number."""
    if isinstance(wish, Avoid | AvoidText):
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
