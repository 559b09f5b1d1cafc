"""Turning a clause's mentions into wishes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shelftalk.language.lexicon import AnyOf
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Limit, Stranger, Subject, Titles, Values
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.polarity import is_negative
from shelftalk.language.reading.values import columns_cued
from shelftalk.preferences import Avoid, AvoidText, Range, Topic, Value, Want, Wish

_SUBSTANCES = ("material", "ingredients")
"""A description may mention one of these that the column leaves out, such as a leather trim."""


def wants(clause: Clause) -> list[Want]:
    """The values asked for. "And" usually means both, but "comedies and westerns" means either."""
    groups: list[AnyOf] = []
    last: Span[Values] | None = None
    for span in clause.of(Values):
        if span.start in clause.negated or _is_mere_head(clause, span):
            continue
        choices = list(span.meaning.choices)
        if last and len(choices) == 1 and _are_alternatives(clause, last, span):
            groups[-1] = tuple(dict.fromkeys((*groups[-1], *choices.pop())))
        groups += choices
        last = span
    return [Want(options) for options in dict.fromkeys(groups)]


def avoids(clause: Clause) -> Iterator[Wish]:
    message = clause.message
    wanted = {option for want in message.context.state.of(Want) for option in want.options}
    for span in clause.mentions:
        if span.start not in clause.negated:
            continue
        match span.meaning:
            case Values(choices, person, related):
                # "No rom coms" cannot be said exactly; ruling out one of its parts keeps it.
                options = next((c for c in choices if wanted.isdisjoint(c)), choices[0])
                for value in dict.fromkeys(
                    (*options, *(() if person and _names_role(message, span) else related))
                ):
                    yield Avoid(value)
                if message.lexicon.kind_of(options[0].column) in _SUBSTANCES:
                    yield AvoidText(" ".join(message.words[span.start : span.end]))
            case Subject(text) | Stranger(text):
                yield AvoidText(text)
            case Titles(series=True):
                yield AvoidText(message.typed(span.start, span.end))


def ranges(clause: Clause) -> list[Range]:
    found: list[Range] = []
    for span in clause.of(Limit):
        limit = span.meaning.range
        if span.start in clause.negated:
            found.append(_opposite(limit))
        elif found and clause.has("either", "conjunction") and (both := _union(found[-1], limit)):
            found[-1:] = both
        else:
            found.append(limit)
    return found


def topics(clause: Clause) -> list[Topic]:
    return [
        Topic(span.meaning.text) for span in clause.of(Subject) if span.start not in clause.negated
    ]


def borrowed(clause: Clause, rows: Sequence[int]) -> Iterator[Wish]:
    """Wishes that take their value from the talk so far: "with him", "by the same author"."""
    message = clause.message
    for at in range(clause.start, clause.end):
        if message.cue_from(at, "person_pronoun") and not any(
            s.meaning.person for s in clause.of(Values)
        ):
            if person := _person_meant(message, at):
                yield (
                    Avoid(person)
                    if is_negative(clause) and not clause.mentions
                    else Want((person,))
                )
        for noun in message.aspects.starting(at):
            facet = message.catalog.facets.get(noun.meaning.attribute.column or "")
            if facet is None or noun.meaning.use != "nouns" or not rows:
                continue
            leading = [Value(facet.name, name) for row in rows for name in facet.values_of(row)[:1]]
            if message.cue_until(at, "other") or (
                message.cue_until(at, "same") and is_negative(clause)
            ):
                yield from map(Avoid, dict.fromkeys(leading))
            elif message.cue_until(at, "same") and leading:
                yield Want(tuple(dict.fromkeys(leading)))


def _person_meant(message: Message, at: int) -> Value | None:
    """The person last asked for, in the role that the words around the pronoun give."""
    facets = message.catalog.facets
    cued = [c for c in columns_cued(message, at, at + 1) if c in facets and facets[c].people]
    known = [
        want.options[0]
        for want in message.context.state.of(Want)
        if want.options[0].column in facets and facets[want.options[0].column].people
    ]
    if known and cued and facets[cued[0]].code(known[-1].name) is not None:
        return Value(cued[0], known[-1].name)
    focus = message.context.focus
    if not known and cued and len(focus) == 1:
        return next((Value(cued[0], name) for name in facets[cued[0]].values_of(focus[0])), None)
    return (
        known[-1]
        if known
        and message.word(at) in ("him", "her")
        and not message.is_content(at + 1)
        and message.word(at - 1) != "for"
        else None
    )


def _names_role(message: Message, span: Span[object]) -> bool:
    """ "Not directed by Eastwood" leaves his acting alone; a bare "no Eastwood" does not."""
    return any(
        lead.end - lead.start > 1 or message.words[lead.start] == "starring"
        for lead in message.aspects.ending(span.start)
        if lead.meaning.use == "leads"
    )


def _is_mere_head(clause: Clause, span: Span[Values]) -> bool:
    """Whether this is "comedies" in "I hate Jim Carrey comedies", which asks for nothing."""
    return any(
        other.end == span.start
        and other.start in clause.negated
        and clause.message.word(other.start - 1) != "non"
        and clause.message.word(other.end) != "free"
        and not {"a", "an"} & set(clause.message.words[clause.start : other.start])
        for other in clause.mentions
    )


def _are_alternatives(clause: Clause, one: Span[Values], other: Span[Values]) -> bool:
    message = clause.message
    between = message.words[one.end : other.start]
    first, second = one.meaning.choices[-1], other.meaning.choices[0]
    same_column = first[0].column == second[0].column
    if "or" in between and len(between) <= 5:
        return same_column or len(between) <= 2 or one.meaning.person
    if not same_column or clause.has("together") or not {"and", ","} & set(between):
        return False
    if "," in between and clause.has("either"):
        return True
    if not message.catalog.facets[first[0].column].multivalued:
        return True
    kind = message.lexicon.kind_of(first[0].column)
    plural = all(_is_plural(message, span) for span in (one, other)) and kind != "ingredients"
    taste = not {"like", "love", "enjoy", "fan", "into"}.isdisjoint(
        message.words[clause.start : one.start]
    )
    if (plural and not one.meaning.person) or (
        taste and "would" not in clause.words and not {"a", "with", "something"} & set(clause.words)
    ):
        return True
    index = message.knowledge.index
    together = index.meeting(Want(first)) & index.meeting(Want(second))
    return (
        not together.any()
        and not one.meaning.person
        and kind != "ingredients"
        and "a" not in clause.words
    )


def _is_plural(message: Message, span: Span[Values]) -> bool:
    last = span.end if message.cue_from(span.end, "noun") else span.end - 1
    return message.words[last].endswith("s")


def _opposite(limit: Range) -> Range:
    if limit.low is not None and limit.high is not None:
        return replace(limit, outside=True)
    if limit.low is not None:
        return Range(limit.column, high=limit.low, strict_high=not limit.strict_low)
    return Range(limit.column, low=limit.high, strict_low=not limit.strict_high)


def _union(one: Range, other: Range) -> list[Range] | None:
    """ "The 70s or the 90s": the whole stretch, less the gap between."""
    if one.column != other.column or one.outside:
        return None
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return None
    whole = Range(one.column, min(one.low, other.low), max(one.high, other.high))
    gap_low, gap_high = min(one.high, other.high), max(one.low, other.low)
    if gap_high - gap_low <= 1:
        return [whole]
    return [whole, Range(one.column, gap_low + 1, gap_high - 1, outside=True)]
