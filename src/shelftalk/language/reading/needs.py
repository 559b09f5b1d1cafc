"""Set phrases for whom an item is for and what it must lack: "men's", "nut-free", "coeliac".

They become limits that the text of a row can meet. Where a column holds the very phrase, the model
links it like any other value.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

from shelftalk.catalog.words import name_key, singular, words
from shelftalk.language.lexicon import table
from shelftalk.language.phrases import Phrases, Span
from shelftalk.language.reading.proposals import Proposer
from shelftalk.language.reading.tokens import Token, key_of, text_of
from shelftalk.preferences import Audience, AvoidText, Value, Want
from shelftalk.retrieval import Index

Need = Span[Audience | AvoidText | Want]

_LACKING = {"free", "allergy", "intolerant", "intolerance"}
_EXCLUDING = ("without", "free from", "free of", "allergic to", "intolerant to")
_NO_SUBSTANCE = {"feel", "hand", "stress", "hassle", "risk", "duty", "tax", "care", "fuss", "guilt"}
_BEFORE_PERSON = {
    "a",
    "an",
    "my",
    "our",
    "the",
    "little",
    "older",
    "younger",
    "year",
    "old",
    "teenage",
}


class Needs:
    def __init__(self, proposer: Proposer, index: Index) -> None:
        self._proposer, self._index = proposer, index

    def find(self, tokens: Sequence[Token]) -> list[Need]:
        if not self._index.catalog.lists_products:
            return []
        places = [at for at, token in enumerate(tokens) if token.key]
        said = [tokens[at] for at in places]
        found = (*self._lacking(said), *self._genders(said))
        return [Span(places[n.start], places[n.end - 1] + 1, n.meaning) for n in found]

    def _lacking(self, said: Sequence[Token]) -> Iterator[Need]:
        lexicon = self._proposer.lexicon
        spans = list(_diets().find([token.word for token in said]).within(0, len(said)))
        for at in range(1, len(said)):
            first, before = at - 1, " ".join(token.word for token in said[max(at - 2, 0) : at])
            if lexicon.members(said[at].word) and before.endswith(_EXCLUDING):
                spans.append(Span(first, at + 1, said[at].word))
            if singular(said[at].word) not in _LACKING or not self._is_substance(said[first]):
                continue
            # "Gluten and dairy free".
            while (
                first > 1
                and said[first - 1].word in ("and", "or")
                and lexicon.members(said[first - 2].word)
            ):
                spans.append(Span(first - 2, first - 1, said[first - 2].word))
                first -= 2
            spans.append(Span(at - 1, at + 1, text_of(said[at - 1 : at]).lower()))
        for span in spans:
            if not self._values(key_of(said[span.start : span.end])):
                marked = self._values(f"{span.meaning} free")
                yield Span(
                    span.start, span.end, Want(marked) if marked else lexicon.ban(span.meaning)
                )

    def _is_substance(self, token: Token) -> bool:
        lexicon = self._proposer.lexicon
        if token.word in lexicon.chatter or token.key in _NO_SUBSTANCE:
            return False
        mentioned = self._index.word_count(token.word) or self._index.word_count(
            f"{token.word} free"
        )
        return bool(mentioned or lexicon.members(token.word))

    def _values(self, name: str) -> tuple[Value, ...]:
        """The values of closed facets that have this name."""
        found = (one for one in self._proposer.names.values(name_key(name)) if one.whole)
        pairs = ((self._index.catalog.facets[one.column], one.code) for one in found)
        return tuple(Value(f.name, f.values[code]) for f, code in pairs if not f.loose)

    def _genders(self, said: Sequence[Token]) -> Iterator[Need]:
        for at, token in enumerate(said):
            who, alone = _gender_words().get(singular(token.key), (None, False))
            if who is None or not self._index.claims.has_genders:
                continue
            start = at
            while start and (
                said[start - 1].word in _BEFORE_PERSON or said[start - 1].word.isdigit()
            ):
                start -= 1
            introduced = start > 0 and said[start - 1].word in ("for", "im", "am")
            if alone or introduced or token.word in ("men", "mens", "women", "womens", "ladies"):
                yield Span(at, at + 1, Audience(who))


def age_named(text: str) -> float | None:
    """The age of a "toddler"; 0 for any child; None if the words are not about a child."""
    ages: dict[str, float] = table("needs")["ages"]
    named = [ages[key] for word in words(text) if (key := singular(singular(word))) in ages]
    return max(named, default=None)


@cache
def _diets() -> Phrases[str]:
    return Phrases(table("needs")["diets"].items())


@cache
def _gender_words() -> dict[str, tuple[Literal["men", "women"], bool]]:
    return {
        singular(name_key(word)): (who, kind == "words")
        for who, lists in table("needs")["genders"].items()
        for kind in ("words", "people")
        for word in lists[kind]
    }
