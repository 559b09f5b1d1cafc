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
from shelftalk.language.reading.polarity import is_negative, negate_whole
from shelftalk.language.reading.references import names_items, points_at_items

_MOST_CLAUSES = 16
"""Later clauses are read as wishes, which bounds the time that a message can take."""
_CONTENTLESS = {
    Intent.YES, Intent.NO, Intent.GREET, Intent.THANKS, Intent.BYE, Intent.RECAP, Intent.REPEAT,
    Intent.INTERVIEW, Intent.SURPRISE, Intent.MORE, Intent.INDIFFERENT, Intent.RESTART,
}  # fmt: skip
_ABOUT_ITEMS = {Intent.QUESTION, Intent.COMPARE, Intent.ACCEPT, Intent.REJECT, Intent.SEEN}
_ASKING = {
    "is", "are", "was", "were", "does", "do", "did", "has", "have", "can", "which", "what", "who",
    "how", "will", "would", "when", "where", "any", "tell",
}  # fmt: skip


def assign_intents(clauses: Sequence[Clause], classifier: IntentClassifier) -> None:
    judged = clauses[:_MOST_CLAUSES]
    scored = classifier.scores([clause.pattern() for clause in judged])
    for clause, scores in zip(judged, scored, strict=True):
        totals = {
            intent: score + _support(clause, intent, alone=len(clauses) == 1)
            for intent, score in scores.items()
            if _is_possible(clause, intent)
        }
        clause.intent = _evident(clause) or max(totals, key=totals.__getitem__)
        if clause.intent is Intent.AVOID and not clause.negated:
            negate_whole(clause)


def _evident(clause: Clause) -> Intent | None:
    """The intents that a cue settles by itself."""
    if clause.has("new_subject"):
        return Intent.RESTART
    if clause.has("similar") and clause.of(Titles, Positions) and not clause.negated:
        return Intent.LIKE
    return None


def _is_possible(clause: Clause, intent: Intent) -> bool:
    limits = clause.of(Values, Limit, Degree)
    named = names_items(clause)
    if intent in _CONTENTLESS:
        return not limits and not (named and (intent is not Intent.REPEAT or clause.of(Titles)))
    match intent:
        case Intent.OFFTOPIC | Intent.HELP:
            personal = "you" in clause.words and not clause.has("request", "order")
            chatty = personal or (intent is Intent.OFFTOPIC and bool(clause.of(Subject)))
            return not named and not clause.of(Limit) and (not limits or chatty)
        case Intent.WITHDRAW:
            return not named
        case Intent.AVOID:
            contrary = clause.has("false_negation") and not clause.negated
            return bool(clause.of(Values, Subject, Stranger)) and not contrary
        case Intent.OPTIONS:
            counting = "how many" in " ".join(clause.words)
            other = {"else", "more", "same", "other"} & set(clause.words)
            return counting or not (
                clause.of(Subject, Stranger, Degree)
                or named
                or (other and "what" not in clause.words)
                or "else" in other
            )
    if intent in _ABOUT_ITEMS and not named and not points_at_items(clause):
        return _could_mean_focus(clause, intent, bool(limits))
    if intent in (Intent.QUESTION, Intent.COMPARE) and limits:
        return clause.is_question or not _ASKING.isdisjoint(clause.words[:3])
    return True


def _could_mean_focus(clause: Clause, intent: Intent, has_limits: bool) -> bool:
    """Whether a clause that points at no item can still be about those last shown."""
    if not clause.message.context.focus:
        return not has_limits and intent in (Intent.QUESTION, Intent.SEEN)
    if not has_limits or intent is Intent.SEEN:
        return True
    if intent is Intent.COMPARE:
        return "which" in clause.words[:3] or (clause.words[0] == "and" and "the" in clause.words)
    return intent is Intent.ACCEPT and "the" in clause.words


def _support(clause: Clause, intent: Intent, alone: bool) -> float:
    """Evidence that the classifier cannot see, as it reads a clause out of context."""
    context = clause.message.context
    about_items = names_items(clause) or points_at_items(clause)
    match intent:
        case Intent.WISH:
            bare = alone and clause.of(Subject) and len(clause.words) <= 3
            stated = clause.of(Values, Limit, Degree) and not about_items
            described = clause.has("subject_lead") and clause.of(Subject) and not about_items
            return 0.15 * bool(bare or stated or described)
        case Intent.AVOID:
            # Mistaking a wish for a dislike is the worse error, so it takes a clear margin.
            return 0.15 if is_negative(clause) else 0.0
        case Intent.MORE:
            return 0.15 * bool(clause.of(Count)) - 0.2 * (not context.listed)
        case Intent.INDIFFERENT:
            return 0.1 * bool(context.asked)
        case Intent.WITHDRAW:
            return 0.1 * clause.has("lifting") - 0.2 * (not context.state.wishes)
        case Intent.OFFTOPIC:
            return -0.2 * clause.has("noun")
        case Intent.WHY if "why" in clause.words[:3] and "not" not in clause.words:
            return 0.2
    if intent in _ABOUT_ITEMS or intent in (Intent.WHY, Intent.COMPLAIN, Intent.REPEAT):
        return -0.2 * (not context.focus and not about_items)
    return 0.0
