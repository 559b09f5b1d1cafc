"""Making sense of the words that no name accounts for: topics, and names that nobody has."""

from collections.abc import Iterator

from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Mention, Stranger, Subject, Values
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.spotting import subject_stretches

_STRUCTURAL = (
    "negation", "false_negation", "rejection", "replacing", "order", "new_subject", "lifting",
    "title_lead", "similar", "subject_lead", "item", "noun", "around", "at_most", "together",
)  # fmt: skip
_INSIDE_TOPIC = {
    "a", "an", "the", "of", "in", "on", "to", "at", "his", "her", "their", "who", "for", "from",
    "into", "up", "and", "or", "is", "are", "gets", "goes", "tries", "trying", "out", "first",
    "second", "two", "one", "by", "against", "finds", "has", "becomes",
}  # fmt: skip
_DETERMINERS = {"a", "an", "any", "some", "the", "good", "nice", "new", "me", "pair", "of", "more"}
_TRAILERS = {"do", "please", "for", "in", "under", "with", "that", "to", "at", "or", "and", "then"}
_MOST_WORDS = 14


def find_subjects(clause: Clause) -> list[Span[Mention]]:
    message = clause.message
    found: list[Span[Mention]] = []
    for start, end in _runs(clause):
        text = _text(message, start, end)
        if _is_stranger(message, start, end):
            found.append(Span(start, end, Stranger(message.typed(start, end))))
        elif not text.replace(" ", "").isdigit() and len(text) > 1:
            found.append(Span(start, end, Subject(text, _names_thing(clause, start, end))))
    return found


def _runs(clause: Clause) -> Iterator[tuple[int, int]]:
    """Stretches that start and end with a free word, and have only small words in between."""
    message = clause.message
    free = _free_words(clause)
    bridges = {
        s.start
        for s in clause.of(Values)
        if s.end == s.start + 1 and message.word(s.end)[0].isdigit()
    }
    story = {at for stretch in subject_stretches(message) for at in stretch}
    taken = {at for span in clause.mentions for at in range(span.start, span.end)} - bridges
    listing = clause.has("negation", "rejection")
    start = last = None
    for at in (*free, None):
        if start is not None and last is not None:
            gap = range(last + 1, at or 0)
            small = (
                between in bridges
                or (between in story and between not in taken and message.tokens[between].is_word)
                or (message.words[between] in _INSIDE_TOPIC and between not in taken)
                for between in gap
            )
            listed = listing and any(message.words[between] in ("and", "or") for between in gap)
            if at is None or listed or at - start >= _MOST_WORDS or not all(small):
                yield start, last + 1
                start = None
        start, last = at if start is None else start, at


def _free_words(clause: Clause) -> list[int]:
    message = clause.message
    story = {at for stretch in subject_stretches(message) for at in stretch}
    spent = {at for span in clause.mentions for at in range(span.start, span.end)}
    for cue in message.cues.within(clause.start, clause.end):
        own = cue.meaning == "companion" and _is_owned(message, cue.start)
        general = (
            cue.meaning == "general" and cue.start not in story and not _is_compound(message, cue)
        )
        phrase = cue.end - cue.start > 1 and cue.meaning not in ("companion", "general")
        if own or general or (cue.start not in story and (phrase or cue.meaning in _STRUCTURAL)):
            spent.update(range(cue.start, cue.end))
        if cue.meaning == "noun":
            spent.update(range(cue.start, cue.end))
    for aspect in message.aspects.within(clause.start, clause.end):
        recorded = aspect.meaning.attribute.column is not None
        speaks_of = aspect.meaning.use in ("nouns", "asks") and aspect.start not in story
        attaches = aspect.meaning.use in ("leads", "trails", "units") and recorded
        if (speaks_of or attaches) and not _is_compound(message, aspect):
            spent.update(range(aspect.start, aspect.end))
    return [
        at for at in range(clause.start, clause.end) if at not in spent and message.is_content(at)
    ]


def _is_owned(message: Message, at: int) -> bool:
    return bool({"my", "our"} & {message.word(at - 1), message.word(at - 2)}) or (
        message.word(at - 1) in ("with", "for") and message.word(at) in ("friends", "guests")
    )


def _is_compound(message: Message, span: Span[object]) -> bool:
    """Whether a plain word is half of a term that the catalogue uses: "slim fit", "New York"."""
    pairs = [(span.start - 1, span.start), (span.start, span.start + 1)]
    return span.end - span.start == 1 and any(
        all(message.is_content(at) and not message.cue_from(at, "noun") for at in pair)
        and len(message.knowledge.index.mentioning(" ".join(map(message.word, pair)))) > 0
        for pair in pairs
    )


def _text(message: Message, start: int, end: int) -> str:
    if any(token.unknown for token in message.tokens[start:end]):
        return " ".join(message.words[start:end])
    return " ".join(message.typed(start, end).split())


def _is_stranger(message: Message, start: int, end: int) -> bool:
    knowledge = message.knowledge
    content = [message.tokens[at] for at in range(start, end) if message.is_content(at)]
    if len(knowledge.index.mentioning(message.typed(start, end))):
        return False
    foreign = [token for token in content if not knowledge.knows(token.word)]
    capitals = all(token.capital or token.word[0].isdigit() for token in content[1:])
    titled = message.cue_until(start, "title_lead") or (
        message.word(start - 1) == "the" and message.cue_until(start - 1, "title_lead")
    )
    announced = any(
        span.meaning.use == "leads" and _lists_names(message, span.meaning.attribute.column)
        for span in message.aspects.ending(start)
    )
    if content[0].quoted or (foreign and (titled or announced or content[0].capital)):
        return True
    if foreign:
        return len(content) <= 3 and not message.subject_lead_until(start)
    if len(content) > 1 and capitals and (content[0].capital or start == 0):
        return not message.subject_lead_until(start) and message.word(start - 1) != "in"
    given = any(
        message.catalog.facets[match.column].people
        for match in knowledge.names.first_names(content[0].key)[:3]
    )
    if (
        len(content) == 2
        and given
        and knowledge.english.count(content[0].word) < knowledge.english.COMMON
    ):
        return announced or knowledge.english.count(content[1].word) < knowledge.english.RARE
    if announced and content[0].capital:
        return True
    similar = message.cue_until(start - (message.word(start - 1) == "the"), "similar", "praise")
    return bool(
        titled
        and (
            content[0].capital
            or (len(content) > 1 and (similar or message.word(start - 1) in ("to", "called")))
        )
    )


def _lists_names(message: Message, column: str | None) -> bool:
    facet = message.catalog.facets.get(column or "")
    return facet is not None and (facet.people or message.lexicon.kind_of(facet.name) == "brand")


def _names_thing(clause: Clause, start: int, end: int) -> bool:
    """Whether a phrase heads the request ("any warm hats?") instead of describing something."""
    message = clause.message
    if message.knowledge.english.is_adjective(message.word(end - 1)):
        return False
    if message.word(end)[0].isalnum() and message.word(end) not in _TRAILERS:
        return any(
            span.start == end and not isinstance(span.meaning, Values) for span in clause.mentions
        ) or message.word(end) in ("you", "are", "available")
    described = {at for span in clause.mentions for at in range(span.start, span.end)}
    at = start
    while at > clause.start and (message.word(at - 1) in _DETERMINERS or at - 1 in described):
        at -= 1
    return (
        at == clause.start
        or message.word(at - 1) in ("what", "which")
        or bool(message.cue_until(at, "request") and not message.cue_until(at, "similar"))
    )
