"""From the model's reading of a message to events, checked against the catalogue."""

from collections.abc import Iterator
from dataclasses import replace

from shelftalk.language.wording.terms import shortened
from shelftalk.methods.dreams_paper.schemas import Mention, Update
from shelftalk.methods.dreams_paper.state import Attitude, State
from shelftalk.methods.dreams_paper.subject import Subject
from shelftalk.preferences import Avoid, AvoidText, Event, Mark, Topic, Want, Wish, Withdraw

_LEAST_CONFIDENCE = 0.4
_LONGEST_THEME = 80


def updated(subject: Subject, state: State, update: Update) -> State:
    """New values join the old. An attitude counts only towards an item, and if it is sure."""
    new = [e for e in _events(subject, update) if e not in state.preferences.wishes]
    state = replace(state, preferences=state.preferences.after(new))
    sure = update.confidence > _LEAST_CONFIDENCE
    return reacting(state, update.attitude) if sure else state


def reacting(state: State, attitude: Attitude) -> State:
    if state.latest_item is None:
        return state
    if attitude == "accepted" or attitude == "rejected":
        marked = state.preferences.after([Mark(state.latest_item, attitude)])
        state = replace(state, preferences=marked)
    return replace(state, attitude=attitude)


def _events(subject: Subject, update: Update) -> Iterator[Event]:
    liked, disliked, withdrawn = (
        [_wishes(subject, mention) for mention in mentions if mention.value.strip()]
        for mentions in (update.liked, update.disliked, update.withdrawn)
    )
    standing = [*(want for want, _ in liked), *(avoid for _, avoid in disliked)]
    yield from (Withdraw(wish) for pair in withdrawn for wish in pair if wish not in standing)
    yield from standing


def _wishes(subject: Subject, mention: Mention) -> tuple[Wish, Wish]:
    """For and against. What the catalogue has no value for is a theme."""
    if value := subject.value(mention.column, mention.value):
        return Want((value,)), Avoid(value)
    theme = shortened(mention.value, _LONGEST_THEME)
    return Topic(theme), AvoidText(theme)
