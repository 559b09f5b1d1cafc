"""Working out which items a clause speaks of."""

from collections.abc import Sequence

import numpy as np

from shelftalk.catalog.words import singular, words
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Degree, Positions, Stranger, Subject, Titles, Values
from shelftalk.preferences import Want


def names_items(clause: Clause) -> bool:
    return bool(clause.of(Titles, Positions, Stranger)) or bool(described_rows(clause))


def points_at_items(clause: Clause) -> bool:
    """Whether a pronoun stands for something that was shown."""
    message = clause.message
    if not message.context.focus:
        return False
    for at in range(clause.start, clause.end):
        if message.cue_from(at, "singular_pronoun", "plural_pronoun"):
            word, before = message.words[at], message.word(at - 1)
            relative = word == "that" and (message.is_content(at - 1) or before.endswith("thing"))
            padding = (
                before == "in"
                and word in ("it", "them")
                and clause.words[0] not in ("who", "is", "what")
            )
            if not (relative or padding or before == "make"):
                return True
    return False


def named_rows(clause: Clause, whole_series: bool = False) -> list[tuple[int, bool]]:
    """The rows given by title or place, each with whether it is negated."""
    found = []
    for span in clause.of(Titles, Positions):
        meaning = span.meaning
        every = isinstance(meaning, Positions) or (meaning.series and whole_series)
        rows = meaning.rows if every else meaning.rows[:1]
        found += [(row, span.start in clause.negated) for row in rows]
    return found


def referred_rows(clause: Clause, recent: Sequence[int]) -> tuple[int, ...]:
    """The items meant, however they are given. `recent` is what the message last named."""
    if clause.of(Titles, Positions):
        return tuple(dict.fromkeys(row for row, _ in named_rows(clause)))
    if described := described_rows(clause):
        return described
    context = clause.message.context
    plural = clause.has("plural_pronoun") or "which" in clause.words
    if recent and not ({"all", "which", "others"} & set(clause.words) and len(recent) == 1):
        return tuple(recent)
    if plural and len(context.focus) < 2:
        return context.present or context.focus
    return context.focus


def described_rows(clause: Clause) -> tuple[int, ...]:
    """The listed item in "the blue one", "the cheaper one" or "the one about sharks"."""
    message = clause.message
    listed = message.context.present
    for span in clause.mentions:
        before = message.words[max(span.start - 3, clause.start) : span.start]
        as_one = before[-1:] == ["the"] and message.word(span.end) == "one"
        after_one = before[:2] == ["the", "one"] or before[1:] == ["the", "one"]
        match span.meaning:
            case Values(choices) if as_one or after_one:
                meeting = message.knowledge.index.meeting(Want(choices[0]))
                fitting = [row for row in listed if meeting[row]]
            case Degree(column) as degree if as_one and listed:
                figures = message.knowledge.index.filter.figures
                values = figures(column, message.context.state.wishes)[list(listed)]
                if np.isnan(values).all():
                    continue
                fitting = [listed[(np.nanargmax if degree.upward else np.nanargmin)(values)]]
            case Subject(text) | Stranger(text):
                fitting = _titled(
                    clause, text, before[-1:] == ["the"] or message.tokens[span.start].capital
                )
                if not fitting and (as_one or after_one):
                    mentions = set(message.knowledge.index.mentioning(text).tolist())
                    fitting = [row for row in listed if row in mentions]
            case _:
                continue
        if len(fitting) == 1:
            return tuple(fitting)
    return ()


def _titled(clause: Clause, text: str, definite: bool) -> list[int]:
    """The listed rows whose titles have all these words."""
    message = clause.message
    said = set(map(singular, words(text)))
    if not (definite or message.cue_until(clause.mentions[0].start, "title_lead")):
        return []
    titles = message.catalog.titles
    return [
        row for row in message.context.present if said <= set(map(singular, words(titles[row])))
    ]
