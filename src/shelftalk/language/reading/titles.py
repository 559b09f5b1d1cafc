"""Finding titles in a message.

Many titles are ordinary words, so a match counts only with evidence: quotes, capitals, words such
as "similar to" before it, or wording that the catalogue's prose does not otherwise use.
"""

import re
from collections.abc import Iterator

from shelftalk.catalog import Measure, TitleName
from shelftalk.catalog.words import words
from shelftalk.language.reading.mentions import Titles
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span

_LONGEST_TITLE = 16
_LONGEST_MISSPELT = 9
_LONGEST_SERIES = 40
_INDEFINITE = ("a", "an", "any", "some")
_NEVER_ALONE = {
    "the",
    "a",
    "an",
    "one",
    "two",
    "three",
    "and",
    "or",
    "what",
    "something",
    "anything",
}
_OPINIONS = {"like", "love", "enjoy", "hate", "dislike", "see", "watch", "want"}
_RARELY, _SOMETIMES = 3, 15
"""How many other items may use a phrase before it counts as a subject rather than a name."""


def find_titles(message: Message) -> Iterator[Span[Titles]]:
    """Every plausible mention. They may overlap."""
    ends: set[int] = set()
    for start, token in enumerate(message.tokens):
        if not token.key:
            continue
        led = is_title_led(message, start) or _continues_list(message, start, ends)
        candidates = (_Candidate(message, start, *match, led) for match in _matches(message, start))
        found = [candidate.span() for candidate in candidates if candidate.is_meant()]
        for span in found or (_misspelt(message, start) if led else ()):
            dated = _with_year(message, span)
            ends.add(dated.end)
            yield dated


def is_title_led(message: Message, start: int) -> bool:
    """Whether the words before a position announce a title."""
    before = message.word(start - 1)
    if message.cue_until(start, "noun"):
        return message.word(start - 2) == "the"
    if before == "like" and not message.word(start - 2)[0].isalnum():
        return True
    same_as = before == "as" and message.word(start - 3) == "same"
    return same_as or bool(message.cue_until(start, "title_lead"))


def _continues_list(message: Message, start: int, ends: set[int]) -> bool:
    joined = message.word(start - 1) in (",", "and", "or", "to", "with")
    return joined and (start - 1 in ends or start - 2 in ends)


def _matches(message: Message, start: int) -> Iterator[tuple[int, list[TitleName]]]:
    names = message.knowledge.names
    typed = corrected = ""
    for end in range(start + 1, min(start + _LONGEST_TITLE, len(message)) + 1):
        token = message.tokens[end - 1]
        typed += token.key
        corrected += token.word if token.unknown else token.key
        whole_word = end == len(message) or message.tokens[end].start != token.start
        if token.is_word and whole_word:
            matches = names.titles(typed) or (names.titles(corrected) if corrected != typed else [])
            if matches:
                yield end, matches


