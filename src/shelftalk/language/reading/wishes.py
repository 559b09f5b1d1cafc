"""From a message's mentions to changes in what is wanted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from shelftalk.catalog.words import name_key, words
from shelftalk.language.context import Context
from shelftalk.language.reading import limits, withdrawals
from shelftalk.language.reading.critiques import Degree, critique
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from shelftalk.language.reading.message import LIKELY, SURE, Mention, Message
from shelftalk.language.reading.needs import age_named
from shelftalk.language.reading.proposals import Match
from shelftalk.language.reading.quantities import exchange
from shelftalk.language.reading.vetting import Vetting
from shelftalk.language.revision import Manner, compete, revise
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Event,
    Prefer,
    Range,
    Topic,
    Value,
    Want,
    Wish,
    Withdraw,
    columns_of,
)
from shelftalk.retrieval.filtering import within

_MANNERS = {Act.MEANT: Manner.CORRECTING, Act.INSTEAD: Manner.REPLACING, Act.ALSO: Manner.NARROWING}
_ALTERNATIVES = re.compile(r",? n?or |, | ?/ ?", re.IGNORECASE)
_OLDEST_CHILD, _ADULT = 12, 18
_HEEDED = 0.35


class Wishes:
    """What one message wishes. It is false if the message only takes back, or does not wish."""

    def __init__(
        self, message: Message, knowledge: Knowledge, context: Context, anchors: Sequence[int]
    ) -> None:
        self._message, self._knowledge, self._context = message, knowledge, context
        self._index, self._catalog, self._anchors = knowledge.index, knowledge.catalog, anchors
        self._vetting = Vetting(message, knowledge, context)
        self._lifted: list[Event] = []
        self._stated: dict[Wish, float] = {}
        """Each with its certainty."""
        self._kept: list[Wish] = []
        self._degrees: list[Degree] = []
        self.unknown: str | None = None
        self.unrecorded: list[str] = []
        wishing = message.having(Role.WANT, Role.AVOID, Role.ALLOW, Role.KEEP, Role.SAME)
        for mention in sorted((*message.having(Role.DROP), *wishing), key=lambda m: m.is_item):
            self._take(mention)
        if not self._lifted and not message.having(Role.DROP, Role.ALLOW):
            new = bool(self._degrees or self._stated.keys() - set(self._held))
            self._lifted += withdrawals.of_nothing_named(message, context, self._kept, new)

    def __bool__(self) -> bool:
        return bool(self._stated or self._degrees)

    def events(self) -> list[Event]:
        context = replace(self._context, state=self._context.state.after(self._lifted))

        def revised(least: float) -> list[Event]:
            """Doubt makes a preference, never a filter."""
            new = [
                Prefer(wish)
                if certainty < least and isinstance(wish, Want | Range) and wish not in self._held
                else wish
                for wish, certainty in self._stated.items()
            ]
            return revise(self._index, context, new, self._manner(), self._kept)

        events = revised(LIKELY)
        doubted = any(LIKELY <= certainty < SURE for certainty in self._stated.values())
        if doubted and not self._index.matching(context.state.after(events)).any():
            events = revised(SURE)
        bounded = {wish.column for wish in self._stated if isinstance(wish, Range)}
        for degree in self._degrees:
            if degree.superlative or degree.column not in bounded:
                events += critique(self._index, context.state.after(events), degree, self._anchors)
        return [*self._lifted, *events]

    @property
    def _held(self) -> tuple[Wish, ...]:
        return self._context.state.after(self._lifted).wishes

    def _manner(self) -> Manner:
        wants = self._context.state.of(Want)
        refused = {wish.value for wish in self._stated if isinstance(wish, Avoid)}
        if any(Withdraw(w) in self._lifted or not refused.isdisjoint(w.options) for w in wants):
            # Someone who names what to give up has said all that goes.
            return Manner.NARROWING
        if self._message.says_too:
            return Manner.NARROWING
        act = max(_MANNERS, key=self._message.chances.__getitem__)
        return _MANNERS[act] if act in self._message.acts else Manner.UNMARKED

    def _take(self, mention: Mention) -> None:
        if mention.kind in (Kind.PLACE, Kind.COUNT):
            return
        if mention.kind is Kind.TITLE:
            self._by_title(mention)
        elif mention.attribute and mention.column is None:
            if mention.role is not Role.DROP and mention.certainty >= LIKELY:
                self.unrecorded.append(mention.attribute.label)
        elif mention.role is Role.DROP:
            if mention.certainty < _HEEDED:
                return
            acts = self._message.acts
            lifts = Act.WITHDRAW in acts or acts != {Act.INDIFFERENT}
            self._lifted += withdrawals.of_mention(mention, self._held, self._knowledge, lifts)
        elif mention.need:
            self._stated[mention.need] = 1.0
        elif mention.kind is Kind.COLUMN:
            self._by_column(mention)
        elif mention.kind is Kind.AGE:
            self._for_age(mention)
        elif degree := degree_of(mention):
            self._degrees.append(degree.reversed() if mention.role is Role.AVOID else degree)
        elif mention.role is Role.AVOID or self._goes_on_refusing(mention):
            self._stated |= dict.fromkeys(self._avoided(mention), 1.0)
        elif mention.role is Role.ALLOW or self._is_alternative(mention):
            self._allow(mention)
        else:
            self._want(mention)

    def _is_alternative(self, mention: Mention) -> bool:
        """ "Blue too", of something that is red and can have only one colour."""
        wants = (wish for wish in self._held if isinstance(wish, Want) and mention.choices)
        rivals = (compete(self._index, Want(mention.choices[0]), want) for want in wants)
        return self._message.says_too and any(rivals)

    def _goes_on_refusing(self, mention: Mention) -> bool:
        """ "And prawns", after "no peanuts". The model does not see the earlier message."""
        others = [t.word for t in self._message.tokens[: mention.start] if t.key]
        rest = [t.word for t in self._message.tokens[mention.end :] if t.key]
        refused = [
            wish for wish in self._context.latest[-1:] if isinstance(wish, Avoid | AvoidText)
        ]
        alike = (w for w in self._context.latest if refused and isinstance(w, Avoid))
        bare = others in (["and"], ["or"], ["also"]) and len(rest) <= 1
        return bare and any(mention.column in columns_of(wish) for wish in alike)

    def _by_title(self, mention: Mention) -> None:
        """A series, or a product that more is said of, is searched for. One item is looked up."""
        if mention.role is Role.AVOID and mention.series:
            self._stated[AvoidText(mention.text)] = 1.0
        elif mention.role is Role.WANT and (len(mention.rows) != 1 or self):
            found = mention.rows or self._knowledge.is_searchable(mention.text)
            self._stated |= {Topic(mention.text): 1.0} if found else {}

    def _want(self, mention: Mention) -> None:
        if self._vetting.is_for_children(mention):
            self._for_age(mention)
            return
        if self._vetting.is_stray(mention):
            mention = replace(mention, attribute=None, choices=(), quantity=None, paraphrase=False)
        facet = None if mention.choices else self._catalog.facets.get(mention.column or "")
        if self._vetting.is_unsold(mention, facet):
            self.unknown = self.unknown or mention.text
            return
        if facet and not self._vetting.is_kind(facet) and self._vetting.is_absent(mention, facet):
            if facet.people:
                self.unknown = self.unknown or mention.text
            else:
                self._state(Want((Value(facet.name, mention.text),)), 1.0)
            return
        if mention.certainty < SURE and not (
            mention.attribute or self._knowledge.knows(mention.text)
        ):
            return
        # A shop's own word for a kind of thing leaves little to doubt.
        own = self._catalog.facets.get(mention.column or "")
        plain = own and self._vetting.is_kind(own) and mention.match is Match.WHOLE
        certainty = max(mention.certainty, SURE if plain and mention.certainty >= LIKELY else 0)
        for wish in demands(mention, self._knowledge):
            self._state(wish, certainty)
            self._kept += [wish] * (mention.role is Role.KEEP)
        if self._vetting.is_narrower(mention):
            self._stated[Topic(mention.text)] = 1.0
        if mention.paraphrase and (
            mention.certainty < LIKELY or self._index.word_count(mention.text)
        ):
            # The words may say more than the value, as "baseball" does beside "sport".
            self._stated[Topic(mention.text)] = 1.0
        if facet and self._vetting.is_kind(facet) and not facet.multivalued:
            # "A scarf" ends the wish for dresses, even where scarves are no category.
            rows = self._index.naming(mention.text.split()[-1])
            wants = (w for w in self._held if isinstance(w, Want) and facet.name in w.columns)
            apart = (want for want in wants if not self._index.meeting(want)[rows].any())
            self._lifted += map(Withdraw, apart if len(rows) else ())

    def _state(self, wish: Wish, certainty: float) -> None:
        """Two values that no item can have at once are alternatives, unless one is a correction."""
        for other in list(self._stated):
            if isinstance(wish, Want) and isinstance(other, Want):
                if compete(self._index, wish, other):
                    earlier = self._stated.pop(other)
                    if earlier >= LIKELY > certainty:
                        wish, certainty = other, earlier
                    elif earlier >= LIKELY and Act.MEANT not in self._message.acts:
                        wish = _either(other, wish)
            elif isinstance(wish, Range) and isinstance(other, Range):
                same = wish.column == other.column and not other.outside
                if same and (both := limits.union(other, wish)):
                    del self._stated[other]
                    self._stated |= dict.fromkeys(both, certainty)
                    return
                if same and self._stated[other] >= SURE > certainty:
                    return
        self._stated[wish] = certainty

    def _allow(self, mention: Mention) -> None:
        """Lift any ban on the thing, or else offer it beside what is wanted in its column."""
        named = withdrawals.spoken_of(mention, self._held, self._knowledge)
        bans = [wish for wish in named if isinstance(wish, Avoid | AvoidText)]
        self._lifted += map(Withdraw, bans)
        wants = [w for w in (*(() if bans else self._held), *self._stated) if isinstance(w, Want)]
        rivals = [want for want in wants if self._are_alike(want, mention.column)]
        facet = self._catalog.facets.get(mention.column or "")
        before = {token.word for token in self._message.tokens[: mention.start][-3:]}
        narrows = Act.ALSO in self._message.acts or not before.isdisjoint(("that", "thats"))
        if facet and facet.multivalued and narrows and not bans:
            self._want(mention)
        elif rivals and mention.choices:
            self._lifted += [Withdraw(rivals[-1])] * (rivals[-1] in self._held)
            # In "directed by Ann Lee or Bo Chan", the first name's role is the second's too.
            alike = tuple(v for v in mention.related if v.column in rivals[-1].columns)
            is_person = facet is not None and facet.people
            wider = _either(rivals[-1], Want(alike if alike and is_person else mention.choices[0]))
            self._stated[wider] = self._stated.pop(rivals[-1], 1.0)
        elif not (bans or rivals):
            # "Wool is fine" asks for wool only as an answer.
            answers = self._context.asked == mention.column or not (mention.choices and self._held)
            self._want(mention if answers else replace(mention, certainty=0))

    def _are_alike(self, want: Want, column: str | None) -> bool:
        facets = self._catalog.facets
        people = all(
            name in facets and facets[name].people for name in (*want.columns, column or "")
        )
        return column in want.columns or (people and want in self._stated)

    def _avoided(self, mention: Mention) -> Iterator[Wish]:
        lexicon = self._knowledge.lexicon
        if mention.column in self._catalog.numbers:
            found = (w for w in demands(mention, self._knowledge)[:1] if isinstance(w, Range))
            yield from map(limits.opposite, found)
            return
        text = self._knowledge.respelled(mention.text)
        wanted = {o for w in (*self._held, *self._stated) if isinstance(w, Want) for o in w.options}
        # "No rom coms" cannot be said exactly; ruling out one of its parts keeps it.
        options = min(mention.choices, key=lambda part: not wanted.isdisjoint(part), default=())
        substance = bool(options) and lexicon.is_substance(options[0].column)
        if any(m.choices == mention.choices for m in self._message.having(Role.WANT) if options):
            # "Mittens rather than gloves", where mittens are filed under gloves.
            return
        if not options:
            parts = filter(name_key, _ALTERNATIVES.split(text))
            yield from map(lexicon.ban, parts)
        elif self._catalog.facets[options[0].column].loose or (substance and lexicon.members(text)):
            yield lexicon.ban(text)
        elif words(options[0].name) == [*words(text), "free"]:
            yield Want(options[:1])
        else:
            yield from map(Avoid, dict.fromkeys((*options, *mention.related)))
            said = withdrawals.stems(text)
            if substance and any(said <= withdrawals.stems(option.name) for option in options):
                yield lexicon.ban(text)

    def _by_column(self, mention: Mention) -> None:
        """ "Keep the genre", "the same author", "another colour"."""
        own = [
            w for w in self._held if mention.column in columns_of(w) and not isinstance(w, Avoid)
        ]
        facet = self._catalog.facets.get(mention.column or "")
        if mention.role is Role.KEEP or (mention.role is Role.SAME and not facet):
            self._kept += own
        elif facet and mention.role in (Role.SAME, Role.AVOID):
            names = (name for row in self._anchors for name in facet.values_of(row)[:1])
            values = [Value(facet.name, name) for name in names]
            if len(self._anchors) != 1:
                # "He" is whoever was asked for, in this role.
                wanted = (v for w in self._held if isinstance(w, Want) for v in w.options)
                alike = (v for v in wanted if v.column == facet.name or facet.people)
                held = [Value(facet.name, v.name) for v in alike if facet.code(v.name) is not None]
                values = held or values
            if options := tuple(dict.fromkeys(values)):
                found = map(Avoid, options) if mention.role is Role.AVOID else [Want(options)]
                self._stated |= dict.fromkeys(found, 1.0)

    def _for_age(self, mention: Mention) -> None:
        if (age := age_of(mention)) is None:
            self._stated[Topic(mention.text)] = mention.certainty
        elif age and (found := limits.for_age(self._catalog, age)):
            self._stated |= dict.fromkeys(found, mention.certainty)
        elif age < _ADULT:
            children = Audience("children", age or None)
            if any(mask.any() for mask in self._index.claims.of(children)):
                self._stated[children] = 1.0
            options = self._knowledge.lexicon.for_children()
            if options and age <= _OLDEST_CHILD and not self._catalog.lists_products:
                self._stated.setdefault(Want(options), 0.0)


def age_of(mention: Mention) -> float | None:
    """In years; 0 for a child of any age."""
    if figure := mention.quantity:
        return round(figure.low * (exchange(figure.unit, "year") or 1), 1)
    return age_named(mention.text)


def degree_of(mention: Mention) -> Degree | None:
    if mention.column and mention.relation and not mention.quantity:
        return Degree(mention.column, mention.relation.value)
    return None


def demands(mention: Mention, knowledge: Knowledge) -> list[Wish]:
    """What an item must meet to be as the mention says."""
    catalog, column = knowledge.catalog, mention.column or ""
    figure, relation = mention.quantity, mention.relation
    if mention.need:
        return [mention.need]
    if figure and relation and column in catalog.numbers:
        return [*limits.ranges(catalog, column, figure, relation)]
    if figure and relation and mention.choices and relation is not Relation.EQUAL:
        # The values of a facet may be figures, such as "8GB".
        own = {v: n for v, n in knowledge.parser.linker.figures.items() if v.column == column}
        sizes = np.array([n.low * (exchange(n.unit, figure.unit) or 1) for n in own.values()])
        inside = within(sizes, limits.bounded("", figure, relation))
        return [Want(tuple(compress(own, inside)) or mention.choices[0])]
    return [Want(options) for options in mention.choices] or [
        Topic(knowledge.respelled(mention.text))
    ]


def _either(one: Want, other: Want) -> Want:
    return Want(tuple(dict.fromkeys((*one.options, *other.options))))
