"""Taking wishes back: by name, by column, the last ones, or all."""

from collections.abc import Sequence

from shelftalk.catalog.words import singular, words
from shelftalk.language.context import Context
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import Act, Kind, Role
from shelftalk.language.reading.limits import for_age
from shelftalk.language.reading.message import Mention, Message
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Event,
    NoPreference,
    Topic,
    Unlike,
    Want,
    Wish,
    Withdraw,
    columns_of,
    values_of,
)


def of_everything(message: Message, context: Context) -> list[Event]:
    """Starting again, which keeps dislikes, or going back a step."""
    state, before = context.state, context.before
    if Act.RESTART in message.acts:
        wishes = (wish for wish in state.wishes if not isinstance(wish, Avoid | AvoidText))
        return [*map(Withdraw, wishes), *map(Unlike, state.liked)]
    if Act.UNDO not in message.acts:
        return []
    undone = [wish for wish in state.wishes if wish not in before.wishes]
    # "I take that back, show me the canvas ones" is about the material alone.
    columns = {mention.column for mention in message.having(Role.WANT) if mention.choices}
    if revised := [wish for wish in undone if not columns.isdisjoint(columns_of(wish))]:
        return list(map(Withdraw, revised))
    return [
        *map(Withdraw, undone),
        *(wish for wish in before.wishes if wish not in state.wishes),
        *(Unlike(item) for item in state.liked if item not in before.liked),
    ]


def of_mention(
    mention: Mention, held: Sequence[Wish], knowledge: Knowledge, lifts: bool
) -> list[Event]:
    """Without `lifts` the user only does not know, and so takes nothing back."""
    catalog, column = knowledge.catalog, mention.column
    if mention.need:
        return [Withdraw(mention.need)]
    if mention.kind is Kind.AGE:
        ages = {limit.column for limit in for_age(catalog, 0)}
        children = [w for w in held if isinstance(w, Audience) and w.who == "children"]
        return [Withdraw(wish) for wish in held if columns_of(wish) & ages or wish in children]
    facet, named = catalog.facets.get(column or ""), spoken_of(mention, held, knowledge)
    is_value = facet and not facet.flag and (mention.choices or named)
    if column and (mention.kind is Kind.COLUMN or not is_value):
        # Not minding about a column lifts no dislike that is left unnamed.
        own = (
            w for w in held if column in columns_of(w) and (w in named or not isinstance(w, Avoid))
        )
        return [*map(Withdraw, own if lifts else ()), NoPreference(column)]
    events: list[Event] = list(map(Withdraw, named))
    dropped = {option.name for options in mention.choices for option in options}
    for wish in named:
        if isinstance(wish, Want) and any(option.name in dropped for option in wish.options):
            rest = tuple(option for option in wish.options if option.name not in dropped)
            events += [Want(rest)] * bool(rest)
    return events


def of_nothing_named(
    message: Message, context: Context, kept: Sequence[Wish], new: bool
) -> list[Event]:
    """What "drop that" or "I don't mind" lets go of. `new` says that the message has new wishes."""
    withdraws = Act.WITHDRAW in message.acts and message.acts.isdisjoint((Act.RESTART, Act.UNDO))
    if context.offer and not new and (withdraws or (kept and Act.NO not in message.acts)):
        offers = (list(offer.events) for offer in context.suggestions)
        return next(
            (events for events in offers if set(map(Withdraw, kept)).isdisjoint(events)), []
        )
    if withdraws and Act.INDIFFERENT not in message.acts:
        return [Withdraw(wish) for wish in context.latest if wish not in kept]
    return (
        [NoPreference(context.asked)] if context.asked and Act.INDIFFERENT in message.acts else []
    )


def spoken_of(mention: Mention, held: Sequence[Wish], knowledge: Knowledge) -> list[Wish]:
    """The earlier wishes that a mention names, by their values or else by their words."""
    values = {*(option for options in mention.choices for option in options), *mention.related}
    said = stems(mention.text) - knowledge.lexicon.chatter
    by_value = [wish for wish in held if not values.isdisjoint(values_of(wish))]

    def shares_words(wish: Wish) -> bool:
        if isinstance(wish, Topic | AvoidText):
            return bool(said & stems(wish.text))
        return not by_value and any(said and said <= stems(value.name) for value in values_of(wish))

    return [*by_value, *filter(shares_words, held)]


def stems(text: str) -> set[str]:
    return set(map(singular, words(text)))
