"""Which titles a message gives away. A user who names their target makes any method look good."""

import re
from collections.abc import Iterator, Mapping, Sequence

from shelftalk.catalog.titles import in_figures, title_forms, without_article
from shelftalk.catalog.words import singular, words
from shelftalk.language.english import English

_TOKEN = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?!s\b)(?=\w))*|['’]s\b|&")
_OPENING_MARK, _CLOSING_MARK = re.compile(r"[\"“'‘«*_]$"), re.compile(r"[.,!?]?[\"”'’»*_]")
_YEAR = re.compile(r"\s*\(\d{4}\)")
_NAMING = re.compile(r"\b(?:called|titled|named) $", re.I)
_SPOKEN_OF = re.compile(r" (?:is|was)\b")
_SENTENCE_START = re.compile(r"(?:^|[.!?:…\n])[\W_]*$")
_EVERYDAY = 300_000
"""Words as frequent as this meet by chance: "something new"."""

Span = tuple[int, int]


class Leaks:
    """Titles are matched word by word, whatever their case, article and year.

    One that could be ordinary speech, such as "Up", counts only where it is written as a title.
    """

    def __init__(self) -> None:
        self._english = English()

    def named(
        self, text: str, titles: Mapping[str, str], wishes: Sequence[str], shown: Sequence[str]
    ) -> tuple[str, ...]:
        """The keys of the titles that it names, other than within a wish or a shown title."""
        pieces = _pieces(text)
        fair = [span for name in (*wishes, *shown) for span, _ in _occurrences(pieces, name)]
        familiar = {singular(word) for name in wishes for word in words(name)}
        return tuple(
            key
            for key, title in titles.items()
            if any(
                not any(start <= span[0] and span[1] <= end for start, end in fair)
                and self._is_title(text, span, form, familiar)
                for span, form in _occurrences(pieces, title)
            )
        )

    def _is_title(self, text: str, span: Span, form: Sequence[str], familiar: set[str]) -> bool:
        before, written, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
        if _OPENING_MARK.search(before) and _CLOSING_MARK.match(after):
            return True
        if _YEAR.match(after) or _NAMING.search(before):
            return True
        core = without_article(" ".join(form)).split()
        counts = [self._english.count(word) for word in core if singular(word) not in familiar]
        if not counts or "".join(core).isdigit():
            return False
        rarest = min(counts)
        if len(core) > 1 and (rarest < _EVERYDAY or len(core) > 3):
            return True
        as_a_name = len(form) > 1 or _SPOKEN_OF.match(after)
        if rarest < (English.COMMON if as_a_name else English.RARE):
            return True
        if _SENTENCE_START.search(before):
            written = written[1:]
        # A word in capitals throughout is shouted, not named.
        return re.search(r"\b[A-Z][a-z]", written) is not None


def _pieces(text: str) -> list[tuple[str, Span]]:
    """Folded words with their places. A final "'s" stands apart, so "Alien's" holds "Alien"."""
    return [(word, found.span()) for found in _TOKEN.finditer(text) for word in words(found[0])]


def _occurrences(pieces: list[tuple[str, Span]], title: str) -> Iterator[tuple[Span, list[str]]]:
    """Spaces are passed over inside a title ("Spiderman"), but its ends are those of words."""
    whole = title_forms(title).whole
    for form in map(words, dict.fromkeys([*whole, *map(in_figures, whole)])):
        wanted = "".join(form)
        for first, (_, (start, _)) in enumerate(pieces):
            said = ""
            for word, (_, end) in pieces[first : first + 2 * len(form)]:
                said += word
                if said == wanted:
                    yield (start, end), form
                if not wanted.startswith(said):
                    break
