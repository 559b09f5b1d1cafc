"""Finding the products that a message names: by a code, or by words of a title and its brand.

A shop's titles are long and made of ordinary words, so people give only part of one, and the model
cannot tell from the message alone that it is a name. The catalogue can.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from shelftalk.catalog.columns import SKU
from shelftalk.catalog.words import singular, spelled, words
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import ASKING, Act, Kind, Role
from shelftalk.language.reading.message import Mention, Message
from shelftalk.language.reading.tokens import Token, text_of

_MOST_TOKENS, _MOST_ROWS, _RARE = 48, 60, 2
_CODE = re.compile(r"(?=.*\d)(?:(?=.*[a-z])[a-z\d][\w./-]{3,}|\d{5,})", re.IGNORECASE)
_JOINING = {"the", "a", "an", "in", "of", "and", "with", "for"}
_ROLES = {Act.LIKE: Role.LIKE, Act.ACCEPT: Role.TAKE, Act.SEEN: Role.SEEN}


@dataclass(frozen=True)
class _Name:
    start: int
    end: int
    row: int
    share: float
    """Of the title's words."""
    distinctive: bool
    """Whether the words could not just as well describe a wish."""


def with_products(message: Message, knowledge: Knowledge) -> Message:
    if not knowledge.catalog.lists_products or Act.FOREIGN in message.acts:
        return message
    tokens, asking = message.tokens[:_MOST_TOKENS], not message.acts.isdisjoint(ASKING)
    about_items = Act.OPTIONS not in message.acts and asking
    names = [*_by_code(tokens, knowledge), *_Titles(tokens, knowledge).names()]
    taken: set[int] = set()

    def rank(name: _Name) -> tuple[int, int, float]:
        return name.start - name.end, name.start, -name.share

    for _, equals in groupby(sorted(set(names), key=lambda n: (rank(n), n.row)), rank):
        best, *others = equals
        span = range(best.start, best.end)
        if taken.isdisjoint(span) and (best.distinctive or (about_items and best.share == 1)):
            taken.update(span)
            message = _naming(
                message, span, (best.row, *(other.row for other in others)), knowledge
            )
    return message


def _naming(message: Message, span: range, rows: tuple[int, ...], knowledge: Knowledge) -> Message:
    catalog = knowledge.catalog
    covered = [m for m in message.mentions if m.start < span.stop and m.end > span.start]
    if any(m.kind is Kind.TITLE and m.rows and m.end - m.start >= len(span) for m in covered):
        return message
    if len({catalog.titles[row].casefold() for row in rows}) > 1 and message.acts.isdisjoint(
        ASKING
    ):
        return message
    asking = Act.OPTIONS not in message.acts and not message.acts.isdisjoint(ASKING)
    own = [m.role for m in covered if m.is_item or m.role in (Role.AVOID, Role.NONE)]
    implied = (role for act, role in _ROLES.items() if act in message.acts)
    role = Role.ASK if asking else next(iter(own), next(implied, Role.WANT))
    text = text_of(message.tokens[span.start : span.stop])
    named = Mention(
        span.start, span.stop, text, Kind.TITLE, role, 1.0, rows=rows, series=len(rows) > 1
    )
    mentions = sorted(
        [*(m for m in message.mentions if m not in covered), named], key=lambda m: m.start
    )
    chances = message.chances | dict.fromkeys((Act.OFFTOPIC, Act.ASIDE, Act.OPTIONS), 0.0)
    return replace(message, chances=chances, mentions=mentions)


def _by_code(tokens: Sequence[Token], knowledge: Knowledge) -> Iterator[_Name]:
    """An id, or a code that only one row has. A figure with a unit is none."""
    catalog, start = knowledge.catalog, 0
    skus = next((text for text in catalog.texts.values() if text.label == SKU), None)
    for end, token in enumerate(tokens, 1):
        if not tokens[start].key:
            start = end
        elif token.key and not _is_joined(tokens[end - 1 : end + 2]):
            code = text_of(tokens[start:end])
            if _CODE.fullmatch(code):
                rows = {catalog.row(one) for one in (code, code.upper()) if not code.isdigit()}
                holders = knowledge.index.mentioning(code)[:_MOST_ROWS].tolist() if skus else []
                rows |= {r for r in holders if skus and code.lower() in skus.values[r].lower()}
                yield from (_Name(start, end, row, 1, True) for row in rows if row is not None)
            start = end
        if start == len(tokens):
            return