class _Candidate:
    """A stretch of a message that matches some titles, and the evidence that it means one."""

    def __init__(
        self, message: Message, start: int, end: int, matches: list[TitleName], led: bool
    ) -> None:
        self.message, self.start, self.end = message, start, end
        self.matches, self.led = matches, led
        self.tokens = message.tokens[start:end]
        self.content = [at for at in range(start, end) if message.is_content(at)]
        self.whole = [match.row for match in matches if match.whole]
        recent = (*message.context.focus, *message.context.listed)
        self.shown = [row for row in self.whole or [m.row for m in matches] if row in recent]
        self.closed = _is_closed(message, end)
        self.capitalised = any(token.capital for token in self.tokens) and all(
            message.tokens[at].capital or at == 0 for at in self.content
        )
        plural = message.cue_from(end, "noun") and message.word(end).endswith("s")
        self.as_series = bool(plural) or message.word(end) in ("series", "franchise", "trilogy")

    def span(self) -> Span[Titles]:
        every = tuple(match.row for match in self.matches[:_LONGEST_SERIES])
        if len(every) > 1 and (self.as_series or not (self.whole or self.shown)):
            return Span(self.start, self.end, Titles(every, series=True))
        typed = self.message.typed(self.start, self.end)
        spelled = self.message.knowledge.names.spelled_as
        rows = sorted(
            self.whole or every, key=lambda row: (not spelled(row, typed), row not in self.shown)
        )
        return Span(self.start, self.end, Titles(tuple(rows if self.whole else self.shown or rows)))

    def is_meant(self) -> bool:
        if all(token.quoted for token in self.tokens) and not self._is_in_longer_quote():
            return True
        if not self.shown and self._is_part_of_longer_name():
            return False
        if not self.content:
            return bool(self.whole) and self._plain_words_name_it()
        if all(self.message.words[at][0].isdigit() for at in self.content) and not self.capitalised:
            long_enough = len(self.message.words[self.content[0]]) > 2
            return self.led and self.closed and bool(self.whole) and long_enough
        if self.as_series:
            return len(self.matches) > 1 and (len(self.content) > 1 or self._is_distinctive())
        return self._is_spelled_alike() and self._is_placed_as_title()

    def _is_placed_as_title(self) -> bool:
        message, before = self.message, self.message.word(self.start - 1)
        several = len(self.content) > 1
        if self.led and (self.closed or self.capitalised):
            return True
        if self.capitalised and (several or self.shown or before in _OPINIONS):
            return True
        if self.capitalised and self.whole and self._elsewhere() <= 2 * _RARELY:
            return True
        if message.subject_lead_until(self.start) or before in ("in", "my"):
            return False
        if self.shown and several:
            return True
        indefinite = before in _INDEFINITE or self.tokens[0].word in _INDEFINITE
        if not self.closed or (indefinite and not self.capitalised):
            return False
        return (several or bool(self.whole)) and self._is_distinctive()

    def _is_in_longer_quote(self) -> bool:
        neighbours = self.message.tokens[max(self.start - 1, 0) : self.end + 1]
        return sum(token.quoted and token.is_word for token in neighbours) > sum(
            token.is_word for token in self.tokens
        )

    def _is_part_of_longer_name(self) -> bool:
        """Whether this is "Submarine" in "The Marmalade Submarine", or "the clown one"."""
        message = self.message
        if message.word(self.end) == "one" and not self.tokens[-1].capital:
            return True
        neighbours = (self.start - 1, self.end + (message.word(self.end) == "of"))
        return self.tokens[0].capital and any(
            message.is_content(at)
            and message.tokens[at].capital
            and not message.knowledge.names.values(message.tokens[at].key)
            for at in neighbours
        )

    def _plain_words_name_it(self) -> bool:
        """Whether words as plain as "up" or "it" are meant as a title."""
        message, word = self.message, self.tokens[0].word
        if self.tokens[0].capital or self.tokens[-1].capital:
            return word not in ("ok", "no", "yes", "please", "not")
        named = message.cue_until(self.start, "noun") or message.word(self.start - 1) == "called"
        last = not message.word(self.end)[0].isalnum()
        opens = not message.word(self.start - 1)[0].isalnum()
        if word in ("her", "us", "up") and opens and len(self.tokens) == 1:
            return message.word(self.end) in ("was", "is", "really", "has", "made")
        pronoun = message.cue_from(
            self.start, "singular_pronoun", "plural_pronoun", "person_pronoun"
        )
        if pronoun or word in _NEVER_ALONE:
            return self.led and bool(named) and last
        if opens and len(self.tokens) > 1:
            return message.word(self.end) == "was"
        strong = message.cue_until(self.start, "similar", "praise") or (
            message.word(self.start - 1) in ("directed", "wrote")
        )
        return self.led and bool(strong or named) and last

    def _is_spelled_alike(self) -> bool:
        """Keys ignore plurals, but "zombies" does not name "Zombie"."""
        if len(self.content) > 1:
            return True
        token = self.message.tokens[self.content[0]]
        typed = {token.word, *words(self.message.typed(self.content[0], self.content[0] + 1))}
        titles = [words(self.message.catalog.titles[match.row]) for match in self.matches]
        # A match through an item's other title has none of these words at all.
        translated = not any(word[:3] == token.key[:3] for title in titles for word in title)
        return translated or any(typed & {*title, "".join(title)} for title in titles)

    def _elsewhere(self) -> int:
        """How many other items use these words."""
        mentions = self.message.knowledge.index.mentioning(self.message.typed(self.start, self.end))
        return len(set(mentions[:1000].tolist()) - {match.row for match in self.matches})

    def _is_distinctive(self) -> bool:
        """Whether the catalogue uses these words as a name rather than as a subject."""
        message, knowledge = self.message, self.message.knowledge
        elsewhere = self._elsewhere()
        if len(self.content) > 1:
            return elsewhere <= _RARELY
        if message.cue_from(self.content[0], "noun") or message.aspects.starting(self.end - 1):
            return False
        definite = self.tokens[0].word == "the" and any(
            words(message.catalog.titles[match.row])[:1] == ["the"] for match in self.matches[:1]
        )
        if self.capitalised:
            return definite or elsewhere <= _SOMETIMES
        rare = knowledge.english.count(message.words[self.content[0]]) < knowledge.english.RARE
        return elsewhere <= _RARELY and (rare or definite)


def _is_closed(message: Message, end: int) -> bool:
    """Whether a noun phrase can end here."""
    return (
        not message.is_content(end)
        or bool(message.cue_from(end, "noun", "general"))
        or bool(message.aspects.starting(end))
        or (
            message.word(end + 1) == "?"
            and bool(message.knowledge.names.values(message.tokens[end].key))
        )
        or bool(re.fullmatch(r"\d{4}", message.word(end)))
    )


def _misspelt(message: Message, start: int) -> list[Span[Titles]]:
    """The longest stretch after a lead that is nearly a title."""
    end = start
    while end < min(start + _LONGEST_MISSPELT, len(message)) and message.tokens[end].is_word:
        end += 1
    for stop in range(end, start, -1):
        content = [message.tokens[at] for at in range(start, stop) if message.is_content(at)]
        plausible = len(content) > 1 or any(token.unknown for token in content)
        if not (plausible and message.is_content(stop - 1) and _is_closed(message, stop)):
            continue
        if match := message.knowledge.names.near_title(message.typed(start, stop)):
            return [Span(start, stop, Titles((match.row,)))]
    return []


def _with_year(message: Message, span: Span[Titles]) -> Span[Titles]:
    """Let "Dune (2021)" or "Dune from 2021" choose between items of one name."""
    years = message.catalog.number(Measure.YEAR)
    at = span.end + (message.word(span.end) in (",", "from"))
    if years is None or not re.fullmatch(r"[0-9]{4}", message.word(at)):
        return span
    rows = tuple(row for row in span.meaning.rows if years.values[row] == int(message.word(at)))
    if rows:
        return Span(span.start, at + 1, Titles(rows))
    bracketed = message.typed(at - 1, at) == "("
    return Span(span.start, at + 1, span.meaning) if bracketed else span
