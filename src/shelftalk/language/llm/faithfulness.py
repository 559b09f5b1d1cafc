"""Whether a model's version of a line says what the line said, and names nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from shelftalk.catalog.titles import split_year
from shelftalk.catalog.words import name_key, singular, words
from shelftalk.dialogue import Item
from shelftalk.language.reading.knowledge import Knowledge

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ADDRESS = re.compile(r"\w+://\S+|\b[\w-]+\.[a-z]{2,}\b")
_MARKED = re.compile(r"[\"“„«「『《*_`]+([^\"“”„«»「」『』《》*_`]+)[\"”“»」』》*_`]")
_QUOTATION = re.compile(r'says: "(.+)"')
_SENTENCE_END = re.compile(r"[.!?。！？¡¿]")
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_QUESTION_MARK = re.compile(r"[?？؟;]")
_DENIAL = re.compile(r"n['’]t\b|\b(?:no|not|none|nothing|never|neither|cannot|without)\b", re.I)
_LONGEST_TITLE = 8
_NEW = 0.75
"""The share of an English line's words that may give way to others."""
_SLACK = 60
"""The characters that any line may grow by, besides doubling."""


class Checker:
    """Checks the lines of one reply. `language` is English, or else what the model called it."""

    def __init__(self, knowledge: Knowledge, items: Sequence[Item], language: str) -> None:
        self._knowledge, self._items = knowledge, items
        self._english = language == "English"
        self._capitalises_nouns = name_key(language) in ("german", "deutsch", "de")

    def fault(self, draft: str, line: str) -> str | None:
        """What is wrong with the model's line, if anything, in words that never quote it."""
        if not line.isprintable() and any(unicodedata.category(c) == "Cc" for c in line):
            return "it added lines"
        if not len(draft) / (2 if self._english else 5) <= len(line) <= 2 * len(draft) + _SLACK:
            return "it was too long or too short"
        if self._titles_in(line) != self._titles_in(draft):
            return "it changed the items"
        if self._adds_a_name(draft, line):
            return "it named something else"
        if _figures(line) != _figures(draft) or self._loses_a_fact(draft, line):
            return "it changed a fact"
        if self._english and not all(quote in line for quote in _QUOTATION.findall(draft)):
            return "it changed a quotation"
        if self._english and len(set(words(draft)) - set(words(line))) > _NEW * len(words(draft)):
            return "it said something else"
        if "?" in draft and not (_QUESTION_MARK.search(line) or "か" in line):
            return "it dropped the question"
        return None

    def _titles_in(self, text: str) -> list[str]:
        titles = (" ".join(split_year(item.title)[0].split()) for item in self._items)
        return sorted((title for title in titles if title in text), key=text.index)

    def _adds_a_name(self, draft: str, line: str) -> bool:
        known = set(map(singular, words(draft)))
        if set(_ADDRESS.findall(line)) - set(_ADDRESS.findall(draft)):
            return True
        if len(_MARKED.findall(line)) > len(_MARKED.findall(draft)):
            return True
        suspects = (*self._name_like(line), *self._catalogue_titles(line))
        return any(not known.issuperset(map(singular, words(name))) for name in suspects)

    def _name_like(self, line: str) -> Iterator[str]:
        """Words with a capital that no sentence needs and, in English, words that are rare."""
        english = self._knowledge.english
        for sentence in _SENTENCE_END.split(line):
            found = _WORD.findall(sentence)
            capitals = [at > 0 and _is_capitalised(word) for at, word in enumerate(found)]
            for at, word in enumerate(found):
                if capitals[at] and (not self._capitalises_nouns or capitals[at - 1]):
                    yield word
                elif self._english and word.isalpha():
                    yield from [word] * (english.count(word.lower()) < english.RARE)

    def _catalogue_titles(self, line: str) -> Iterator[str]:
        """Titles that could not be ordinary speech: several words, or one with a capital."""
        found, chatter = _WORD.findall(line), self._knowledge.lexicon.chatter
        for start in range(len(found)):
            for end in range(start + 1, min(start + _LONGEST_TITLE, len(found)) + 1):
                phrase = " ".join(found[start:end])
                telling = sum(word not in chatter for word in words(phrase))
                titles = self._knowledge.names.titles(name_key(phrase))
                if telling >= 2 - phrase[0].isupper() and any(title.whole for title in titles):
                    yield phrase

    def _loses_a_fact(self, draft: str, line: str) -> bool:
        """Names must stay in any language. Plain values and denials can be checked in English."""
        if self._english and bool(_DENIAL.search(draft)) != bool(_DENIAL.search(line)):
            return True
        return not self._values_in(draft) <= self._values_in(line) or (
            self._english and not self._values_in(line) <= self._values_in(draft)
        )

    def _values_in(self, text: str) -> set[str]:
        facets, names = self._knowledge.catalog.facets, self._knowledge.names
        found = words(text)
        spans = ((at, at + length) for at in range(len(found)) for length in (1, 2, 3, 4))
        keys = {name_key(" ".join(found[start:end])) for start, end in spans}
        if self._english:
            return {key for key in keys if any(value.whole for value in names.values(key))}
        # Some scripts put no space around a name, so it is looked for as it is written.
        cells = (
            item.fields.get(f.name) for item in self._items for f in facets.values() if f.people
        )
        return {name for cell in cells if isinstance(cell, list) for name in cell if name in text}


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and re.split("['’]", word)[0] != "I"


def _figures(text: str) -> set[str]:
    """Without separators, which differ between languages."""
    return {re.sub(r"\D", "", figure) for figure in _FIGURE.findall(text)}