def _is_joined(tokens: Sequence[Token]) -> bool:
    """Whether the first token goes on, through a hyphen or the like, into a third."""
    return len(tokens) == 3 and " " not in text_of(tokens) and tokens[1].text in "-_./"


class _Titles:
    def __init__(self, tokens: Sequence[Token], knowledge: Knowledge) -> None:
        self._tokens, self._knowledge, self._catalog = tokens, knowledge, knowledge.catalog
        self._chatter = knowledge.lexicon.chatter
        self._places = [at for at, token in enumerate(tokens) if token.key]
        self._keys = [self._key(tokens[at]) for at in self._places]

    def names(self) -> Iterator[_Name]:
        for at, key in enumerate(self._keys):
            rows = self._knowledge.index.naming(key) if key not in self._chatter else ()
            if len(rows) <= _MOST_ROWS:
                for row in dict.fromkeys(self._catalog.works[list(rows)].tolist()):
                    yield from filter(None, [self._name(at, row)])

    def _key(self, token: Token) -> str:
        names, word = self._knowledge.names, token.word
        if len(word) < 5 or self._knowledge.index.word_count(word):
            return token.key
        if len(word) < 8 and self._knowledge.english.count(word) >= self._knowledge.english.RARE:
            return token.key
        return singular(next(iter(names.near_words(word)), word))

    def _name(self, at: int, row: int) -> _Name | None:
        """The longest stretch around a word that has only words of this row's title and labels."""
        catalog, keys = self._catalog, self._keys
        title = _keys(catalog.titles[row])
        closed = [facet for facet in catalog.facets.values() if not (facet.loose or facet.flag)]
        labels = set().union(*(_keys(v) for facet in closed for v in facet.values_of(row)))
        if keys[at] not in title - labels:
            return None
        start, end, known = at, at + 1, title | labels
        while start and keys[start - 1] in known:
            start -= 1
        while end < len(keys) and keys[end] in known:
            end += 1
        while keys[start] in self._chatter and keys[start] not in title:
            start += 1
        while keys[end - 1] in self._chatter and keys[end - 1] not in title:
            end -= 1
        said, tokens = set(keys[start:end]), [self._tokens[n] for n in self._places[start:end]]
        own = title - labels - _JOINING or title
        share = len(said & own) / len(own)
        pairs = zip(tokens, keys[start:end], strict=True)
        proper = any(self._is_proper(token, key) for token, key in pairs if key in title - labels)
        brands = (f for f in closed if self._knowledge.lexicon.kind_of(f.name) == "brand")
        branded = any(said & _keys(name) for facet in brands for name in facet.values_of(row))
        before = self._tokens[self._places[start - 1]].word if start else ""
        if share < 1:
            distinctive = proper and (branded or before == "the") and len(said) > (before != "the")
        elif len(said) == 1:
            distinctive = proper and before == "the"
        else:
            alone = len(tokens) == len(keys) and self._is_rare(said & own)
            distinctive = proper or alone or (branded and before not in ("a", "an"))
        first, last = self._places[start], self._places[end - 1]
        return _Name(first, last + 1, row, share, distinctive)

    def _is_proper(self, token: Token, key: str) -> bool:
        """Whether a word is written as a name, or is no ordinary word."""
        if key in self._chatter or token.word.isdigit():
            return False
        shouting = all(other.text.isupper() for other in self._tokens if other.text.isalpha())
        capital = token.text[0].isupper() and token is not self._tokens[0] and not shouting
        unheard = not self._knowledge.english.count(token.word) and self._is_rare({key})
        return capital or unheard

    def _is_rare(self, keys: set[str]) -> bool:
        index, titles = self._knowledge.index, self._catalog.titles
        holders = (index.naming(key)[:_MOST_ROWS].tolist() for key in keys)
        return any(len({titles[row].casefold() for row in rows}) <= _RARE for rows in holders)


def _keys(name: str) -> set[str]:
    return set(map(singular, words(spelled(name))))
