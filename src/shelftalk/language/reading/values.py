"""Finding facet values in a message: whole, by surname, by synonym or misspelt."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from shelftalk.catalog import ValueName
from shelftalk.catalog.words import fold, name_key, singular, words
from shelftalk.language.lexicon import AnyOf
from shelftalk.language.reading.mentions import Values
from shelftalk.language.reading.message import Message, attributes
from shelftalk.language.reading.phrases import Span
from shelftalk.preferences import Value, Want

_LONGEST_NAME = 6
_MOST_OPTIONS = 40
_DOMINANCE = 3.0
"""One reading of a name wins outright when its items are this many times as popular."""
_PRAISE = {"good", "great", "best", "top", "nice", "fine", "other", "some", "any", "more", "new"}
_WEAK_LEADS = {"with", "in", "from", "for"}


def find_values(message: Message) -> Iterator[Span[Values]]:
    """Every plausible mention. They may overlap."""
    synonyms = message.lexicon.synonyms.find(message.words)
    for start, token in enumerate(message.tokens):
        if not token.key:
            continue
        for synonym in synonyms.starting(start):
            if not _is_company(message, start) and not _ends_attribute(message, synonym):
                yield _with_variants(message, synonym)
        for end in range(start + 1, min(start + _LONGEST_NAME, len(message)) + 1):
            if message.tokens[end - 1].ends_sentence:
                break
            if message.tokens[end - 1].key and (found := _Phrase(message, start, end).values()):
                yield Span(start, end, found)


def columns_cued(message: Message, start: int, end: int) -> list[str]:
    """The columns that the words around a name point to: "directed by X", "X is in it"."""
    around = [
        *(span for span in message.aspects.ending(start) if span.meaning.use in ("leads", "nouns")),
        *(span for span in message.aspects.starting(end) if span.meaning.use == "trails"),
    ]
    around.sort(key=lambda span: " ".join(message.words[span.start : span.end]) in _WEAK_LEADS)
    return [column for span in around if (column := span.meaning.attribute.column)]


def is_led(message: Message, start: int) -> bool:
    """Whether words such as "starring" or "by" announce a name here."""
    return any(
        span.meaning.use == "leads"
        and span.meaning.attribute.column in message.catalog.facets
        and (span.end - span.start > 1 or message.words[span.start] not in _WEAK_LEADS)
        for span in message.aspects.ending(start)
    )


def _is_company(message: Message, start: int) -> bool:
    """Whether this is "my family", which names people and no genre."""
    return message.word(start - 1) in ("my", "our") and bool(message.cue_from(start, "companion"))


def _ends_attribute(message: Message, synonym: Span[tuple[AnyOf, ...]]) -> bool:
    """Whether a synonym is only the tail of a longer word for an attribute: "review score"."""
    return any(
        span.start < synonym.start and span.meaning.use == "nouns"
        for span in message.aspects.ending(synonym.end)
    )


def _with_variants(message: Message, synonym: Span[tuple[AnyOf, ...]]) -> Span[Values]:
    """Join a synonym's values with the catalogue's own longer names: "blue", "navy blue"."""
    if len(synonym.meaning) > 1:
        return Span(synonym.start, synonym.end, Values(synonym.meaning))
    options = synonym.meaning[0]
    cued = columns_cued(message, synonym.start, synonym.end)
    column = next((c for c in cued if any(option.column == c for option in options)), None)
    options = tuple(option for option in options if column in (None, option.column))
    direct = _Phrase(message, synonym.start, synonym.end).values()
    if direct and not direct.person:
        merged = tuple(dict.fromkeys((*direct.choices[0], *options)))
        return Span(synonym.start, synonym.end, Values((merged,), related=direct.related))
    return Span(synonym.start, synonym.end, Values((options,)))


class _Phrase:
    """One stretch of a message, weighed as the name of a value."""

    def __init__(self, message: Message, start: int, end: int) -> None:
        self.message, self.start, self.end = message, start, end
        self.tokens = message.tokens[start:end]
        self.names, self.facets = message.knowledge.names, message.catalog.facets
        self.key = "".join(token.key for token in self.tokens)

    def values(self) -> Values | None:
        matches = self.names.values(self.key) or self._misspelt()
        if not matches and len(self.tokens) > 2:
            return None
        things = [match for match in matches if not self.facets[match.column].people]
        people = [match for match in matches if self.facets[match.column].people]
        whole = [match for match in people if match.whole]
        if found := self._things(things):
            return found
        if whole and (self._has_content() or self._is_led()) and len(self.tokens) > 1:
            return self._person(whole)
        return self._by_one_name(people) or self._by_near_surname()

    def _things(self, matches: list[ValueName]) -> Values | None:
        opening = [m for m in self.names.first_names(self.key) if not self.facets[m.column].people]
        if not any(match.whole for match in matches):
            matches = self._by_head(matches) or self._by_opening(opening)
        if not matches or _is_company(self.message, self.start):
            return None
        cued = [*columns_cued(self.message, self.start, self.end), self.message.context.asked]
        column = next((c for c in cued if any(match.column == c for match in matches)), None)
        if not self._is_safe_alone(matches) and not (column and self._is_pointed_at(column)):
            return None
        best = max(matches, key=lambda match: (match.whole, match.weight))
        chosen = [
            match
            for match in matches
            if match.column == (column or best.column)
            or (not column and match.whole and match.weight * _DOMINANCE > best.weight)
        ]
        related = [m for m in (*matches, *opening) if self._kind(m) in ("ingredients", "material")]
        return Values((self._named(chosen[:_MOST_OPTIONS]),), related=self._named(related))

    def _by_head(self, matches: list[ValueName]) -> list[ValueName]:
        """ "Shoes" covers several kinds of shoe, but "bag" does not mean "sleeping bags"."""
        several = len(matches) > 1
        return [
            match
            for match in matches
            if self._kind(match) in ("ingredients", "material", "colour")
            or (self._stands_out() if self._kind(match) == "brand" else several)
        ]

    def _by_opening(self, matches: list[ValueName]) -> list[ValueName]:
        """ "Chicken" asks for any cut of it, and a brand goes by its first word."""
        return [
            match
            for match in matches
            if self._kind(match) == "ingredients"
            or (self._kind(match) == "brand" and self._stands_out())
        ]

    def _kind(self, match: ValueName) -> str | None:
        return self.message.lexicon.kind_of(match.column)

    def _is_safe_alone(self, matches: list[ValueName]) -> bool:
        """Whether these words are unlikely to be in a sentence for another reason."""
        message = self.message
        if len(self.key) <= 2 and not (self.tokens[0].capital and len(self.key) == 2):
            return False
        if self.key.isdigit() or (len(self.tokens) == 1 and message.cue_from(self.start, "noun")):
            return False
        if self._has_content():
            return True
        # A word as plain as "top" or "down" counts only where a noun or its adjective would be.
        word, before = self.tokens[-1].word, message.word(self.start - 1)
        if not any(match.whole for match in matches) or before[0].isdigit():
            return False
        opens = before in ("a", "any", "some", "no", ".", ",") or message.is_content(self.start - 1)
        if any(fold(self._name(match)) == f"{word}s" for match in matches):
            return opens and before != "." and not message.is_content(self.end)
        describes = message.word(self.end) in ("one", "ones") or bool(
            self.end < len(message) and self.names.values(message.tokens[self.end].key)
        )
        return word != singular(word) or (opens and describes and word not in _PRAISE)

    def _is_pointed_at(self, column: str) -> bool:
        if column == self.message.context.asked and len(self.message) <= len(self.tokens) + 2:
            return self.key not in ("no", "yes", "any", "none")
        leads = self.message.aspects.ending(self.start)
        return any(a.column == column for a in attributes(leads, "nouns")) or (
            not self.key.isdigit() and self.tokens[0].word not in self.message.lexicon.chatter
        )

    def _has_content(self) -> bool:
        return any(self.message.is_content(at) for at in range(self.start, self.end))

    def _stands_out(self) -> bool:
        english = self.message.knowledge.english
        rare = all(english.count(token.word) < english.RARE for token in self.tokens)
        return rare or self.tokens[0].capital or self._is_led()

    def _is_led(self) -> bool:
        return is_led(self.message, self.start)

    def _misspelt(self) -> list[ValueName]:
        if len(self.tokens) > 3 or not any(token.unknown for token in self.tokens):
            return []
        if len(self.tokens) == 1 and self.tokens[0].word in self.message.lexicon.chatter:
            return []
        spellings = [self._spellings(at) for at in range(self.start, self.end)]
        for parts in islice(product(*spellings), 30):
            if matches := self.names.values("".join(parts)):
                return matches
        return []

    def _spellings(self, position: int) -> list[str]:
        token = self.message.tokens[position]
        if not token.unknown:
            return [token.key]
        typed = fold(self.message.typed(position, position + 1))
        near = self.names.near_words(typed)[:4]
        corrected = [token.word] if token.word != typed else []
        if corrected and len(self.tokens) == 1 and not (token.capital or self._is_led()):
            near = []
        return [singular(word) for word in (*corrected, *near)]

    def _by_near_surname(self) -> Values | None:
        """A right first name with a surname that is a little off: "brad pit"."""
        first, last = self.tokens[0], self.tokens[-1]
        if len(self.tokens) != 2 or not self.message.is_content(self.start + 1):
            return None
        typed = fold(self.message.typed(self.start + 1, self.end))
        for key in self._spellings(self.start):
            for match in self.names.first_names(key)[:60]:
                facet = self.facets[match.column]
                surname = "".join(words(facet.values[match.code])[1:])
                slip = OSA.distance(typed, surname) == 1 and typed[0] == surname[:1]
                if facet.people and (
                    (slip and (self.message.is_content(self.start) or first.capital))
                    or (last.unknown and fuzz.ratio(typed, surname) >= 72)
                ):
                    return self._person(self.names.values(name_key(facet.values[match.code])))
        return None

    def _by_one_name(self, surnames: list[ValueName]) -> Values | None:
        """A person by surname or first name alone, where that is the likeliest reading."""
        edges = self.message.is_content(self.start) and self.message.is_content(self.end - 1)
        if not edges and not (self._is_led() and self.tokens[0].capital):
            return None
        firsts = [m for m in self.names.first_names(self.key) if self.facets[m.column].people]
        if not (surnames or firsts) or self._is_part_of_other_name():
            return None
        wanted = {o.name for want in self.message.context.state.of(Want) for o in want.options}
        if known := [m for m in (*surnames, *firsts) if self._name(m) in wanted]:
            return None if self.message.word(self.start - 1) == "wrong" else self._person(known)
        openings = {words(name)[0] for name in wanted if " " in name}
        if siblings := [m for m in surnames if words(self._name(m))[0] in openings]:
            return self._person(siblings)
        best = max((*surnames[:1], *firsts[:1]), key=lambda match: match.weight)
        if best not in surnames:
            rivals = sum(m.weight for m in firsts if self._name(m) != self._name(best))
            if rivals > best.weight:
                return self._person(surnames) if surnames and self._is_led() else None
        matches = surnames if best in surnames else firsts
        return self._person(matches) if self._is_name_not_word([*surnames, *firsts]) else None

    def _is_part_of_other_name(self) -> bool:
        """Whether a neighbouring word makes this "Tom Holland" rather than "Holland"."""
        message, english = self.message, self.message.knowledge.english
        for at in (self.start - 1, self.end):
            if not message.word(at).isalpha() or not message.is_content(at):
                continue
            token = message.tokens[at]
            things = [m for m in self.names.values(token.key) if not self.facets[m.column].people]
            if things or message.cue_from(at, "noun"):
                continue
            given = at < self.start and len(self.names.first_names(token.key)) > 2
            usage = english.count(token.word)
            if token.capital or (token.unknown and not usage) or (given and usage < english.COMMON):
                return True
        return False

    def _is_name_not_word(self, bearers: list[ValueName]) -> bool:
        message, english = self.message, self.message.knowledge.english
        asked = self.facets.get(message.context.asked or "")
        if self._is_led() or (asked and asked.people and self.tokens[0].capital):
            return True
        before = message.word(self.start - 1)
        if message.subject_lead_until(self.start) or before in ("the", "in", "my"):
            return False
        usage = min(english.count(token.word) for token in self.tokens)
        if usage >= english.COMMON and not self.tokens[0].capital:
            return False
        if any(token.unknown for token in self.tokens):
            return len(self.key) > 4
        if self.tokens[-1].word != singular(self.tokens[-1].word) and usage >= english.RARE:
            # "Any Oscars?" does not ask for people called Oscar.
            return any(self.tokens[-1].word in words(self._name(m)) for m in bearers[:1])
        credited = {
            row for m in bearers[:50] for row in self.facets[m.column].rows_with(m.code).tolist()
        }
        mentions = message.knowledge.index.mentioning(message.typed(self.start, self.end))
        elsewhere = len(set(mentions[:5000].tolist()) - credited)
        top = len(self.facets[bearers[0].column].rows_with(bearers[0].code))
        return top > elsewhere and (usage < english.RARE or top >= 5 or self.tokens[0].capital)

    def _person(self, matches: Sequence[ValueName]) -> Values | None:
        """The likeliest person, in the role that the sentence or their work suggests."""
        cued = [*columns_cued(self.message, self.start, self.end), self.message.context.asked]
        people = [c for c in cued if c in self.facets and self.facets[c].people]
        column = next((c for c in people if any(match.column == c for match in matches)), None)
        best = next((match for match in matches if column in (None, match.column)), None)
        if best is None:
            return None
        roles = [m for m in self.names.values(name_key(self._name(best))) if m.whole] or [best]
        heaviest = roles[0].weight
        if column and self._is_loosely_cued() and best.weight * 10 < heaviest:
            column = None
        chosen = [
            role
            for role in roles
            if (role.column == column if column else role.weight * _DOMINANCE > heaviest)
        ]
        return Values((self._named(chosen or [best]),), person=True, related=self._named(roles))

    def _is_loosely_cued(self) -> bool:
        """ "With Spielberg" does not ask for his cameos."""
        return not self._is_led() and not attributes(
            self.message.aspects.starting(self.end), "trails"
        )

    def _name(self, match: ValueName) -> str:
        return self.facets[match.column].values[match.code]

    def _named(self, matches: Sequence[ValueName]) -> AnyOf:
        return tuple(dict.fromkeys(Value(match.column, self._name(match)) for match in matches))
