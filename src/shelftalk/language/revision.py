"""Deciding whether new wishes narrow the earlier ones or take their place.

"Music ones" after "documentaries" narrows; "recommend a horror film" after "comedies" replaces.
Dislikes are never dropped here.
"""

from collections.abc import Sequence
from enum import Enum, auto

from shelftalk.dialogue import Action
from shelftalk.language.context import Context
from shelftalk.preferences import Event, Order, Preferences, Range, Topic, Want, Wish, Withdraw
from shelftalk.retrieval import Index


class Manner(Enum):
    """How a message presents its wishes."""

    ADDING = auto()
    """ "With some romance too"."""
    REPLACING = auto()
    """ "Horror instead", or a request that stands by itself."""
    CORRECTING = auto()
    """ "Sorry, I meant Tom Cruise"."""
    UNMARKED = auto()


def revise(index: Index, context: Context, new: Sequence[Wish], manner: Manner) -> list[Event]:
    """The events that bring new wishes into the state."""
    state = context.state
    wants = [wish for wish in new if isinstance(wish, Want)]
    fresh = [want for want in wants if want not in state.wishes]
    gone: list[Wish] = []
    merged: list[Wish] = []
    for old in state.of(Want):
        rivals = [
            want
            for want in fresh
            if want.columns & old.columns or _same_person_slot(index, want, old, manner)
        ]
        if old in wants or not rivals:
            continue
        if manner is Manner.ADDING and not _can_combine(index, old, rivals[0]):
            gone += [old, rivals[0]]
            merged.append(Want(tuple(dict.fromkeys((*old.options, *rivals[0].options)))))
        elif _gives_way(index, context, old, rivals, manner):
            gone.append(old)
    changes_subject = any(isinstance(old, Want) and _is_main(index, old) for old in gone)
    has_topic = any(isinstance(wish, Topic) for wish in new)
    if manner is not Manner.ADDING and (
        changes_subject or (has_topic and manner is not Manner.UNMARKED)
    ):
        gone += [old for old in state.of(Topic) if old not in new]
    if changes_subject and manner is not Manner.ADDING:
        gone += [*state.of(Order), *(old for old in state.of(Range) if old.relative)]
    events: list[Event] = [
        *map(Withdraw, gone),
        *(w for w in new if w not in gone or w in state.wishes),
        *merged,
    ]
    return [*_after_dead_end(index, context, new, events), *events]


def _is_main(index: Index, want: Want) -> bool:
    """Whether a wish says what kind of item it is: a genre or a category."""
    facets = (facet for facet in index.catalog.facets.values() if not facet.people)
    return next((facet.name for facet in facets), None) in want.columns


def _same_person_slot(index: Index, new: Want, old: Want, manner: Manner) -> bool:
    """ "What about Nolan?" puts a director in the place of an actor."""
    facets = index.catalog.facets
    people = all(c in facets and facets[c].people for c in new.columns | old.columns)
    if not people or manner not in (Manner.REPLACING, Manner.CORRECTING):
        return False
    return not (index.meeting(new) & index.meeting(old)).any()


def _can_combine(index: Index, old: Want, new: Want) -> bool:
    facets = index.catalog.facets
    return (
        any(c in facets and facets[c].multivalued for c in old.columns | new.columns)
        or old.columns != new.columns
    )


def _gives_way(
    index: Index, context: Context, old: Want, rivals: list[Want], manner: Manner
) -> bool:
    if set(rivals[0].options) < set(old.options) or set(old.options) < set(rivals[0].options):
        return manner is not Manner.ADDING or len(rivals[0].options) > len(old.options)
    if manner is Manner.ADDING:
        return False
    if manner is Manner.CORRECTING:
        return old in context.latest or not any(
            isinstance(wish, Want) and wish.columns & old.columns for wish in context.latest
        )
    if manner is Manner.REPLACING:
        return True
    return not index.matching(context.state.after(rivals)).any()


def _after_dead_end(
    index: Index, context: Context, new: Sequence[Wish], events: list[Event]
) -> list[Event]:
    """Someone who was told that nothing fits, and asks for something else, has moved on."""
    if context.action is not Action.NO_MATCH or index.matching(context.state).any():
        return []
    state = context.state.after(events)
    failed = [w for w in context.latest if w not in new and isinstance(w, Want | Range)]
    offered = [
        e.wish for e in (context.offer.events if context.offer else ()) if isinstance(e, Withdraw)
    ]
    singles = [
        [wish] for wish in (*failed, *offered) if wish not in new and isinstance(wish, Want | Range)
    ]
    if not new or _has_match(index, state, []):
        return []
    lifted = next((some for some in (*singles, failed) if _has_match(index, state, some)), [])
    return [Withdraw(wish) for wish in lifted]


def _has_match(index: Index, state: Preferences, without: Sequence[Wish]) -> bool:
    return bool(index.matching(state.after(map(Withdraw, without))).any())
