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
from shelftalk.language.reading.mentions import Titles, Values
from shelftalk.language.reading.message import Knowledge, Message
from shelftalk.language.reading.polarity import mark_negated
from shelftalk.language.reading.purposes import assign_intents
from shelftalk.language.reading.spotting import spot
from shelftalk.language.reading.subjects import find_subjects
from shelftalk.retrieval import Index

LONGEST_MESSAGE = 4_000


class LocalReader:
    """Finds names with an index of the catalogue, then polarity and intent clause by clause."""

    def __init__(self, index: Index) -> None:
        names = NameIndex(index.catalog)
        self.lexicon = Lexicon(index.catalog, names)
        self._knowledge = Knowledge(index, names, self.lexicon, English())
        self._classifier = IntentClassifier(index.encoder)

    def read(self, text: str, context: Context) -> Meaning:
        message = Message(text[:LONGEST_MESSAGE], self._knowledge, context)
        clauses = self.clauses(message)
        if _is_foreign(message, clauses):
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


def _is_foreign(message: Message, clauses: list[Clause]) -> bool:
    """Whether most words are neither English nor a name."""
    names = [span for clause in clauses for span in clause.of(Titles, Values)]
    named = {at for span in names for at in range(span.start, span.end)}
    rest = [
        token
        for at, token in enumerate(message.tokens)
        if at not in named and token.word[0].isalpha() and not token.capital
    ]
    english = message.knowledge.english
    plain = [
        token
        for token in rest
        if not token.unknown
        and (
            token.word in message.lexicon.vocabulary
            or english.count(token.word) >= english.COMMON // 3
        )
    ]
    if any(ord(token.word[0]) > 0x24F for token in rest):
        return not plain and not names
    mended = sum(
        token.unknown and len(token.word) > 5 and token.word in message.lexicon.vocabulary
        for token in rest
    )
    return len(rest) >= 3 and len(plain) + mended <= 0.4 * len(rest)
