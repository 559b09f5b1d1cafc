"""What a message asks, and about which items."""

import re
from collections.abc import Sequence
from dataclasses import replace

from shelftalk.catalog.words import singular
from shelftalk.language.meaning import Intent, Meaning, Question
from shelftalk.language.reading.items import Items
from shelftalk.language.reading.labels import Kind, Role
from shelftalk.language.reading.limits import for_age
from shelftalk.language.reading.message import LIKELY, Mention
from shelftalk.language.reading.tokens import Token, text_of
from shelftalk.language.reading.wishes import age_of, degree_of, demands
from shelftalk.language.reading.withdrawals import stems
from shelftalk.preferences import Audience, Order, Wish

_WHICH = re.compile(r"^\W*which (?:(?:of )?it |ones? )*", re.IGNORECASE)
_TURNING = {"no", "not", "non", "without", "only", "isnt", "doesnt", "all", "whole", "made"}
"""Chatter that changes what a value is asked of: "is it all wool?", "is it made in Italy?"."""
_OPEN = {"what", "whats", "which", "who", "whos", "when", "where", "how", "tell", "give"}
_CONTRASTING = {"difference", "differ", "different", "compare", "comparison", "vs", "versus"}


def with_question(meaning: Meaning, items: Items) -> Meaning:
    columns: list[str] = []
    tests: list[Wish] = []
    extreme, unrecorded, message = None, list(meaning.unrecorded), items.message
    asked = [m for m in message.mentions if m.role is Role.ASK or m.kind is Kind.AGE]
    asked = [m for m in asked if not m.is_item]
    for mention in asked:
        if mention.kind is Kind.AGE:
            age = age_of(mention)
            tests += for_age(items.knowledge.catalog, age) if age else ()
            tests += [Audience("children", age or None)] if age is not None and not tests else ()
        elif mention.column is None and (mention.attribute or mention.kind is Kind.COLUMN):
            unrecorded += [mention.attribute.label] if mention.attribute else []
        elif degree := degree_of(mention):
            columns.append(degree.column)
            if meaning.intent is Intent.COMPARE or degree.comparative or degree.superlative:
                extreme = extreme or Order(degree.column, degree.upward)
        elif mention.column and mention.kind is Kind.COLUMN:
            columns.append(mention.column)
        else:
            tests += demands(mention, items.knowledge)
    subjects = [m for m in message.mentions if m.rows or (m.role is Role.PICK and items.picked)]
    rest = [t for at, t in enumerate(message.tokens) if not _inside(at, subjects)]
    exact = [m for m in asked if _is_exact(m, message.tokens)]
    others = [t for at, t in enumerate(message.tokens) if not _inside(at, [*subjects, *exact])]
    said = {token.word for token in (others if tests else rest)}
    question = Question(
        tuple(dict.fromkeys(columns)),
        tuple(tests),
        extreme,
        _words(message.tokens, subjects) if asked or _telling(rest, items) else "",
        exact=not _telling(others, items)
        and (not (_TURNING & said) if tests else _is_open(said, rest, asked)),
        in_prose=bool(unrecorded) and not (columns or tests),
        contrasts=any(singular(token.word) in _CONTRASTING for token in rest),
    )
    return replace(
        meaning,
        rows=tuple(dict.fromkeys(_rows(items, meaning.intent is Intent.COMPARE))),
        question=question,
        unrecorded=tuple(dict.fromkeys(unrecorded)),
    )


def _is_open(said: set[str], rest: Sequence[Token], asked: Sequence[Mention]) -> bool:
    """Whether it asks for a cell, and not for a yes or no."""
    return bool(_OPEN & said) or sum(bool(token.key) for token in rest) == len(asked) == 1


def _inside(at: int, mentions: Sequence[Mention]) -> bool:
    return any(mention.start <= at < mention.end for mention in mentions)


def _is_exact(mention: Mention, tokens: Sequence[Token]) -> bool:
    """Whether the mention says no more than its column or value does."""
    if mention.need or not mention.choices or mention.quantity:
        known = mention.need or mention.attribute or mention.kind is Kind.AGE
        return bool(known) and mention.certainty >= LIKELY
    said = {singular(token.word) for token in tokens[mention.start : mention.end] if token.key}
    label = stems(mention.attribute.label) if mention.attribute else set()
    return any(said <= stems(value.name) | label for part in mention.choices for value in part)


def _telling(tokens: Sequence[Token], items: Items) -> bool:
    """Whether any word is more than chatter, the word for an item, or a column's name."""
    lexicon, said = items.knowledge.lexicon, [token.word for token in tokens if token.key]
    nouns = lexicon.nouns.find(said).within(0, len(said))
    named = {at for noun in nouns if noun.meaning.column for at in range(noun.start, noun.end)}
    return any(
        at not in named and not (lexicon.is_idle(word) or singular(word) in _CONTRASTING)
        for at, word in enumerate(said)
    )


def _words(tokens: Sequence[Token], subjects: Sequence[Mention]) -> str:
    """The message with "it" for each item, as the evidence model is trained."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if subject := next((m for m in subjects if m.start == at), None):
            kept[-1:] = [one for one in kept[-1:] if one.word != "the"]
            kept.append(
                token._replace(text="it", start=token.start + 1, end=tokens[subject.end - 1].end)
            )
        elif not _inside(at, subjects):
            kept.append(token)
    return _WHICH.sub("", text_of(kept))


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
