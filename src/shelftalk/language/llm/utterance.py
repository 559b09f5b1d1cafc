"""A message as the local reader sees it: which words it explains, and whether they are English."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from rapidfuzz.distance import Indel

from shelftalk.catalog.words import fold, name_key, words
from shelftalk.language.context import Context
from shelftalk.language.reader import LONGEST_MESSAGE, LocalReader, is_foreign, is_plain_english
from shelftalk.language.reading.mentions import Stranger, Subject
from shelftalk.language.reading.message import Message

_SAME_WORD = 0.75
"""The similarity at which a word is a typo or a cognate of another: "comedia", "horreur"."""
_TELLING_WORDS = 3
"""Fewer English words than this, such as "no, ok", do not change a conversation's language."""
_ELISION = re.compile("['’]")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")


class Tongue(Enum):
    ENGLISH = auto()
    NEUTRAL = auto()
    """Only names, figures and a word or two of English."""
    DOUBTFUL = auto()
    """Too few words to tell a foreign language from slang or typos."""
    STRANGE = auto()
    """Mostly not English, so foreign if a model says so too."""
    FOREIGN = auto()


class Utterance:
    def __init__(self, text: str, context: Context, reader: LocalReader) -> None:
        self.text = text[:LONGEST_MESSAGE]
        self._message = message = Message(self.text, reader.knowledge, context)
        clauses = reader.clauses(message)
        spans = (span for clause in clauses for span in clause.mentions)
        definite = (span for span in spans if not isinstance(span.meaning, Subject | Stranger))
        explained = {at for span in definite for at in range(span.start, span.end)}
        self._open = [at for at in range(len(message)) if at not in explained]
        self.tongue = Tongue.FOREIGN if is_foreign(message, clauses) else self._tongue()

    @property
    def may_be_foreign(self) -> bool:
        return self.tongue not in (Tongue.ENGLISH, Tongue.NEUTRAL)

    @property
    def changes_course(self) -> bool:
        """Whether it has a word such as "instead"."""
        return self._message.has_cue(0, len(self._message), "replacing", "correcting")

    def has(self, quote: str) -> bool:
        """Whether the user wrote these words."""
        if _UNSPACED.search(quote):
            return "".join(words(quote)) in "".join(words(self.text))
        return bool(words(quote)) and f" {_plain(quote)} " in f" {_plain(self.text)} "

    def is_news(self, quote: str) -> bool:
        """Whether a quote has a telling word that the local reader tied to nothing definite."""
        message = self._message
        telling = (at for at in self._open if message.is_content(at))
        unread = {
            word
            for at in telling
            if not message.cue_from(at, "noun")
            for word in words(message.typed(at, at + 1))
        }
        return not unread.isdisjoint(words(quote))

    def _tongue(self) -> Tongue:
        message = self._message
        tokens = (message.tokens[at] for at in self._open)
        rest = [token for token in tokens if token.word[0].isalpha() and not token.capital]
        plain = sum(is_plain_english(token, message) for token in rest)
        accented = any(not message.text[token.start : token.end].isascii() for token in rest)
        strange = len(rest) - plain
        if plain >= _TELLING_WORDS and plain > _TELLING_WORDS * strange:
            return Tongue.ENGLISH
        if strange >= max(plain, 2):
            return Tongue.STRANGE
        return Tongue.DOUBTFUL if accented or strange else Tongue.NEUTRAL


def names(quote: str, name: str) -> bool:
    """Whether a quote has the name or a distinctive word of it, give or take its spelling."""
    said = [*words(_ELISION.sub(" ", quote)), name_key(quote)]
    parts = [name_key(name), *(word for word in words(name) if len(word) > 3)]
    return any(_alike(part, word) for part in parts for word in said)


def is_latin(text: str) -> bool:
    return all(ord(letter) < 0x250 for letter in fold(text) if letter.isalpha())


def setting_language(newest_first: Sequence[Utterance], model_says_english: bool) -> str | None:
    """The message whose language a reply should be in. None stands for English."""
    for said in newest_first:
        if said.tongue is Tongue.FOREIGN or (
            said.tongue is Tongue.STRANGE and not model_says_english
        ):
            return said.text
        if said.tongue is Tongue.ENGLISH:
            return None
    doubtful = (said.text for said in newest_first if said.tongue is Tongue.DOUBTFUL)
    return None if model_says_english else max(doubtful, key=len, default=None)


def _alike(one: str, other: str) -> bool:
    return Indel.normalized_similarity(one, other) >= _SAME_WORD


def _plain(text: str) -> str:
    return " ".join(words(text))
