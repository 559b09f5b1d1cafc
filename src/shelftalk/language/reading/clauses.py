"""Cutting a message into clauses, each of which gets one intent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any, TypeVar, overload

from shelftalk.language.meaning import Intent
from shelftalk.language.reading.mentions import Limit, Mention, Positions, Stranger, Titles, Values
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span

M = TypeVar("M")
N = TypeVar("N")

_LIST_WORDS = {"and", "or", "nor", "the", "a", "an", "any", "either", "please", "stuff", "ones"}


@dataclass(eq=False)
class Clause:
    """Filled in step by step: first its extent, then its mentions, polarity and intent."""

    message: Message
    start: int
    end: int
    mentions: list[Span[Mention]]
    negated: set[int] = field(default_factory=set)
    """Where the unwanted mentions start."""
    intent: Intent = Intent.WISH

    @property
    def words(self) -> list[str]:
        return self.message.words[self.start : self.end]

    @property
    def is_question(self) -> bool:
        return self.message.word(self.end) == "?"

    def has(self, *cues: str) -> bool:
        """Whether one of these cues occurs outside any name."""
        named = [span for span in self.mentions if isinstance(span.meaning, Titles | Values)]
        return any(
            cue.meaning in cues and not any(s.start <= cue.start < s.end for s in named)
            for cue in self.message.cues.within(self.start, self.end)
        )

    @overload
    def of(self, kind: type[M], /) -> list[Span[M]]: ...
    @overload
    def of(self, kind: type[M], other: type[N], /) -> list[Span[M | N]]: ...
    @overload
    def of(self, *kinds: type[Mention]) -> list[Span[Mention]]: ...
    def of(self, *kinds: type[Any]) -> list[Span[Any]]:
        return [span for span in self.mentions if isinstance(span.meaning, kinds)]

    def pattern(self) -> str:
        """The clause with its names replaced by placeholders, as in the intent examples."""
        starts = {span.start: span for span in self.mentions}
        parts, at = [], self.start
        while at < self.end:
            if at in starts and (placeholder := self._placeholder(starts[at])):
                parts.append(placeholder)
                at = starts[at].end
                continue
            word = self.message.words[at]
            noun = self.message.cue_until(at + 1, "noun")
            if word[0].isalnum():
                parts.append("{noun}" if noun and noun.start == at else word)
            at += 1
        return " ".join(parts) + "?" * self.is_question

    def _placeholder(self, span: Span[Mention]) -> str | None:
        match span.meaning:
            case Values(person=person):
                return "{person}" if person else "{value}"
            case Titles():
                return "{title}"
            case Stranger(announced=True):
                titled = self.message.cue_until(span.start, "title_lead")
                return "{title}" if titled else "{person}"
            case Limit():
                return "{range}"
        return None


def split(message: Message, mentions: Sequence[Span[Mention]]) -> list[Clause]:
    inside = {at for span in mentions for at in range(span.start + 1, span.end)}
    cuts = sorted({0, len(message), *(at for at in _cuts(message, mentions) if at not in inside)})
    clauses = []
    for start, end in pairwise(cuts):
        while start < end and message.words[start] in ".,?":
            start += 1
        if start < end:
            within = [span for span in mentions if start <= span.start < end]
            clauses.append(Clause(message, start, end, within))
    return clauses


def _cuts(message: Message, mentions: Sequence[Span[Mention]]) -> Iterator[int]:
    named = {at for span in mentions for at in range(span.start, span.end)}
    items = {
        at for s in mentions if isinstance(s.meaning, Titles | Positions) for at in (s.start, s.end)
    }
    for at, token in enumerate(message.tokens):
        if token.ends_sentence:
            yield at
        elif token.word == ",":
            in_list = {at, at + 1} <= items or _list_goes_on(message, at, named)
            if not in_list:
                yield at
        elif at in named or _is_idiom(message, at) or excepts(message, at):
            continue
        elif message.cue_from(at, "boundary"):
            yield at
        elif message.cue_from(at, "opener") and not message.cue_until(at, "joiner", "unconcerned"):
            after_lead = message.word(at - 1) in ("so", "and", "but", "ok", "well", "because")
            if (
                not after_lead
                and not _is_inverted(message, at)
                and not (token.word == "i" and at - 1 in named)
            ):
                yield at


def _is_inverted(message: Message, at: int) -> bool:
    """Whether this is the verb of a question that is under way: "which brands do you have"."""
    if message.word(at) not in ("do", "have", "can", "could"):
        return False
    earlier = takewhile(str.isalnum, reversed(message.words[max(at - 6, 0) : at]))
    return any(word in ("what", "which", "how", "whose") for word in earlier)


def excepts(message: Message, at: int) -> bool:
    """Whether this is the "but" of "any colour but red"."""
    named = any(span.meaning.use == "nouns" for span in message.aspects.ending(at))
    general = message.word(at - 2) in ("any", "every") and (named or message.cue_until(at, "noun"))
    return message.word(at) == "but" and bool(general) and message.is_content(at + 1)


def _is_idiom(message: Message, at: int) -> bool:
    """Whether this word ends a phrase such as "anything but"."""
    cue = message.cue_until(at + 1, "negation", "false_negation")
    return cue is not None and cue.start < at


def _list_goes_on(message: Message, comma: int, named: set[int]) -> bool:
    """Whether a comma is the kind in "no horror, war or westerns"."""
    if comma - 1 not in named and not message.is_content(comma - 1):
        return False
    joined = False
    for at in range(comma + 1, len(message) + 1):
        word = message.word(at)
        joined = joined or word in ("and", "or", "nor")
        if word in ".?" or (joined and (at in named or message.is_content(at))):
            return joined and word not in ".?"
        if not (at in named or message.is_content(at) or word in _LIST_WORDS or word == ","):
            return False
    return False
