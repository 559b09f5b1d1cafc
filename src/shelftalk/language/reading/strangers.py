"""Telling a name that the catalogue lacks from a topic."""

from shelftalk.language.reading.mentions import Stranger
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.titles import is_title_led
from shelftalk.language.reading.tokens import Token


def as_stranger(message: Message, start: int, end: int) -> Stranger | None:
    """The unknown name that these leftover words are, if they look like one."""
    name = message.typed(start, end)
    if len(message.knowledge.index.mentioning(name)):
        return None
    tokens = [message.tokens[at] for at in range(start, end) if message.is_content(at)]
    odd = any(not message.knowledge.knows(token.word) for token in tokens)
    opening = start - (message.word(start - 1) == "the")
    titled = is_title_led(message, opening)
    credited = _is_credited(message, start)
    if tokens[0].quoted or ((titled or credited) and (odd or tokens[0].capital)):
        return Stranger(name)
    if message.subject_lead_until(opening) or message.word(opening - 1) == "in":
        return Stranger(name) if odd and tokens[0].capital else None
    if len(tokens) > 1:
        capitals = all(token.capital or token.word.isdigit() for token in tokens[1:])
        named = capitals and tokens[1].capital and (tokens[0].capital or start == 0)
        likened = message.cue_until(opening, "similar") or message.word(opening - 1) == "called"
        compared = titled and (likened or message.word(opening - 1) == "to")
        if named or compared or _is_full_name(message, tokens, credited):
            return Stranger(name)
    if len(tokens) == 1 and tokens[0].capital and not odd:
        return Stranger(name, announced=False)
    if odd and end - start <= 3:
        return Stranger(name, announced=tokens[0].capital or len(tokens) > 1)
    return None


def _is_credited(message: Message, start: int) -> bool:
    """Whether a word such as "by" or "starring" comes just before."""
    columns = (
        s.meaning.attribute.column
        for s in message.aspects.ending(start)
        if s.meaning.use == "leads"
    )
    facets = (message.catalog.facets.get(column or "") for column in columns)
    return any(f and (f.people or message.lexicon.kind_of(f.name) == "brand") for f in facets)


def _is_full_name(message: Message, tokens: list[Token], credited: bool) -> bool:
    """Whether two lower-case words are a first name and a surname."""
    english, facets = message.knowledge.english, message.catalog.facets
    bearers = message.knowledge.names.first_names(tokens[0].key)
    return (
        len(tokens) == 2
        and sum(facets[match.column].people for match in bearers) > 1
        and english.count(tokens[0].word) < english.COMMON
        and (credited or english.count(tokens[1].word) < english.RARE)
    )
