"""Correcting a message's act by what the model cannot see: the catalogue, and the item in focus."""

from collections.abc import Sequence
from dataclasses import replace

from shelftalk.dialogue import Action
from shelftalk.language.context import Context
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import ASKING, Act, Kind, Relation, Role
from shelftalk.language.reading.message import LIKELY, Mention, Message
from shelftalk.language.reading.proposals import Match
from shelftalk.language.reading.tokens import text_of
from shelftalk.language.revision import main_facet

_LONGEST_SEARCH, _NAMED_SHARE = 30, 0.6
_HALF_SURE, _UNSURE = 0.65, 0.4
_VAGUE = {Act.OFFTOPIC, Act.HELP, Act.WISH, Act.GREET, Act.ASIDE}
_AUXILIARIES = {"is", "are", "does", "do", "can", "could", "will", "would", "has", "was"}
_REQUESTING = {
    *("something", "else", "other", "others", "another", "ones", "instead", "about", "show"),
    *("similar", "recommend", "suggest", "more", "different", "please", "maybe", "perhaps"),
}
_SEEKING = {"find", "choose", "pick", "decide"}
_ABOUT_THE_CHAT = {"help", "can", "how", "who", "work", "are", "bot", "commands", "options"}
_GETTING = {"you", "get", "see"}
_PRONOUNS = {"it", "them", "they", "these", "this"}
_EXTREME = (Relation.LEAST, Relation.MOST)
_COMPARATIVE = (Relation.LESS, Relation.MORE, *_EXTREME)


def corrected(message: Message, knowledge: Knowledge, context: Context) -> Message:
    if Act.FOREIGN in message.acts or not message.tokens:
        return message
    said = [token.word for token in message.tokens]
    named = [m for m in message.mentions if m.kind is Kind.TITLE and m.rows]
    if len(named) > 1 and not {"compare", "vs", "versus"}.isdisjoint(said):
        return _as_question(message, Act.COMPARE)
    if message.acts == {Act.HELP} and "help" in said and not _SEEKING.isdisjoint(said):
        return _as_wish(message, [])
    if message.acts == {Act.HELP} and context.turn and _ABOUT_THE_CHAT.isdisjoint(said):
        # "What do you mean?" is about the last reply.
        act = Act.WHY if context.listed else Act.WISH
        return replace(message, chances=dict.fromkeys(Act, 0.0) | {act: 1.0})
    if Act.ACCEPT in message.acts and [m.kind for m in message.mentions] == [Kind.COUNT]:
        return _as_wish(message, [])
    if Act.ACCEPT in message.acts and _is_bare_extreme(message):
        return _as_wish(message, message.mentions)
    if Act.WISH in message.acts and not named and (values := _unplaced_values(message, knowledge)):
        return _as_wish(message, values)
    is_open = message.acts <= {*_VAGUE, Act.QUESTION, Act.COMPARE, Act.ALSO}
    if is_open and _is_about_one(message, knowledge, context):
        return _as_question(message, Act.QUESTION)
    return _as_request(_as_search(message, knowledge))


def _is_bare_extreme(message: Message) -> bool:
    """ "The newest" asks for an order, and is too little to close on."""
    extremes = [mention.relation in _EXTREME for mention in message.mentions]
    return extremes == [True] and message.mentions[0].end == len(message.tokens) <= 3


def _unplaced_values(message: Message, knowledge: Knowledge) -> list[Mention]:
    """Values that a request names in full, and that the model only half takes for no wish."""
    named = (m for m in message.having(Role.NONE, Role.ASK) if m.match & Match.WHOLE)
    facets = knowledge.catalog.facets
    return [
        m for m in named if m.certainty < (_HALF_SURE if facets[m.column or ""].people else _UNSURE)
    ]


def _as_wish(message: Message, wanted: Sequence[Mention]) -> Message:
    chances = message.chances | dict.fromkeys((*ASKING, Act.HELP, Act.ACCEPT), 0.0)
    mentions = [
        replace(m, role=Role.WANT, certainty=max(m.certainty, LIKELY)) if m in wanted else m
        for m in message.mentions
    ]
    return replace(message, chances=chances | {Act.WISH: 1.0}, mentions=mentions)


def _is_about_one(message: Message, knowledge: Knowledge, context: Context) -> bool:
    """Whether it is a question about a product that it names, or about the item just described."""
    said = [token.word for token in message.tokens]
    opens = next((at for at, word in enumerate(said) if word in _AUXILIARIES), None)
    inverted = opens is not None and (opens == 0 or not message.tokens[opens - 1].key)
    pronoun = not _PRONOUNS.isdisjoint(said)
    if not _REQUESTING.isdisjoint(said) or not (pronoun or _GETTING.isdisjoint(said[1:3])):
        return False
    if named := [m for m in message.mentions if m.kind is Kind.TITLE and m.rows]:
        definite = any(said[m.start - 1] == "the" for m in named) and len(said) > 5
        return inverted and definite and knowledge.catalog.lists_products
    if context.action is not Action.ANSWER or len(context.focus) != 1:
        return False
    wanted, facets = message.having(Role.WANT), knowledge.catalog.facets
    if any(m.relation in _COMPARATIVE and "than" not in said for m in wanted):
        return False
    kinds = {main_facet(knowledge.catalog), *(name for name in facets if facets[name].people)}
    moves_on = any(m.column in kinds and m.choices and not m.paraphrase for m in wanted)
    asks = inverted or said[-1][0] == "?" or said[0] == "any"
    return asks and (pronoun or not moves_on)


def _as_question(message: Message, act: Act) -> Message:
    known = (m for m in message.mentions if m.rows or not (m.is_item and m.text.islower()))
    mentions = [m if m.role is Role.PICK else replace(m, role=Role.ASK) for m in known]
    return replace(message, chances=dict.fromkeys(Act, 0.0) | {act: 1.0}, mentions=mentions)


def _as_search(message: Message, knowledge: Knowledge) -> Message:
    """A message in which the model finds nothing, but whose words are those of the products."""
    lexicon, tokens = knowledge.lexicon, message.tokens[:_LONGEST_SEARCH]
    if message.mentions or not (
        knowledge.catalog.lists_products and message.acts <= _VAGUE - {Act.ASIDE}
    ):
        return message
    telling = [
        at for at, token in enumerate(tokens) if token.key and not lexicon.is_idle(token.word)
    ]
    named = sum(bool(len(knowledge.index.naming(tokens[at].word))) for at in telling)
    asks_for_one = Act.WISH in message.acts or any(t.key in lexicon.item_nouns for t in tokens)
    if not named or (named < _NAMED_SHARE * len(telling) and not asks_for_one):
        return message
    start, end = telling[0], telling[-1] + 1
    topic = Mention(start, end, text_of(tokens[start:end]), Kind.TERM, Role.WANT, 1.0)
    return replace(message, chances=dict.fromkeys(Act, 0.0) | {Act.WISH: 1.0}, mentions=[topic])


def _as_request(message: Message) -> Message:
    """ "Which items are from Acme?" asks for them, and not for their number."""
    asked = message.having(Role.ASK)
    if Act.OPTIONS not in message.acts or any(m.kind is Kind.COLUMN or m.is_item for m in asked):
        return message
    if not asked or any(token.word in ("many", "number", "count") for token in message.tokens):
        return message
    return _as_wish(message, asked)
