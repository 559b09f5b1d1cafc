"""Making sense of the words that no name accounts for: topics, and names that nobody has."""

from collections.abc import Iterator

from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Mention, Positions, Subject, Titles, Values
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.strangers import as_stranger

_STRUCTURAL = {
    "negation", "false_negation", "rejection", "replacing", "correcting", "order", "new_subject",
    "lifting", "title_lead", "similar", "subject_lead", "item", "around", "at_most", "together",
    "more", "less", "most", "least", "praise",
}  # fmt: skip
_INSIDE_TOPIC = {
    "a", "an", "the", "of", "in", "on", "to", "at", "his", "her", "their", "who", "for", "from",
    "into", "up", "and", "or", "is", "are", "gets", "goes", "tries", "trying", "out", "first",
    "second", "two", "one", "by", "against", "finds", "has", "becomes", "me", "how", "getting",
}  # fmt: skip
_AUXILIARIES = {"do", "does", "did", "can", "could", "will", "would"}
_DETERMINERS = {"a", "an", "any", "some", "the", "good", "nice", "new", "me", "pair", "of", "more"}
_AFTER_THING = {
    "do", "please", "for", "in", "under", "with", "that", "to", "at", "or", "and", "then", "you",
    "are", "available", "here", "too", "as", "instead",
}  # fmt: skip
_MOST_WORDS = 14
_EVERYDAY = 400_000
"""A word this common, such as "time", says too little to be a topic beside a named value."""


def find_subjects(clause: Clause) -> list[Span[Mention]]:
    message = clause.message
    found: list[Span[Mention]] = []
    for start, end in _runs(clause, _free_words(clause)):
        if stranger := as_stranger(message, start, end):
            found.append(Span(start, end, stranger))
        elif start in message.story or not _is_padding(clause, start, end):
            subject = Subject(_text(message, start, end), _names_thing(clause, start, end))
            found.append(Span(start, end, subject))
    return found


def _free_words(clause: Clause) -> list[int]:
    """The content words that play no other part. In a story, such as after "about", few do."""
    message = clause.message
    spent = _positions(clause.mentions)
    for cue in message.cues.within(clause.start, clause.end):
        if cue.meaning == "noun" or (cue.start not in message.story and _is_spent(message, cue)):
            spent.update(range(cue.start, cue.end))
    for aspect in message.aspects.within(clause.start, clause.end):
        use, recorded = aspect.meaning.use, aspect.meaning.attribute.column is not None
        speaks_of = use in ("nouns", "asks") and aspect.start not in message.story
        attaches = (
            use in ("leads", "trails", "units") and recorded and aspect.start not in message.story
        )
        if (speaks_of or attaches) and not _is_compound(message, aspect):
            spent.update(range(aspect.start, aspect.end))
    return [
        at
        for at in range(clause.start, clause.end)
        if at not in spent and message.is_content(at) and not _is_own_verb(message, at)
    ]


def _positions(spans: list[Span[Mention]]) -> set[int]:
    return {at for span in spans for at in range(span.start, span.end)}


def _is_spent(message: Message, cue: Span[str]) -> bool:
    if cue.meaning == "companion":
        owned = {"my", "our"} & {message.word(cue.start - 1), message.word(cue.start - 2)}
        return bool(owned) or message.word(cue.start) in ("friends", "guests")
    if cue.meaning == "general":
        return not _is_compound(message, cue) and message.word(cue.start - 2) != "how"
    return cue.end - cue.start > 1 or cue.meaning in _STRUCTURAL


def _is_compound(message: Message, span: Span[object]) -> bool:
    """Whether a plain word is half of a term that the catalogue uses: "slim fit", "New York"."""
    pairs = [(span.start - 1, span.start), (span.start, span.start + 1)]
    return span.end - span.start == 1 and any(
        all(message.is_content(at) and not message.cue_from(at, "noun") for at in pair)
        and len(message.knowledge.index.mentioning(" ".join(map(message.word, pair)))) > 0
        for pair in pairs
    )


def _is_own_verb(message: Message, at: int) -> bool:
    """Whether the word says what the user does, or how much: "I dig", "every minute"."""
    before = message.word(at - 1)
    if before in ("only", "really", "just", "usually"):
        before = "i" if message.word(at - 2) in ("i", "we", "he", "she", "they") else before
    return before in ("i", "we", "every") or (
        before == "not" and message.word(at - 2) in _AUXILIARIES
    )


def _runs(clause: Clause, free: list[int]) -> Iterator[tuple[int, int]]:
    """Stretches that start and end with a free word, and have only small words in between."""
    message = clause.message
    # "War" is a genre, and in "world war 2" part of a topic as well.
    numbered = {span.start for span in clause.of(Values) if message.word(span.end)[0].isdigit()}
    taken = _positions(clause.mentions) - numbered
    listing = clause.has("negation", "rejection")

    def joins(at: int) -> bool:
        word = message.words[at]
        if at in taken or (listing and word in ("and", "or")):
            return False
        return (
            at in numbered or word in _INSIDE_TOPIC or (at in message.story and word[0].isalnum())
        )

    start = None
    for at, following in zip(free, [*free[1:], None], strict=False):
        start = at if start is None else start
        gap = range(at + 1, following or 0)
        if following is None or following - start >= _MOST_WORDS or not all(map(joins, gap)):
            yield start, at + 1
            start = None


def _is_padding(clause: Clause, start: int, end: int) -> bool:
    """Whether leftover words are only manner of speech: "widely", "the same energy as X"."""
    message, english = clause.message, clause.message.knowledge.english
    word = message.words[start]
    if all(part[0].isdigit() or len(part) < 2 for part in message.words[start:end]):
        return True
    items = {span.start for span in clause.of(Titles, Positions)}
    if message.word(end) in ("of", "as", "to") and end + 1 in items:
        return True
    if end - start > 1:
        return False
    if len(word) == 2 and not message.knowledge.index.word_count(word):
        return True
    if clause.of(Titles) and message.word(end) in ("me", "us"):
        return True
    adverb = word.endswith("ly") and english.count(word[:-2]) > 0 and message.word(end) != "."
    return adverb or (bool(clause.mentions) and english.count(word) >= _EVERYDAY)


def _text(message: Message, start: int, end: int) -> str:
    if any(token.unknown or not token.key for token in message.tokens[start:end]):
        return " ".join(message.words[start:end])
    return " ".join(message.typed(start, end).split())


def _names_thing(clause: Clause, start: int, end: int) -> bool:
    """Whether a phrase heads the request ("any warm hats?") instead of describing something."""
    message, after = clause.message, clause.message.word(end)
    limited = any(s.start == end and not isinstance(s.meaning, Values) for s in clause.mentions)
    if (
        message.knowledge.english.is_adjective(message.word(end - 1))
        or not all(map(message.is_content, range(start, end)))
        or (after[0].isalnum() and after not in _AFTER_THING and not limited)
    ):
        return False
    modifiers = _positions(clause.mentions)
    at = start
    while at > clause.start and (message.word(at - 1) in _DETERMINERS or at - 1 in modifiers):
        at -= 1
    if message.word(at - 1) in ("like", "love"):
        return message.word(at - 2) == "would"
    opens = at == clause.start or message.word(at - 1) in ("what", "which")
    leads = attributes(message.aspects.ending(at), "leads")
    ingredient = any(message.lexicon.kind_of(a.column or "") == "ingredients" for a in leads)
    return opens or ingredient or bool(message.cue_until(at, "request"))
