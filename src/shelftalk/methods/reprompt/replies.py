"""What a person is told. The words are the program's, and the items are the catalogue's."""

from collections.abc import Sequence

from shelftalk.dialogue import Action, Reply, Trace
from shelftalk.language.wording.terms import shortened
from shelftalk.methods.dreams.answers import reason_lines, which_item
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.replying import TRACED_ITEMS
from shelftalk.methods.reprompt.asking import Answer
from shelftalk.methods.reprompt.rounds import numbered

_FAULTS = {
    "refused": "The language model declined to answer. Try putting it another way.",
    "empty": "The language model gave no list. Please try again.",
    "truncated": "The language model's reply was cut off. Please try again.",
}


def listed(exchange: Exchange, answers: Sequence[Answer], fresh: list[int], size: int) -> Reply:
    """`fresh` holds the rows that the model named and that may be shown."""
    catalog, say = exchange.catalog, exchange.speaker.say
    named = [row for answer in answers for row in answer.rows]
    notes = [f"Titles that matched no item: {named.count(None)} of {len(named)}."]
    notes += [f"The model's reply was {answer.fault}." for answer in answers if answer.fault]
    trace = Trace(
        notes=tuple(notes), ranking=tuple(catalog.ids[row] for row in fresh[:TRACED_ITEMS])
    )
    if not named:
        return exchange.reply(Action.OTHER, _FAULTS[answers[0].fault or "empty"], trace=trace)
    if not fresh:
        lack = (
            f"The model named no {catalog.plural} that this catalogue has."
            if named.count(None) == len(named)
            else f"The model named no new {catalog.plural} here that fit what you asked for."
        )
        advice = "Name some that you like, or tell me more."
        return exchange.reply(Action.NO_MATCH, f"{lack} {advice}", trace=trace)
    rows, unknown = fresh[:size], exchange.meaning.unknown
    return exchange.reply(
        Action.RECOMMEND,
        say("unknown_ignored", name=shortened(unknown, 60)) if unknown else "",
        say("list_more") if exchange.context.listed else "You might like:",
        numbered(exchange.facts.line(row, exchange.state) for row in rows),
        "The model named nothing else that I can offer." * (len(rows) < size),
        "Tell me which you like and which you don't." * (not exchange.context.listed),
        rows=rows,
        trace=trace,
    )


def failed(exchange: Exchange, kind: str) -> Reply:
    trace = Trace(notes=(f"The model failed ({kind}).",))
    text = "The language model gave no usable answer. Please try again."
    return exchange.reply(Action.OTHER, text, trace=trace)


def explained(exchange: Exchange) -> Reply:
    """The model's own reasons cannot be checked, so only facts from the rows are given."""
    rows = exchange.meaning.rows or exchange.context.focus
    if not rows:
        return which_item(exchange)
    opening = "A language model chose from what you have told me. The catalogue says:"
    return exchange.reply(Action.EXPLAIN, opening, *reason_lines(exchange, rows), rows=rows)
