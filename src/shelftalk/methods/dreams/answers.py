"""Replies that state facts: about items, about the choice of them, or about the catalogue."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shelftalk.catalog import Facet, Mask, Measure
from shelftalk.dialogue import Action, Reply, Trace
from shelftalk.language.meaning import Intent, Question
from shelftalk.language.wording.answers import Answers
from shelftalk.language.wording.terms import (
    counted,
    figure,
    item_name,
    item_names,
    joined,
    newest_names,
)
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.preferences import Order, Preferences, Want, columns_of
from shelftalk.retrieval.ranking import highest
from shelftalk.retrieval.rowsets import distinct

_MOST_OPTIONS = 24


def answer(exchange: Exchange) -> Reply:
    meaning, answers = exchange.meaning, Answers(exchange.facts, exchange.state.wishes)
    question, rows = meaning.question, meaning.rows
    if not rows or (exchange.asks_of_stock and question.in_prose):
        return unrecorded(exchange) if meaning.unrecorded else which_item(exchange)
    comparing = meaning.intent is Intent.COMPARE and len(rows) > 1
    in_general = question == Question() and (question.contrasts or not question.text)
    if comparing and in_general and not meaning.unrecorded:
        return _compare(exchange, answers)
    found, note = answers.answer(rows, question), ""
    if meaning.unrecorded and not (found.found or exchange.catalog.lists_products):
        return unrecorded(exchange)
    if meaning.unrecorded and (question.columns or exchange.asks_of_stock):
        note = exchange.on_unrecorded("unrecorded")
    if comparing and not found.found:
        return _compare(exchange, answers, found.text)
    return exchange.reply(Action.ANSWER, found.text, note, rows=found.rows)


def _compare(exchange: Exchange, answers: Answers, opening: str = "") -> Reply:
    rows = exchange.meaning.rows
    if not (opening or exchange.meaning.question.contrasts) and (fit := _in_play(exchange)):
        best = min(fit, key=lambda row: _place(exchange, row))
        opening = exchange.speaker.say("pick", name=item_name(exchange.catalog, best))
        rows = tuple(sorted(rows, key=lambda row: row != best))
    found = answers.comparison(rows)
    return replace(exchange.reply(Action.ANSWER, opening, found.text, rows=rows), table=found.table)


def pick(exchange: Exchange) -> Reply:
    best = exchange.context.present[0]
    text = exchange.speaker.say("pick", name=item_name(exchange.catalog, best))
    return exchange.reply(Action.ANSWER, text, rows=[best])


def _in_play(exchange: Exchange) -> list[int]:
    """The items spoken of, less those listed that break a limit by now, as after a new price."""
    fitting, listed = exchange.index.matching(exchange.state), exchange.context.listed
    return [row for row in exchange.meaning.rows if fitting[row] or row not in listed]


def _place(exchange: Exchange, row: int) -> tuple[int, float]:
    listed = exchange.context.listed
    return listed.index(row) if row in listed else len(listed), -exchange.index.renown[row]


def unrecorded(exchange: Exchange) -> Reply:
    text = exchange.on_unrecorded("unrecorded")
    return exchange.reply(Action.ANSWER, text, rows=exchange.meaning.rows)


def which_item(exchange: Exchange) -> Reply:
    listed = exchange.context.listed
    if not listed:
        return exchange.remark("nothing_listed")
    if exchange.meaning.rows:
        return exchange.remark("which_item")
    if len(exchange.context.present) < len(listed):
        return exchange.remark("vanished")
    return exchange.remark("no_such_place", count=counted(exchange.catalog, len(listed)))


def explain(exchange: Exchange, rows: Sequence[int], trace: Trace | None = None) -> Reply:
    if not rows:
        return which_item(exchange)
    catalog, state, say = exchange.catalog, exchange.state, exchange.speaker.say
    if len(rows) == 1 and exchange.context.listed and catalog.ref(rows[0]) not in state.shown:
        return _why_not(exchange, rows[0])
    opening = []
    if state.wishes:
        opening.append(say("why", wishes=exchange.speaker.wishes(state.wishes)))
    if liked := exchange.index.rows_of(state.liked):
        opening.append(say("why_liked", liked=item_names(catalog, liked[-3:])))
    if not opening:
        opening.append(say("why_nothing"))
    elif catalog.number(Measure.POPULARITY) and not state.of(Order):
        opening.append(say("why_popular"))
    lines = reason_lines(exchange, rows)
    return exchange.reply(Action.EXPLAIN, " ".join(opening), *lines, rows=rows, trace=trace)


def _why_not(exchange: Exchange, row: int) -> Reply:
    name, say = item_name(exchange.catalog, row), exchange.speaker.say
    failed = [wish for wish in exchange.state.wishes if not exchange.index.meeting(wish)[row]]
    if not failed:
        return exchange.reply(Action.EXPLAIN, say("why_not_first", name=name), rows=[row])
    columns = tuple(dict.fromkeys(c for wish in failed for c in sorted(columns_of(wish))))
    facts = Answers(exchange.facts, ()).answer([row], Question(columns)).text if columns else ""
    text = say("why_not", name=name, wishes=exchange.speaker.wishes(failed), facts=facts)
    return exchange.reply(Action.EXPLAIN, text.strip(), rows=[row])


def reason_lines(exchange: Exchange, rows: Sequence[int]) -> list[str]:
    reasons = ("; ".join(exchange.facts.reasons(row, exchange.state)) for row in rows)
    return [
        f"- {item_name(exchange.catalog, row)}: {why}".rstrip(": ")
        for row, why in zip(rows, reasons, strict=True)
    ]


def recap(exchange: Exchange) -> Reply:
    parts = [exchange.speaker.wishes(exchange.state.wishes)] if exchange.state.wishes else []
    if liked := exchange.index.rows_of(exchange.state.liked):
        parts.append(f"you liked {joined(newest_names(exchange.catalog, liked, 5))}")
    if not any(parts):
        return exchange.remark("recap_nothing")
    return exchange.remark("recap", wishes="; ".join(filter(None, parts)))


def options(exchange: Exchange) -> Reply:
    """How many items there are, and which values they have."""
    catalog, question, say = exchange.catalog, exchange.meaning.question, exchange.speaker.say
    if question.columns and not question.tests:
        # "Which colours are there?" is about the items under discussion, if any are left.
        kept = tuple(w for w in exchange.state.of(Want) if w.columns.isdisjoint(question.columns))
        if exchange.index.matching(Preferences(kept)).any():
            question = Question(question.columns, kept)
    filters, tests = exchange.index.filter, question.tests
    fitting = filters.matching(tests)
    count = f"{len(distinct(catalog.works[fitting])):,}"
    lines = [
        say("count_matching", count=count, wishes=exchange.speaker.wishes(question.tests))
        if question.tests
        else say("count_all", count=counted(catalog, len(catalog)))
    ]
    for column in question.columns or ([] if question.tests else list(catalog.facets)[:1]):
        if column in catalog.facets:
            names = commonest(*filters.values_on_offer(column, tests), _MOST_OPTIONS + 1)
            shown = joined([*names[:8], "many more"] if len(names) > _MOST_OPTIONS else names)
        elif number := catalog.numbers.get(column):
            lows, highs = (filters.figures(column, tests, high)[fitting] for high in (False, True))
            if np.isnan(lows).all():
                continue
            ends = (np.nanmin(lows), np.nanmax(highs))
            shown = " to ".join(figure(number, end) for end in ends)
        else:
            continue
        lines += [say("options", label=exchange.facts.label(column), options=shown)] * bool(shown)
    return exchange.reply(Action.ANSWER, " ".join(lines))


def commonest(facet: Facet, among: Mask, most: int) -> list[str]:
    held = facet.row_codes[np.repeat(among, np.diff(facet.row_offsets))]
    counts = np.bincount(held)
    return [facet.values[code] for code in highest(counts.astype(float), most) if counts[code]]
