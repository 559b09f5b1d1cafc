"""Giving each clause the best-scoring intent that its mentions and the conversation allow."""

from collections.abc import Sequence

from shelftalk.language.meaning import Intent
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.intents import IntentClassifier
from shelftalk.language.reading.mentions import (
    Count,
    Degree,
    Limit,
    Positions,
    Stranger,
    Subject,
    Titles,
    Values,
)
from shelftalk.language.reading.references import names_items, points_at_items

_MOST_CLAUSES = 16
"""Later clauses are read as wishes, which bounds the time that a message can take."""
_CONTENTLESS = {
    Intent.YES, Intent.NO, Intent.GREET, Intent.THANKS, Intent.BYE, Intent.HELP, Intent.RECAP,
    Intent.REPEAT, Intent.INTERVIEW, Intent.SURPRISE, Intent.MORE, Intent.INDIFFERENT,
    Intent.RESTART,
}  # fmt: skip
_ABOUT_ITEMS = {Intent.QUESTION, Intent.COMPARE, Intent.ACCEPT, Intent.REJECT, Intent.SEEN}
_ASKING = {
    "is", "are", "was", "were", "does", "do", "did", "has", "have", "can", "which", "what", "who",
    "how", "will", "would", "when", "where", "any",
}  # fmt: skip


def assign_intents(clauses: Sequence[Clause], classifier: IntentClassifier) -> None:
    judged = clauses[:_MOST_CLAUSES]
    for clause, scores in zip(
        judged, classifier.scores([c.pattern() for c in judged]), strict=True
    ):
        possible = [intent for intent in scores if _is_possible(clause, intent)]
        clause.intent = _evident(clause) or max(
            possible, key=lambda intent: scores[intent] + _support(clause, intent, len(clauses))
        )


def _evident(clause: Clause) -> Intent | None:
    """The intents that a cue settles by itself."""
    if clause.has("new_subject"):
        return Intent.RESTART
    if clause.has("similar") and clause.of(Titles, Positions) and not clause.negated:
        return Intent.LIKE
    return None


def _is_possible(clause: Clause, intent: Intent) -> bool:
    context = clause.message.context
    limits = clause.of(Values, Limit, Degree)
    named = names_items(clause)
    if intent in _CONTENTLESS:
        return not (limits or clause.of(Titles, Stranger)) and (
            not clause.of(Positions) or intent is Intent.REPEAT
        )
    if intent is Intent.OFFTOPIC:
        return not (named or clause.of(Limit)) and (not limits or bool(clause.of(Subject)))
    if intent is Intent.WITHDRAW:
        return not named
    if intent in _ABOUT_ITEMS and not named and not points_at_items(clause):
        if not context.focus:
            return intent is Intent.QUESTION and not limits
        if intent is Intent.COMPARE or intent is Intent.SEEN:
            return not limits or clause.words[0] in ("which", "and") or intent is Intent.SEEN
        return not limits or (intent is Intent.ACCEPT and "the" in clause.words)
    if intent in (Intent.QUESTION, Intent.COMPARE) and limits:
        return (
            clause.is_question or not _ASKING.isdisjoint(clause.words[:3]) or "tell" in clause.words
        )
    return True


def _support(clause: Clause, intent: Intent, clauses: int) -> float:
    """Evidence that the classifier cannot see, as it reads a clause out of context."""
    context = clause.message.context
    subjects = clause.of(Subject)
    if intent is Intent.WISH:
        # A message of a few plain words, or an answer to a question, is most likely a wish.
        bare = clauses == 1 and subjects and len(clause.words) <= 3
        stated = clause.of(Values, Limit, Degree) and not points_at_items(clause)
        return 0.25 * bool(bare) + 0.15 * bool(stated and not names_items(clause))
    if intent is Intent.MORE:
        return 0.15 * bool(clause.of(Count)) - 0.2 * (not context.listed)
    if intent is Intent.INDIFFERENT:
        return 0.1 * bool(context.asked)
    if intent is Intent.WITHDRAW:
        return -0.2 * (not context.state.wishes)
    if intent in _ABOUT_ITEMS or intent in (Intent.WHY, Intent.COMPLAIN, Intent.REPEAT):
        return -0.2 * (not context.focus and not names_items(clause))
    return 0.0
