"""Adding a model's reading of an English message to the local one, which it cannot undo."""

from collections.abc import Iterable
from dataclasses import replace

from shelftalk.language.context import Context
from shelftalk.language.llm.interpretation import ABOUT_ITEMS, dislike_name
from shelftalk.language.meaning import Intent, Meaning, Question
from shelftalk.preferences import (
    Avoid,
    AvoidText,
    Event,
    Mark,
    Order,
    Preferences,
    Range,
    Topic,
    Want,
    Wish,
    Withdraw,
    columns_of,
)
from shelftalk.retrieval import Index

_UNCLEAR = (Intent.ASIDE, Intent.OFFTOPIC, Intent.HELP)
"""What the local reader makes of a message in which it finds nothing to act on."""
_REQUESTS = (Intent.WISH, Intent.LIKE, Intent.REJECT, Intent.SEEN, Intent.MORE)
_NEEDS_NO_NOTE = (Intent.MORE, Intent.SURPRISE, Intent.WHY, Intent.REPEAT, Intent.RECAP)
"""A wrong one of these costs a turn, and changes no wish."""


def is_settled(local: Meaning, unread_words: bool) -> bool:
    """Whether nothing that a model might say could be merged, so that it need not be asked."""
    if _is_vague_question(local):
        return not unread_words
    return _is_final(local) or not (unread_words or local.intent is Intent.ASIDE)


def accounts_for(model: Meaning, local: Meaning) -> bool:
    """Whether a reading of what may be another language can stand in for the local one.

    It may turn a want into a dislike, since the local reader knows no foreign "not".
    """
    if local.intent not in (*_UNCLEAR, *_REQUESTS):
        return False
    told = _subjects(model.events) | _subjects(model.question.tests)
    bans = (event for event in local.events if isinstance(event, Avoid | AvoidText))
    return all(ban in model.events for ban in bans) and all(
        not told.isdisjoint(subjects) for event in local.events if (subjects := _subjects([event]))
    )


def _subjects(events: Iterable[Event]) -> set[object]:
    """The values and number columns that some events speak of."""
    subjects: set[object] = set()
    for event in events:
        match event:
            case Want(options):
                subjects.update(options)
            case Avoid(value):
                subjects.add(value)
            case Range(column) | Order(column):
                subjects.add(column)
    return subjects


def _is_vague_question(local: Meaning) -> bool:
    """Whether the local reader heard a question, but not what it asks, nor any strange name."""
    plain = not local.unrecorded and (local.unknown is None or local.unknown.islower())
    return plain and local.intent is Intent.QUESTION and local.question == Question()


def _is_final(local: Meaning) -> bool:
    return bool(local.unknown or local.unrecorded) or local.intent not in (*_UNCLEAR, *_REQUESTS)


def merge(
    local: Meaning, model: Meaning, index: Index, context: Context, changes_course: bool
) -> Meaning:
    rows = local.rows or model.rows
    if _is_vague_question(local) and rows and model.question.columns:
        return replace(local, rows=rows, question=Question(model.question.columns), unknown=None)
    if _is_final(local):
        return local
    added = _additions(local, model, index, context.state, changes_course)
    merged = replace(local, events=(*local.events, *added))
    if local.events or local.intent not in _UNCLEAR:
        return merged
    if added:
        return replace(merged, intent=model.intent if model.intent in _REQUESTS else Intent.WISH)
    asks = model.intent in ABOUT_ITEMS and model.rows and model.question.columns
    moves_on = local.intent is Intent.ASIDE and model.intent in _NEEDS_NO_NOTE
    if asks or moves_on:
        return Meaning(model.intent, (), model.rows, model.question, truncated=local.truncated)
    return local


def _additions(
    local: Meaning, model: Meaning, index: Index, before: Preferences, changes_course: bool
) -> list[Event]:
    state = before.after(local.events)
    added: list[Event] = []
    for event in model.events:
        step = [*_replaced(event, before, local), event] if changes_course else [event]
        if _is_open(event, local, state) and _is_safe(step, state, index):
            added += step
            state = state.after(step)
    return added


def _replaced(event: Event, before: Preferences, local: Meaning) -> list[Event]:
    """What "instead" gives up: the earlier wants of the same column."""
    if not isinstance(event, Want):
        return []
    rivals = (old for old in before.of(Want) if old.columns == event.columns)
    return [Withdraw(old) for old in rivals if old != event and old not in local.events]


def _is_open(event: Event, local: Meaning, state: Preferences) -> bool:
    """Whether the local reader has left this matter undecided."""
    if isinstance(event, Mark):
        judged = (*state.seen, *state.liked, *state.rejected, *state.accepted)
        return event.verdict != "accepted" and event.item not in judged
    if isinstance(event, Topic):
        return local.intent in (Intent.WISH, Intent.ASIDE) and not local.events
    if not isinstance(event, Wish) or isinstance(event, AvoidText) or event in state.wishes:
        return False
    read = (wish for wish in local.events if isinstance(wish, Wish) and not dislike_name(wish))
    return bool(dislike_name(event)) or all(
        columns_of(event).isdisjoint(columns_of(wish)) for wish in read
    )


def _is_safe(step: list[Event], state: Preferences, index: Index) -> bool:
    """Whether the last event overrides no wish, and leaves something to recommend."""
    after = state.after(step)
    kept = set(state.after(step[:-1]).wishes) <= set(after.wishes)
    return kept and bool((index.matching(after) & index.unmarked(after)).any())
