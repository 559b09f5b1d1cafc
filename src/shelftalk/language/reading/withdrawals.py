"""Reading a clause that lifts a limit, or that says a column does not matter."""

from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Degree, Limit, Subject, Values
from shelftalk.language.reading.questions import attributes_named
from shelftalk.catalog.words import singular, words
from shelftalk.preferences import (
    Avoid,
    AvoidText,
    Event,
    NoPreference,
    Order,
    Range,
    Topic,
    Want,
    Wish,
    Withdraw,
)

_DISMISSING = {
    "drop",
    "remove",
    "forget",
    "scrap",
    "ignore",
    "ditch",
    "without",
    "lose",
    "scratch",
    "cancel",
    "skip",
    "never",
}


def withdrawals(clause: Clause) -> list[Event]:
    """Events for the columns, values and topics that the clause lets go of."""
    state = clause.message.context.state
    named = {
        option
        for span in clause.of(Values)
        for options in (*span.meaning.choices, span.meaning.related)
        for option in options
    }
    said = _stems(" ".join(clause.words))
    gone: list[Wish] = [w for w in state.of(Avoid) if w.value in named]
    gone += [w for w in state.of(Want) if named.intersection(w.options)]
    texts: tuple[Topic | AvoidText, ...] = (*state.of(Topic), *state.of(AvoidText))
    subjects = {stem for span in clause.of(Subject) for stem in _stems(span.meaning.text)}
    gone += [w for w in texts if _stems(w.text) <= said or _stems(w.text) & subjects]
    columns = (
        [] if named else [a.column for a in attributes_named(clause, "nouns", "asks") if a.column]
    )
    columns += [span.meaning.range.column for span in clause.of(Limit)]
    columns += [span.meaning.column for span in clause.of(Degree)]
    gone += [wish for wish in state.wishes if _limits(wish, columns)]
    return [*map(Withdraw, gone), *map(NoPreference, columns)]


def lifts_in_passing(clause: Clause) -> list[Event]:
    """ "Horror from any year", where a wish and a withdrawal share a clause."""
    message = clause.message
    columns = [
        column
        for span in message.aspects.within(clause.start, clause.end)
        if span.meaning.use == "nouns"
        and (column := span.meaning.attribute.column)
        and message.cue_until(
            span.start - (message.word(span.start - 1) in ("the", "of")), "lifting"
        )
        and not message.word(span.end).startswith(("like", "with"))
        and message.word(span.start) == singular(message.word(span.start))
    ]
    gone = [wish for wish in message.context.state.wishes if _limits(wish, columns)]
    return [*map(Withdraw, gone), *map(NoPreference, columns)]


def only_dismisses(clause: Clause) -> bool:
    """Whether a clause that matches no earlier wish still asks for nothing: "forget horror"."""
    return (
        not _DISMISSING.isdisjoint(clause.words)
        or "not" in clause.words
        and "mind" not in clause.words
    )


def _limits(wish: Wish, columns: list[str]) -> bool:
    if isinstance(wish, Want):
        return not wish.columns.isdisjoint(columns)
    return isinstance(wish, Range | Order) and wish.column in columns


def _stems(text: str) -> set[str]:
    return set(map(singular, words(text)))
