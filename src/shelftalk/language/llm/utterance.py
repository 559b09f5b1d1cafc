"""A message as the local reader sees it: which words it explains, and whether they are English."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from rapidfuzz.distance import Indel

from shelftalk.catalog.words import fold, name_key, words
from shelftalk.language.context import Context
from shelftalk.language.english import English
from shelftalk.language.reader import LONGEST_MESSAGE, LocalReader
from shelftalk.language.reading.labels import Act, Kind
from shelftalk.language.reading.tokens import Token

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
        self._knowledge = reader.knowledge
        self._message = message = reader.parse(text, context)
        definite = (
            m for m in message.mentions if m.kind is not Kind.TERM or m.choices or m.relation
        )
        explained = {
            at for m in definite if m.rows or not m.is_item for at in range(m.start, m.end)
        }
        self._open = [t for at, t in enumerate(message.tokens) if at not in explained and t.key]
        self.tongue = Tongue.FOREIGN if Act.FOREIGN in message.acts else self._tongue()

    @property
    def may_be_foreign(self) -> bool:
        return self.tongue not in (Tongue.ENGLISH, Tongue.NEUTRAL)

    @property
    def changes_course(self) -> bool:
        return not self._message.acts.isdisjoint((Act.INSTEAD, Act.MEANT))

    def has(self, quote: str) -> bool:
        """Whether the user wrote these words."""
        if _UNSPACED.search(quote):
            return "".join(words(quote)) in "".join(words(self.text))
        return bool(words(quote)) and f" {_plain(quote)} " in f" {_plain(self.text)} "

    def is_news(self, quote: str) -> bool:
        """Whether a quote has a telling word that the local reader tied to nothing definite."""
        lexicon = self._knowledge.lexicon
        telling = (t for t in self._open if t.key not in lexicon.item_nouns)
        unread = {word for token in telling for word in words(token.text)} - lexicon.chatter
        return not unread.isdisjoint(words(quote))

    def _is_plain_english(self, token: Token) -> bool:
        """Short foreign words are often rare English ones."""
        least = English.COMMON if len(token.word) <= 4 else English.RARE // 5
        listed = token.word in self._knowledge.lexicon.vocabulary
        return listed or self._knowledge.english.count(token.text.lower()) >= least

    def _tongue(self) -> Tongue:
        rest = [t for t in self._open if t.word.isalpha() and not (t.start and t.text[0].isupper())]
        plain = sum(map(self._is_plain_english, rest))
        accented = any(not token.text.replace("’", "").isascii() for token in rest)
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
