"""A stretch of a message that may name a facet value, and the words around it."""

from collections.abc import Sequence
from itertools import islice, product

from shelftalk.catalog import ValueName
from shelftalk.catalog.words import fold, singular
from shelftalk.language.lexicon import AnyOf
from shelftalk.language.reading.message import Message
from shelftalk.preferences import Value

DOMINANCE = 3.0
"""One reading of a name wins outright when its items are this many times as popular."""
_WEAK_LEADS = {"with", "in", "from", "for"}


def columns_cued(message: Message, start: int, end: int) -> list[str]:
    """The columns that the words around a name point to: "directed by X", "X is in it"."""
    around = [
        *(span for span in message.aspects.ending(start) if span.meaning.use in ("leads", "nouns")),
        *(span for span in message.aspects.starting(end) if span.meaning.use == "trails"),
    ]
    around.sort(key=lambda span: " ".join(message.words[span.start : span.end]) in _WEAK_LEADS)
    return [column for span in around if (column := span.meaning.attribute.column)]


def is_led(message: Message, start: int) -> bool:
    """Whether words such as "starring" or "by" announce a name here."""
    return any(
        span.meaning.use == "leads"
        and span.meaning.attribute.column in message.catalog.facets
        and (span.end - span.start > 1 or message.words[span.start] not in _WEAK_LEADS)
        for span in message.aspects.ending(start)
    )


def is_company(message: Message, start: int) -> bool:
    """Whether this is "my family", which names people and no genre."""
    return message.word(start - 1) in ("my", "our") and bool(message.cue_from(start, "companion"))


class Naming:
    def __init__(self, message: Message, start: int, end: int) -> None:
        self.message, self.start, self.end = message, start, end
        self.tokens = message.tokens[start:end]
        self.names, self.facets = message.knowledge.names, message.catalog.facets
        self.key = "".join(token.key for token in self.tokens)

    def has_content(self) -> bool:
        return any(self.message.is_content(at) for at in range(self.start, self.end))

    def is_led(self) -> bool:
        return is_led(self.message, self.start)

    def stands_out(self) -> bool:
        english = self.message.knowledge.english
        rare = all(english.count(token.word) < english.RARE for token in self.tokens)
        return rare or self.tokens[0].capital or self.is_led()

    def misspelt(self) -> list[ValueName]:
        if len(self.tokens) > 3 or not any(token.unknown for token in self.tokens):
            return []
        if len(self.tokens) == 1 and self.tokens[0].word in self.message.lexicon.chatter:
            return []
        spellings = [self.spellings(at) for at in range(self.start, self.end)]
        for parts in islice(product(*spellings), 30):
            if matches := self.names.values("".join(parts)):
                return matches
        return []

    def spellings(self, position: int) -> list[str]:
        token = self.message.tokens[position]
        if not token.unknown:
            return [token.key]
        typed = fold(self.message.typed(position, position + 1))
        near = self.names.near_words(typed)[:4]
        corrected = [token.word] if token.word != typed else []
        if corrected and len(self.tokens) == 1 and not (token.capital or self.is_led()):
            near = []
        return [singular(word) for word in (*corrected, *near)]

    def kind(self, match: ValueName) -> str | None:
        return self.message.lexicon.kind_of(match.column)

    def name(self, match: ValueName) -> str:
        return self.facets[match.column].values[match.code]

    def named(self, matches: Sequence[ValueName]) -> AnyOf:
        return tuple(dict.fromkeys(Value(match.column, self.name(match)) for match in matches))
