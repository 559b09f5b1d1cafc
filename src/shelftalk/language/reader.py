"""Understanding a message without a language model."""

from dataclasses import replace

from shelftalk.language.context import Context
from shelftalk.language.meaning import Meaning
from shelftalk.language.reading.interpretation import interpret
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.products import with_products
from shelftalk.retrieval import Index

LONGEST_MESSAGE = 4_000


class LocalReader:
    """The catalogue proposes, a small trained model decides, and code applies."""

    def __init__(self, index: Index) -> None:
        self.knowledge = Knowledge(index)
        self.lexicon = self.knowledge.lexicon

    def parse(self, text: str, context: Context) -> Message:
        message = self.knowledge.parser.parse(text[:LONGEST_MESSAGE], context)
        return with_products(message, self.knowledge)

    def read(self, text: str, context: Context) -> Meaning:
        message = self.parse(text, context)
        meaning = interpret(message, self.knowledge, context)
        return replace(meaning, truncated=message.truncated or len(text) > LONGEST_MESSAGE)
