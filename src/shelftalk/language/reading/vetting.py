"""Checking a mention's link against the rows, before it becomes a filter or a dead end."""

from shelftalk.catalog import Facet, Measure
from shelftalk.catalog.words import name_key, words
from shelftalk.language.context import Context
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.message import LIKELY, SURE, Mention, Message
from shelftalk.language.reading.needs import age_named
from shelftalk.language.reading.proposals import Match
from shelftalk.language.reading.quantities import dimensions
from shelftalk.language.revision import main_facet
from shelftalk.preferences import (
    Value,
    Want,
)

_SHORT_MENU, _SPARSE, _COMMON_TAG = 25, 0.3, 5
_DETERMINERS = {"a", "an", "any", "some"}
_SELLING = {"sell", "stock", "carry"}


class Vetting:
    def __init__(self, message: Message, knowledge: Knowledge, context: Context) -> None:
        self._message, self._knowledge, self._context = message, knowledge, context
        self._index, self._catalog = knowledge.index, knowledge.catalog

    def is_narrower(self, mention: Mention) -> bool:
        """Whether a synonym names only some products of its value, as "mittens" does of gloves."""
        if mention.match is not Match.SYNONYM or not self._catalog.lists_products:
            return False
        meeting = self._index.meeting(Want(mention.choices[0])) if mention.choices else None
        return (
            meeting is not None
            and 0 < meeting[self._index.naming(mention.text)].sum() < meeting.sum()
        )

    def is_for_children(self, mention: Mention) -> bool:
        """ "For kids", where no column of the shop says whom an item is for."""
        lexicon, facet = self._knowledge.lexicon, self._catalog.facets.get(mention.column or "")
        telling = [word for word in words(mention.text) if word not in lexicon.chatter]
        if not self._catalog.lists_products or len(telling) != 1 or age_named(telling[0]) is None:
            return False
        return (
            not (facet and mention.choices) or facet.loose or lexicon.kind_of(facet.name) == "brand"
        )

    def is_stray(self, mention: Mention) -> bool:
        """Whether a link would make a filter of words that rows can answer to in other ways."""
        facet = self._catalog.facets.get(mention.column or "")
        if figure := mention.quantity:
            # "200 lumens" is no price.
            english, price = self._knowledge.english, self._catalog.number(Measure.PRICE)
            strange = figure.unit.isalpha() and english.count(figure.unit) < english.RARE
            known = dimensions(figure.unit) or not self._index.word_count(figure.unit)
            return bool(price and mention.column == price.name and strange and not known)
        if facet is None or facet.people or facet.flag or facet.name == self._context.asked:
            return False
        if not self._catalog.lists_products:
            # A book's tags are its genres, but "country" is no album of that name.
            tags = (v for part in mention.choices for v in part if _is_named(v, mention))
            return facet.loose and sum(len(self._index.having(v)) for v in tags) < _COMMON_TAG
        if facet.loose or not mention.choices:
            return facet.loose
        options, head = mention.choices[0], words(mention.text)[-1]
        meeting = self._index.meeting(Want(options))
        if facet.filled < _SPARSE:
            return mention.paraphrase or not meeting[self._index.naming(mention.text)].all()
        if mention.match is Match.SYNONYM or any(_is_named(one, mention) for one in options):
            return False
        # Titles know better: cycling shoes are no pedals, and ski poles are no skis.
        named, is_kind = self._index.naming(head), facet.name == main_facet(self._catalog)
        if len(facet.values) <= _SHORT_MENU and (mention.paraphrase or not self.is_kind(facet)):
            return False
        if len(named):
            return bool(meeting[named].mean() < (1 if mention.paraphrase else LIKELY))
        return (
            mention.certainty < SURE
            if mention.paraphrase
            else is_kind and Match.INNER in mention.match
        )

    def is_unsold(self, mention: Mention, facet: Facet | None) -> bool:
        """Whether the mention is a kind of thing that the shop does not have."""
        before = [token.word for token in self._message.tokens[: mention.start] if token.key]
        verb = next((word for word in reversed(before) if word not in _DETERMINERS), "")
        is_shop = self._catalog.number(Measure.PRICE) and self._catalog.lists_products
        asked = verb in _SELLING or (is_shop and verb in ("have", "got") and "you" in before[-4:])
        guessed = facet and self.is_kind(facet) and mention.certainty >= LIKELY
        if mention.choices or mention.quantity or not (asked or guessed):
            return False
        return not self._knowledge.kinds.is_sold(self._knowledge.respelled(mention.text))

    def is_kind(self, facet: Facet) -> bool:
        """Whether the column holds the kinds of thing that a shop sells."""
        return facet.name == main_facet(self._catalog) and bool(self._catalog.number(Measure.PRICE))

    def is_absent(self, mention: Mention, facet: Facet) -> bool:
        """Whether no item has a value that its column lacks. Its text may say otherwise."""
        lexicon = self._knowledge.lexicon
        if mention.certainty < LIKELY:
            return False
        if lexicon.kind_of(facet.name) == "size" or mention.text[0].isdigit():
            return True
        telling = [word for word in words(mention.text) if word not in lexicon.chatter]
        if not len(self._index.mentioning(mention.text if facet.people else "".join(telling[-1:]))):
            return facet.people or not facet.multivalued or mention.certainty >= SURE
        described = lexicon.kind_of(facet.name) in ("colour", "material")
        exclusive = not (described or facet.people or facet.multivalued)
        return exclusive and mention.certainty >= SURE


def _is_named(value: Value, mention: Mention) -> bool:
    return name_key(value.name) == name_key(mention.text)
