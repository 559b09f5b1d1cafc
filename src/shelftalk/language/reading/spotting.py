"""Choosing among overlapping mentions, so that each word has at most one meaning."""

from shelftalk.language.reading.degrees import find_degrees
from shelftalk.language.reading.mentions import (
    Count,
    Degree,
    Limit,
    Mention,
    Positions,
    Titles,
    Unrecorded,
    Values,
)
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.numbers import find_numbers
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.positions import find_positions
from shelftalk.language.reading.titles import find_titles, is_title_led
from shelftalk.language.reading.values import find_values

_PRECEDENCE: list[type] = [Positions, Values, Limit, Count, Degree, Titles, Unrecorded]


def spot(message: Message) -> list[Span[Mention]]:
    """The message's mentions, in order. Free text is left for `subjects`."""
    finders = (find_positions, find_values, find_numbers, find_degrees)
    found: list[Span[Mention]] = [span for find in finders for span in find(message)]
    covered = {at for span in found for at in range(span.start, span.end)}
    found += [
        span
        for span in find_titles(message)
        if _is_plainly_title(message, span) or not set(_core(message, span)) <= covered
    ]
    found.sort(key=lambda span: _strength(message, span), reverse=True)
    taken: set[int] = set()
    chosen = []
    for span in found:
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            chosen.append(span)
    kept = (span for span in chosen if not _belongs_to_subject(message, span, taken))
    return sorted(kept, key=lambda span: span.start)


def _core(message: Message, span: Span[Mention]) -> list[int]:
    positions = range(span.start, span.end)
    return [at for at in positions if message.is_content(at) and not message.cue_from(at, "noun")]


def _is_plainly_title(message: Message, span: Span[Mention]) -> bool:
    """Whether words that could be read otherwise are a title: "I loved Scary Movie"."""
    if not isinstance(span.meaning, Titles):
        return False
    tokens = message.tokens[span.start : span.end]
    if tokens[0].quoted or not _core(message, span):
        return True
    if message.knowledge.names.values("".join(token.key for token in tokens)):
        return False
    shown = span.meaning.rows[0] in (*message.context.listed, *message.context.focus)
    indefinite = {tokens[0].word, message.word(span.start - 1)} & {"a", "an", "any", "some"}
    capitals = sum(token.capital for token in tokens)
    if is_title_led(message, span.start):
        return capitals > 0 or not (indefinite or message.word(span.start - 1) == "than")
    return (shown and len(tokens) > 1 and not indefinite) or capitals > 1


def _strength(message: Message, span: Span[Mention]) -> tuple[int, bool, int, int]:
    precedence = _PRECEDENCE.index(type(span.meaning))
    plain = _is_plainly_title(message, span) and bool(_core(message, span))
    return len(_core(message, span)), plain, span.end - span.start, -precedence


def _belongs_to_subject(message: Message, span: Span[Mention], taken: set[int]) -> bool:
    """Whether this only describes a story: "about a family on the run", "an old man"."""
    meaning = span.meaning
    if isinstance(meaning, Degree | Unrecorded) and span.end == span.start + 1:
        attached = message.is_content(span.end) and span.end not in taken
        if attached and not message.cue_from(span.end, "noun", "general"):
            pair = message.typed(span.start, span.end + 1)
            if isinstance(meaning, Unrecorded) or len(message.knowledge.index.mentioning(pair)):
                return True
    stretch = message.story.get(span.start)
    if stretch is None or isinstance(meaning, Positions | Titles):
        return False
    if isinstance(meaning, Limit):
        return message.word(stretch.start - 2) in ("set", "place")
    if isinstance(meaning, Values) and meaning.person:
        return False
    alone = all(at in taken or not message.is_content(at) for at in stretch)
    return not alone or message.word(span.start - 1) in ("a", "an")
