"""Deciding whether new wishes narrow the earlier ones or take their place.

"Music ones" after "documentaries" narrows; "recommend a horror film" after "comedies" replaces.
A dislike goes only when the user asks for the very thing.
"""

from collections.abc import Sequence
from enum import Enum, auto

from shelftalk.catalog import Catalog
from shelftalk.catalog.words import name_key
from shelftalk.language.context import Context
from shelftalk.preferences import (
    AvoidText,
    Event,
    Order,
    Preferences,
    Range,
    Topic,
    Want,
    Wish,
    Withdraw,
)
from shelftalk.retrieval import Index


class Manner(Enum):
    """How a message presents its wishes."""

    ADDING = auto()
    """As in "romance too": both where an item can be both, else either."""
    NARROWING = auto()
    """As in "funny ones": both where an item can be both, else the new one."""
    REPLACING = auto()
    """As in "horror instead", or any request that stands by itself."""
    CORRECTING = auto()
    """As in "sorry, I meant Tom Cruise": only the last thing said goes."""
    UNMARKED = auto()


def revise(
    index: Index, context: Context, new: Sequence[Wish], manner: Manner, spared: Sequence[Want] = ()
) -> list[Event]:
    """The events that bring new wishes into the state. They are added to the `spared` ones."""
    state = context.state
    new = _widened(index, state, new) if manner is Manner.ADDING else new
    fresh = [wish for wish in new if isinstance(wish, Want) and wish not in state.wishes]
    gone: list[Wish] = [
        old
        for old in state.of(Want)
        for how in [Manner.ADDING if old in spared else manner]
        if old not in new and any(_replaces(index, context, want, old, how) for want in fresh)
    ]
    if manner in (Manner.REPLACING, Manner.CORRECTING) and any(isinstance(w, Topic) for w in new):
        gone += [topic for topic in state.of(Topic) if topic not in new]
    if _columns(gone):
        gone += [limit for limit in state.of(Range) if limit.relative and limit not in new]
    if manner is not Manner.ADDING and main_facet(index.catalog) in _columns(gone):
        gone += _left_behind(index, state, new, gone)
    names = [name_key(option.name) for want in fresh for option in want.options]
    gone += [old for old in state.of(AvoidText) if any(name_key(old.text) in n for n in names)]
    events: list[Event] = [*map(Withdraw, gone), *new]
    if manner is Manner.ADDING and all(isinstance(wish, Topic) for wish in new):
        return events
    return [*_after_dead_end(index, context, new, events, spared), *events]


def _widened(index: Index, state: Preferences, new: Sequence[Wish]) -> list[Wish]:
    """ "Blue too", after "red": an item has one colour, so either will do."""
    widened = []
    for wish in new:
        if isinstance(wish, Want):
            rivals = [old for old in state.of(Want) if compete(index, wish, old)]
            options = (*(option for old in rivals for option in old.options), *wish.options)
            wish = Want(tuple(dict.fromkeys(options)))
        widened.append(wish)
    return widened


def compete(index: Index, one: Want, other: Want) -> bool:
    """Whether two wishes compete for a column that holds one value."""
    facets = index.catalog.facets
    same = one.columns == other.columns
    return same and not any(c in facets and facets[c].multivalued for c in one.columns)


def _replaces(index: Index, context: Context, new: Want, old: Want, manner: Manner) -> bool:
    if compete(index, new, old) or set(new.options) > set(old.options):
        return True
    if manner in (Manner.ADDING, Manner.NARROWING):
        return False
    apart = not (index.meeting(new) & index.meeting(old)).any()
    if new.columns.isdisjoint(old.columns):
        # "What about Nolan?" puts a director in the place of an actor.
        facets = index.catalog.facets
        people = all(c in facets and facets[c].people for c in new.columns | old.columns)
        return people and apart and manner is not Manner.UNMARKED
    if manner is not Manner.CORRECTING and _is_diet(old):
        return False
    if manner is Manner.CORRECTING:
        return old in context.latest or old.columns.isdisjoint(_columns(context.latest))
    return manner is Manner.REPLACING or not _has_match(index, context.state.after([new]))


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
    steering: list[Wish] = [*state.of(Topic), *state.of(Order)]
    left = [wish for wish in steering if wish not in new]
    subject = Preferences(tuple(wish for wish in new if isinstance(wish, Want)))
    if not index.catalog.facets[main_facet(index.catalog)].multivalued:
        others = (old for old in state.of(Want) if old not in (*gone, *new) and not _is_diet(old))
        left += [old for old in others if not _has_match(index, subject.after([old]))]
    return left


def _after_dead_end(
    index: Index, context: Context, new: Sequence[Wish], events: list[Event], spared: Sequence[Want]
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
