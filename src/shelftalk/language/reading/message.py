"""A message as tokens, with its typos mended and the lexicon's phrases located."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from shelftalk.catalog import Catalog, NameIndex
from shelftalk.catalog.words import singular
from shelftalk.language.context import Context
from shelftalk.language.lexicon import Aspect, Attribute, Lexicon
from shelftalk.language.reading.english import English
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.tokens import Token, normalize, tokenize
from shelftalk.retrieval import Index

_MOST_CORRECTIONS = 24
_LONGEST_TYPO = 24
_ENDS_SUBJECT = {
    "with", "from", "by", "starring", "directed", "but", "not", "no", "without", "nothing", "that",
    "which", "under", "before", "after", "rated", "made", "released", "please", "for",
}  # fmt: skip


@dataclass(frozen=True)
class Knowledge:
    """Everything that reading needs and that is the same for every message."""

    index: Index
    names: NameIndex
    lexicon: Lexicon
    english: English

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    def knows(self, word: str) -> bool:
        return (
            not word.isalpha()
            or word in self.lexicon.vocabulary
            or self.english.count(word) > 0
            or self.names.has_word(word)
            or self.names.has_word(singular(word))
            or self.index.word_count(word) > 0
        )

    def correction(self, word: str, following: str) -> str | None:
        """The ordinary word that was probably meant, preferring those that matter in a chat."""
        if not (3 <= len(word) <= _LONGEST_TYPO and word.isascii()):
            return None
        slips = 1 if len(word) < 7 else 2
        near = process.extract(
            word, self.lexicon.vocabulary, scorer=OSA.distance, score_cutoff=slips, limit=None
        )
        ranked = sorted(
            (distance, not self._begins_phrase(other, following), -self.english.count(other), other)
            for other, distance, _ in near
            if other[0] == word[0] or sorted(other) == sorted(word)
        )
        if ranked and ranked[0][0] == 1:
            return ranked[0][-1]
        if any(OSA.distance(word, name) == 1 for name in self.names.near_words(word)[:3]):
            ranked = []
        return self.english.correction(word) or (ranked[0][-1] if ranked else None)

    def _begins_phrase(self, word: str, following: str) -> bool:
        """Whether the word names a value, alone or with the next: "science" before "fiction"."""
        return bool(self.lexicon.synonyms.find([word, following]).starting(0))


class Message:
    def __init__(self, text: str, knowledge: Knowledge, context: Context) -> None:
        self.knowledge, self.context = knowledge, context
        self.catalog, self.lexicon = knowledge.catalog, knowledge.lexicon
        self.text = normalize(text)
        self.tokens = _corrected(tokenize(self.text, self.lexicon.shorthand), knowledge)
        self.words = [token.word for token in self.tokens]
        self.cues = self.lexicon.cues.find(self.words)
        self.aspects = self.lexicon.aspects.find(self.words)

    @cached_property
    def story(self) -> dict[int, range]:
        """For each word that follows "about", "set in" or the like, the stretch that it is in."""
        stretches: dict[int, range] = {}
        for start in range(len(self)):
            if start not in stretches and self.subject_lead_until(start):
                end = start
                while self.word(end)[0].isalnum() and self.word(end) not in _ENDS_SUBJECT:
                    end += 1
                stretches |= dict.fromkeys(range(start, end), range(start, end))
        return stretches

    def __len__(self) -> int:
        return len(self.tokens)

    def word(self, position: int) -> str:
        """The word at a position; a full stop beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else "."

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def is_content(self, position: int) -> bool:
        """Whether the token could be part of a name or a topic."""
        word = self.word(position)
        return word[0].isalnum() and word not in self.lexicon.chatter

    def cue_from(self, position: int, *names: str) -> Span[str] | None:
        return next((cue for cue in self.cues.starting(position) if cue.meaning in names), None)

    def cue_until(self, position: int, *names: str) -> Span[str] | None:
        return next((cue for cue in self.cues.ending(position) if cue.meaning in names), None)

    def has_cue(self, start: int, end: int, *names: str) -> bool:
        return any(cue.meaning in names for cue in self.cues.within(start, end))

    def subject_lead_until(self, position: int) -> bool:
        """Whether "about" or the like ends here and introduces a subject."""
        lead = self.cue_until(position, "subject_lead")
        return lead is not None and not self.cue_until(position, "not_subject_lead")


def attributes(spans: Sequence[Span[Aspect]], *uses: str) -> list[Attribute]:
    """The attributes that the longest of these phrases speaks of, recorded ones first."""
    fitting = [span for span in spans if span.meaning.use in uses]
    longest = max((span.end - span.start for span in fitting), default=0)
    found = (span.meaning.attribute for span in fitting if span.end - span.start == longest)
    return sorted(dict.fromkeys(found), key=lambda attribute: attribute.column is None)


def _corrected(tokens: list[Token], knowledge: Knowledge) -> list[Token]:
    strange = [at for at, token in enumerate(tokens) if not knowledge.knows(token.word)]
    for order, at in enumerate(strange):
        token = tokens[at]
        following = tokens[at + 1].word if at + 1 < len(tokens) else "."
        fixed = knowledge.correction(token.word, following) if order < _MOST_CORRECTIONS else None
        # A capital marks a name, which must not be bent into some ordinary word.
        if token.capital and fixed not in knowledge.lexicon.vocabulary:
            fixed = None
        tokens[at] = replace(token, word=fixed or token.word, unknown=True)
    return tokens
