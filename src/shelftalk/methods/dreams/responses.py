"""Choosing the kind of reply. Only a turn that calls for items or a question needs the search."""

from collections.abc import Callable
from dataclasses import replace

from shelftalk.dialogue import Action, Reply
from shelftalk.language.meaning import Intent
from shelftalk.language.wording.terms import counted, item_names, joined
from shelftalk.methods.dreams import answers, dead_ends
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.lists import recommend_or_ask, show_again
from shelftalk.methods.dreams.search.moves import MAX_QUESTIONS_IN_A_ROW
from shelftalk.preferences import Topic, Want

_NOTHING_TO_ADD = (Intent.NO, Intent.ASIDE, Intent.THANKS)
"""What "no, that's it" may be read as, after an open question."""

Recommend = Callable[[Exchange], Reply]


def respond(exchange: Exchange, recommend: Recommend = recommend_or_ask) -> Reply:
    """`recommend` answers a turn that calls for new items."""
    meaning, context = exchange.meaning, exchange.context
    if meaning.unknown and not _has_other_names(exchange):
        return dead_ends.unknown_name(exchange, meaning.unknown)
    if exchange.invited and meaning.intent in _NOTHING_TO_ADD:
        return recommend(exchange)
    about_list = meaning.intent in (Intent.QUESTION, Intent.COMPARE, Intent.WHY)
    if about_list and not (meaning.rows or context.listed or context.focus or meaning.unrecorded):
        # Someone who asks about items before there are any is waiting for some.
        return recommend(replace(exchange, meaning=replace(meaning, intent=Intent.SURPRISE)))
    match meaning.intent:
        case Intent.ASIDE if not context.listed:
            return recommend(exchange)
        case Intent.QUESTION | Intent.COMPARE:
            return answers.answer(exchange)
        case Intent.WHY:
            return answers.explain(exchange, meaning.rows or context.focus)
        case Intent.OPTIONS:
            return answers.options(exchange)
        case Intent.RECAP:
            return answers.recap(exchange)
        case Intent.REPEAT:
            return show_again(exchange) if context.present else exchange.remark("nothing_listed")
        case Intent.UNDO if not (exchange.state.wishes or exchange.state.liked):
            return exchange.remark("undone")
        case Intent.ACCEPT:
            return _accept(exchange)
        case Intent.YES:
            return _yes(exchange, recommend)
        case Intent.NO:
            return _no(exchange, recommend)
        case Intent.BYE:
            return exchange.reply(Action.CLOSE, exchange.speaker.say("bye"))
        case Intent.COMPLAIN if not (
            exchange.state.wishes or exchange.state.liked or meaning.events
        ):
            return exchange.remark("confused")
        case Intent.WISH if meaning.unrecorded and not meaning.events:
            return answers.unrecorded(exchange)
        case (
            Intent.THANKS
            | Intent.GREET
            | Intent.HELP
            | Intent.OFFTOPIC
            | Intent.ASIDE
            | Intent.FOREIGN
        ):
            return recommend(exchange) if meaning.events else _small_talk(exchange)
    return recommend(exchange)


def _has_other_names(exchange: Exchange) -> bool:
    """Whether an unknown name is one among several that give enough to go on."""
    facets = exchange.catalog.facets
    people = (
        w
        for w in exchange.added
        if isinstance(w, Want) and any(facets[c].people for c in w.columns & facets.keys())
    )
    # "A sandwich like the ones from Subway" can do without the name.
    compared = exchange.meaning.unknown_liked and any(isinstance(w, Topic) for w in exchange.added)
    return any(people) or compared or exchange.state.liked != exchange.context.state.liked


def _accept(exchange: Exchange) -> Reply:
    chosen = [
        r for r in exchange.meaning.rows if exchange.catalog.ref(r) in exchange.state.accepted
    ]
    if not chosen:
        return answers.which_item(exchange)
    text = exchange.speaker.say("accepted", name=item_names(exchange.catalog, chosen))
    return exchange.reply(Action.CLOSE, text, rows=chosen)


def _yes(exchange: Exchange, recommend: Recommend) -> Reply:
    context = exchange.context
    if (
        context.asked
        and context.suggestions
        and context.questions_in_a_row < MAX_QUESTIONS_IN_A_ROW
    ):
        text = exchange.speaker.question("which_value", context.asked, context.suggestions)
        return exchange.reply(Action.ASK, text, asks=context.asked, suggestions=context.suggestions)
    if context.action is Action.CLOSE:
        return exchange.reply(Action.CLOSE, exchange.speaker.say("bye"))
    if context.action in (Action.RECOMMEND, Action.ANSWER, Action.EXPLAIN):
        return exchange.remark("settle")
    return recommend(exchange)


def _no(exchange: Exchange, recommend: Recommend) -> Reply:
    match exchange.context.action:
        case Action.NO_MATCH:
            return exchange.remark("declined")
        case Action.CLOSE:
            return exchange.reply(Action.CLOSE, exchange.speaker.say("bye"))
        case Action.RECOMMEND | Action.EXPLAIN | Action.ANSWER:
            return recommend(exchange)
    return exchange.remark("aside")


def _small_talk(exchange: Exchange) -> Reply:
    catalog, intent = exchange.catalog, exchange.meaning.intent
    if intent is Intent.THANKS and (exchange.state.accepted or not exchange.context.listed):
        return (
            exchange.reply(Action.CLOSE, exchange.speaker.say("bye"))
            if exchange.state.accepted
            else exchange.remark("aside")
        )
    columns = [
        *catalog.facets,
        *(n for n in catalog.numbers if catalog.roles.get(n) != "popularity"),
    ]
    labels = joined([exchange.facts.label(column) for column in columns[:5]], "or") or "any topic"
    return exchange.remark(intent.value, count=counted(catalog, len(catalog)), labels=labels)
