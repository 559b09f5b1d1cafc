"""Tables of phrases, and where their phrases occur in a message."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from shelftalk.catalog.words import singular, words

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Span(Generic[T_co]):
    """Tokens `start` up to `end`, and what they mean."""

    start: int
    end: int
    meaning: T_co


class Found(Generic[T]):
    """Every occurrence of a table's phrases. They may overlap; longer ones are given first."""

    def __init__(self, spans: Iterable[Span[T]]) -> None:
        self._starting: dict[int, list[Span[T]]] = defaultdict(list)
        self._ending: dict[int, list[Span[T]]] = defaultdict(list)
        for span in sorted(spans, key=lambda span: span.start - span.end):
            self._starting[span.start].append(span)
            self._ending[span.end].append(span)

    def starting(self, position: int) -> Sequence[Span[T]]:
        return self._starting.get(position, ())

    def ending(self, position: int) -> Sequence[Span[T]]:
        return self._ending.get(position, ())

    def within(self, start: int, end: int) -> Iterator[Span[T]]:
        for position in range(start, end):
            yield from (span for span in self.starting(position) if span.end <= end)


class Phrases(Generic[T]):
    """Phrases and their meanings, matched word by word whatever the plural."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._meanings: dict[tuple[str, ...], list[T]] = defaultdict(list)
        self._openings: set[tuple[str, ...]] = set()
        self.vocabulary: set[str] = set()
        for phrase, meaning in entries:
            parts = words(phrase) or [phrase]
            self.vocabulary.update(parts)
            key = tuple(map(singular, parts))
            self._meanings[key].append(meaning)
            self._openings.update(key[:length] for length in range(1, len(key) + 1))

    def __iter__(self) -> Iterator[tuple[str, T]]:
        """Each phrase, in the form that it is matched by, with each of its meanings."""
        for key, meanings in self._meanings.items():
            yield from ((" ".join(key), meaning) for meaning in meanings)

    def find(self, message: Sequence[str]) -> Found[T]:
        return Found(self._occurrences(tuple(map(singular, message))))

    def _occurrences(self, stems: tuple[str, ...]) -> Iterator[Span[T]]:
        for start in range(len(stems)):
            for end in range(start + 1, len(stems) + 1):
                if stems[start:end] not in self._openings:
                    break
                for meaning in self._meanings.get(stems[start:end], ()):
                    yield Span(start, end, meaning)
