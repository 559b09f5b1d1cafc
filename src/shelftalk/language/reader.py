"""Understanding a message without a language model."""

from dataclasses import replace

from shelftalk.catalog import NameIndex
from shelftalk.language.context import Context
from shelftalk.language.lexicon import Lexicon
from shelftalk.language.meaning import Intent, Meaning
from shelftalk.language.reading.clauses import Clause, split
from shelftalk.language.reading.english import English
from shelftalk.language.reading.intents import IntentClassifier
from shelftalk.language.reading.interpretation import interpret
from shelftalk.language.reading.mentions import Limit, Titles, Values
from shelftalk.language.reading.message import Knowledge, Message
from shelftalk.language.reading.polarity import mark_negated
from shelftalk.language.reading.purposes import assign_intents
from shelftalk.language.reading.spotting import spot
from shelftalk.language.reading.subjects import find_subjects
from shelftalk.language.reading.tokens import Token
from shelftalk.retrieval import Index

LONGEST_MESSAGE = 4_000
_LAST_LATIN = 0x24F


class LocalReader:
    """Finds names with an index of the catalogue, then polarity and intent clause by clause."""

    def __init__(self, index: Index) -> None:
        names = NameIndex(index.catalog)
        self.lexicon = Lexicon(index.catalog, names)
        self.knowledge = Knowledge(index, names, self.lexicon, English())
        self._classifier = IntentClassifier(index.encoder)

    def read(self, text: str, context: Context) -> Meaning:
        message = Message(text[:LONGEST_MESSAGE], self.knowledge, context)
        clauses = self.clauses(message)
        if is_foreign(message, clauses):
            return Meaning(Intent.FOREIGN)
        meaning = interpret(message, clauses)
        return replace(meaning, truncated=len(text) > LONGEST_MESSAGE)

    def clauses(self, message: Message) -> list[Clause]:
        clauses = split(message, spot(message))
        for clause in clauses:
            clause.mentions = sorted(clause.mentions + find_subjects(clause), key=lambda s: s.start)
        mark_negated(clauses)
        assign_intents(clauses, self._classifier)
        return clauses


def is_foreign(message: Message, clauses: list[Clause]) -> bool:
    """Whether most words are neither English nor part of a name or a number."""
    found = [span for clause in clauses for span in clause.of(Titles, Values, Limit)]
    covered = {at for span in found for at in range(span.start, span.end)}
    rest = [
        token
        for at, token in enumerate(message.tokens)
        if at not in covered and token.word[0].isalpha() and not token.capital
    ]
    plain = sum(is_plain_english(token, message) for token in rest)
    if any(ord(token.word[0]) > _LAST_LATIN for token in rest):
        return not plain and not found
    return len(rest) >= 3 and plain <= 0.4 * len(rest)


def is_plain_english(token: Token, message: Message) -> bool:
    """Short foreign words are often rare English ones, or one slip away from common ones."""
    listed = token.word in message.lexicon.vocabulary
    if token.unknown:
        return listed and len(token.word) > 5
    usage = message.knowledge.english.count(token.word)
    return listed or usage >= (English.COMMON if len(token.word) <= 4 else English.RARE // 5)
