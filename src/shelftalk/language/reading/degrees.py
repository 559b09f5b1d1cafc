"""Finding numbers that are spoken of without figures: "cheaper", "recent", "the top rating"."""

from collections.abc import Iterator

from shelftalk.language.lexicon import Aspect
from shelftalk.language.reading.mentions import Degree, Unrecorded
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.numerals import cardinal
from shelftalk.language.reading.phrases import Span

_USES = ("more", "less", "high", "low", "most", "least")
_BETWEEN = {"is", "are", "the", "a", "bit", "all", "much", "far", "way", "seem", "average"}


def find_degrees(message: Message) -> Iterator[Span[Degree | Unrecorded]]:
    for span in message.aspects.within(0, len(message)):
        attribute, use = span.meaning.attribute, span.meaning.use
        recorded = attribute.column in message.catalog.numbers
        if use in ("nouns", "leads") and attribute.column and recorded:
            yield from _beside_name(message, span, attribute.column)
        if use not in _USES or _is_idle(message, span):
            continue
        same = [other for other in message.aspects.starting(span.start) if other.end == span.end]
        if attribute != attributes(same, *_USES)[0]:
            continue
        if attribute.column and recorded:
            yield Span(span.start, span.end, Degree(attribute.column, use))
        elif attribute.column is None and _is_unmistakable(message, span):
            yield Span(span.start, span.end, Unrecorded(attribute))


def _is_unmistakable(message: Message, span: Span[Aspect]) -> bool:
    """Whether a phrase can only mean an unrecorded number. "Light" may as well be a topic."""
    parts = (part.meaning for part in message.aspects.within(span.start, span.end))
    if any(part.use in _USES and part.attribute.column for part in parts):
        return False
    return span.meaning.use not in ("high", "low") or span.end > span.start + 1


def _beside_name(message: Message, name: Span[object], column: str) -> Iterator[Span[Degree]]:
    """A general word of degree before or after an attribute's name: "the ratings are too low"."""
    if cue := message.cue_until(name.start, *_USES):
        yield Span(cue.start, name.end, Degree(column, cue.meaning))
    for bare in message.cues.within(name.end + 1, len(message)):
        # "The scores are poor, higher please."
        alone = message.word(bare.start - 1) in ",." and message.word(bare.end) in (".", "please")
        if bare.meaning in ("more", "less") and alone:
            yield Span(bare.start, bare.end, Degree(column, bare.meaning))
    at = name.end
    while message.word(at) in _BETWEEN:
        at += 1
    if (cue := message.cue_from(at, *_USES)) and message.word(cue.end) != "than":
        yield Span(name.start, cue.end, Degree(column, cue.meaning))


def _is_idle(message: Message, span: Span[object]) -> bool:
    """Whether an adjective is not about a number here: "how old", "a new jacket", "my budget"."""
    if span.end - span.start > 1:
        return False
    word, before = message.word(span.start), message.word(span.start - 1)
    match word:
        case "new":
            return not message.cue_from(span.end, "noun") or cardinal(before) is not None
        case "recently" | "earlier":
            nearby = max(span.start - 3, 0), min(span.end + 1, len(message))
            return message.has_cue(*nearby, "title_lead", "order")
        case "budget":
            return before in ("my", "the", "no", "any") or message.word(span.end) in ("is", "of")
    return before in ("how", "as", "year", "years", "minutes", "hours", "pages")
