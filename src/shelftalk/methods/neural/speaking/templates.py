"""Lines as tokens, with their titles spelled or as slots, and the words that a reply may use."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.scripts import Lesson, Line

SLOT, END, USER, SYSTEM = MARKERS = ("slot", "end", "user", "system")
"""A speaking model's backbone has these markers, and perhaps more."""

Template = tuple[str, ...]
"""The pieces of text around the slots, so one more than there are slots."""

WORD = re.compile(r"\w+(?:['’]\w+)*")
_SENTENCE_END = re.compile(r"[.!?]")


def spelled(line: Line, backbone: Backbone) -> list[int]:
    """The marker of its speaker, and its text."""
    return [backbone.marker[SYSTEM if line.by_system else USER], *backbone.encode(f" {line.text}")]


def as_template(line: Line, backbone: Backbone) -> list[int]:
    """Its text with a slot for each title, and then the end marker."""
    tokens: list[int] = []
    for place, part in enumerate(line.parts):
        if isinstance(part, int):
            tokens.append(backbone.marker[SLOT])
        else:
            tokens += backbone.encode(part.rstrip() if place else f" {part.rstrip()}")
    return [*tokens, backbone.marker[END]]


def as_text(tokens: Sequence[int], backbone: Backbone) -> Template:
    pieces: list[list[int]] = [[]]
    for token in tokens:
        if token == backbone.marker[SLOT]:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return tuple(map(backbone.decode, pieces))


def reply_tokens(lessons: Sequence[Lesson], backbone: Backbone, most: int | None) -> list[int]:
    """The commonest tokens of the system's lines. With no limit none, which stands for all."""
    if most is None:
        return []
    tokens = (token for line in _replies(lessons) for token in as_template(line, backbone))
    counts = Counter(token for token in tokens if token < backbone.words)
    return sorted(token for token, _ in counts.most_common(most)) or [0]


def plain_words(lessons: Sequence[Lesson]) -> list[str]:
    """The system's words, in lower case, without names and numbers, which could be untrue."""
    votes: Counter[str] = Counter()
    for line in _replies(lessons):
        text = ".".join(part for part in line.parts if isinstance(part, str))
        for sentence in _SENTENCE_END.split(text):
            for place, word in enumerate(WORD.findall(sentence)):
                is_name = place and word[0].isupper() and not re.match(r"I\b", word)
                # One capital inside a sentence outweighs a careless spelling or two.
                votes[word.lower()] += -3 if is_name else 1
    return sorted(word for word, vote in votes.items() if vote > 0 and not re.search(r"\d", word))


def _replies(lessons: Sequence[Lesson]) -> Iterator[Line]:
    return (line for lesson in lessons for line in lesson.lines if line.by_system)
