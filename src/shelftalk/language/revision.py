"""Deciding whether new wishes narrow the earlier ones or take their place.

"Music ones" after "documentaries" narrows; "how about horror?" after "comedies" replaces.
A dislike goes only when the user asks for the very thing.
"""

from collections.abc import Sequence
from enum import Enum, auto

from shelftalk.catalog import Catalog, Measure
from shelftalk.catalog.words import name_key
from shelftalk.language.context import Context
from shelftalk.language.lexicon import is_colour
from shelftalk.preferences import (
    Audience,
    AvoidText,
    Event,
    Order,
    Prefer,
    Preferences,
    Range,
    Topic,
    Want,
    Wish,
    Withdraw,
    columns_of,
)
from shelftalk.retrieval import Index

_SELDOM = 1.6


class Manner(Enum):
    """How a message presents its wishes."""

    NARROWING = auto()
    """As in "funny ones" or "romance too": both where an item can be both, else the new one."""
    REPLACING = auto()
    """As in "horror instead", or any request that stands by itself."""
    CORRECTING = auto()
    """As in "sorry, I meant Tom Cruise": only the last thing said goes."""
    UNMARKED = auto()
    """It is unclear, so an earlier value stays as a preference."""


def revise(
    index: Index, context: Context, new: Sequence[Wish], manner: Manner, kept: Sequence[Wish] = ()
) -> list[Event]:
    """The events that bring new wishes into the state. None of the `kept` ones gives way."""
    state = context.state
    fresh = [wish for wish in new if isinstance(wish, Want) and wish not in state.wishes]
    loose = [old for old in state.of(Want) if old not in (*new, *kept)]
    gone: list[Wish] = [
        old for old in loose if any(_replaces(index, context, w, old, manner) for w in fresh)
    ]
    demoted = [
        Prefer(old)
        for old in loose
        if manner is Manner.UNMARKED and old in gone and _can_have_both(index, old, fresh)
    ]
    replaced = _columns(gone) - _columns([one.wish for one in demoted])
    if manner is not Manner.NARROWING:
        gone += [old for old in state.of(Prefer) if columns_of(old) & _columns(fresh)]
    topics = [wish for wish in new if isinstance(wish, Topic)]
    if index.catalog.lists_products and any(is_colour(topic.text) for topic in topics):
        gone += [old for old in state.of(Topic) if is_colour(old.text) and old not in new]
        topics = [topic for topic in topics if not is_colour(topic.text)]
    if topics and manner in (Manner.REPLACING, Manner.CORRECTING):
        gone += [topic for topic in state.of(Topic) if topic not in new]
    if replaced:
        gone += [limit for limit in state.of(Range) if limit.relative and limit not in new]
    if main_facet(index.catalog) in replaced:
        gone += _left_behind(index, state, new, gone)
    names = [name_key(option.name) for want in fresh for option in want.options]
    gone += [old for old in state.of(AvoidText) if any(name_key(old.text) in n for n in names)]
    events: list[Event] = [*(Withdraw(old) for old in gone if old not in kept), *demoted, *new]
    insists = any(wish in context.latest for wish in new)
    if not gone and (manner is Manner.REPLACING or (insists and manner is Manner.UNMARKED)):
        events[:0] = _after_dead_end(index, context, new, events, kept)
    return events


def _can_have_both(index: Index, old: Want, fresh: Sequence[Want]) -> bool:
    rivals = [want for want in fresh if not want.columns.isdisjoint(old.columns)]
    widened = any(set(want.options) > set(old.options) for want in rivals)
    return not widened and _has_match(index, Preferences((old, *rivals)))


def compete(index: Index, one: Want, other: Want) -> bool:
    """Whether two wishes compete for a column that holds one value, or seldom more."""
    lists = [f for c in one.columns if (f := index.catalog.facets.get(c)) and f.multivalued]
    if one.columns != other.columns or not lists:
        return one.columns == other.columns
    # Two artists are alternatives, unless they made something together. Two actors are not.
    seldom = all(f.people and len(f.row_codes) < _SELDOM * len(index.catalog) for f in lists)
    return seldom and not (index.meeting(one) & index.meeting(other)).any()


def _replaces(index: Index, context: Context, new: Want, old: Want, manner: Manner) -> bool:
    if compete(index, new, old) or set(new.options) > set(old.options):
        return True
    if manner is Manner.NARROWING:
        return False
    if new.columns.isdisjoint(old.columns):
        # "What about Nolan?" puts a director in the place of an actor.
        facets = index.catalog.facets
        people = all(c in facets and facets[c].people for c in new.columns | old.columns)
        apart = people and not (index.meeting(new) & index.meeting(old)).any()
        return apart and manner is not Manner.UNMARKED
    if manner is not Manner.CORRECTING and _is_diet(old):
        return False
    if manner is Manner.CORRECTING:
        return old in context.latest or old.columns.isdisjoint(_columns(context.latest))
    return True


def _is_diet(want: Want) -> bool:
    """A diet is a need, so it outlasts a second diet and a change of subject."""
    return any("diet" in column for column in want.columns)


def main_facet(catalog: Catalog) -> str:
    """The column that says what kind of item it is, such as genre or category; "" if none does."""
    return next((facet.name for facet in catalog.facets.values() if not facet.people), "")


def _columns(wishes: Sequence[Wish]) -> set[str]:
    return {column for wish in wishes if isinstance(wish, Want) for column in wish.columns}


def _left_behind(
    index: Index, state: Preferences, new: Sequence[Wish], gone: list[Wish]
) -> list[Wish]:
    """What belonged to the old subject: its topics, its order, and silk once it is tents."""
    steering: list[Wish] = [*state.of(Topic), *state.of(Order), *state.of(Prefer)]
    left = [wish for wish in steering if wish not in new]
    subject = Preferences(tuple(wish for wish in new if isinstance(wish, Want)))
    is_shop = index.catalog.number(Measure.PRICE) is not None
    if is_shop and not index.catalog.facets[main_facet(index.catalog)].multivalued:
        others = (old for old in state.of(Want) if old not in (*gone, *new) and not _is_diet(old))
        sized = (old for old in state.of(Want) if "size" in old.columns and old not in new)
        left += [old for old in others if not _has_match(index, subject.after([old]))]
        # A glove's size says nothing of a child's helmet.
        left += sized if any(isinstance(wish, Audience) for wish in new) else ()
    return left


def _after_dead_end(
    index: Index, context: Context, new: Sequence[Wish], events: list[Event], spared: Sequence[Wish]
) -> list[Event]:
    """Someone who was told that nothing fits, and asks for something else, has moved on."""
    state = context.state.after(events)
    if not new or _has_match(index, context.state) or _has_match(index, state):
        return []
    kept = (*new, *spared)
    open_to_drop = [w for w in state.wishes if isinstance(w, Want | Range) and w not in kept]
    failed = [wish for wish in open_to_drop if wish in context.latest]
    if all(wish in context.latest for wish in new):
        # Insisting on the wish that failed gives up the older ones.
        failed = failed or open_to_drop
    for lifted in (*([wish] for wish in failed), failed):
        withdrawals: list[Event] = list(map(Withdraw, lifted))
        if _has_match(index, state.after(withdrawals)):
            return withdrawals
    return []


def _has_match(index: Index, state: Preferences) -> bool:
    return bool(index.matching(state).any())
