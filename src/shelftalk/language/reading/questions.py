"""What a message asks, and about which items."""

from dataclasses import replace

from shelftalk.language.meaning import Intent, Meaning, Question
from shelftalk.language.reading.items import Items
from shelftalk.language.reading.labels import Kind, Role
from shelftalk.language.reading.message import SURE
from shelftalk.language.reading.wishes import degree_of, demands
from shelftalk.preferences import Order, Wish


def with_question(meaning: Meaning, items: Items) -> Meaning:
    columns: list[str] = []
    tests: list[Wish] = []
    extreme, unrecorded = None, list(meaning.unrecorded)
    for mention in (m for m in items.message.having(Role.ASK) if not m.is_item):
        if mention.column is None and (mention.attribute or mention.kind is Kind.COLUMN):
            if mention.attribute or mention.certainty >= SURE:
                unrecorded.append(mention.attribute.label if mention.attribute else "that")
        elif degree := degree_of(mention):
            columns.append(degree.column)
            if meaning.intent is Intent.COMPARE or degree.comparative or degree.superlative:
                extreme = extreme or Order(degree.column, degree.upward)
        elif mention.column and mention.kind is Kind.COLUMN:
            columns.append(mention.column)
        else:
            tests += demands(mention, items.knowledge)
    return replace(
        meaning,
        rows=tuple(dict.fromkeys(_rows(items, meaning.intent is Intent.COMPARE))),
        question=Question(tuple(dict.fromkeys(columns)), tuple(tests), extreme),
        unrecorded=tuple(dict.fromkeys(unrecorded)),
    )


def _rows(items: Items, comparing: bool) -> list[int]:
    context, named = items.context, items.named(Role.ASK) or items.named(Role.WANT)
    if items.picked:
        rows = [*items.picked, *(named if len(named) == 1 else ())]
    elif named or any(mention.role is Role.ASK for mention in items.mentions):
        rows = named
    else:
        # "It" is what the message last named, or else what the last reply was about.
        judged = [row for mention in items.mentions for row in mention.rows[:1]]
        return (
            [*context.present]
            if comparing and len(context.focus) < 2
            else judged[-1:] or [*context.focus]
        )
    if comparing and len(rows) == 1:
        is_other = len(context.focus) == 1 and context.focus[0] not in rows
        return [*context.focus, *rows] if is_other else [*rows, *context.present]
    return rows
