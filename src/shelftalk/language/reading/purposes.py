"""Giving each clause the best-scoring intent that its mentions and the conversation allow."""

from collections.abc import Sequence

from shelftalk.dialogue import Action
from shelftalk.language.meaning import Intent
from shelftalk.language.reading import shapes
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
from shelftalk.language.reading.questions import attributes_named
from shelftalk.language.reading.references import names_items, points_at_items

_MOST_CLAUSES = 16
"""Later clauses are read as wishes, which bounds the time that a message can take."""
_CONTENTLESS = {
    Intent.YES, Intent.NO, Intent.GREET, Intent.THANKS, Intent.BYE, Intent.RECAP, Intent.INTERVIEW,
    Intent.SURPRISE, Intent.MORE, Intent.INDIFFERENT, Intent.RESTART,
}  # fmt: skip
_ABOUT_ITEMS = {Intent.QUESTION, Intent.COMPARE, Intent.ACCEPT, Intent.REJECT, Intent.SEEN}


def assign_intents(clauses: Sequence[Clause], classifier: IntentClassifier) -> None:
    judged = clauses[:_MOST_CLAUSES]
    scored = classifier.scores([clause.pattern() for clause in judged])
    for previous, clause, scores in zip([None, *judged], judged, scored, strict=False):
        reading = _Reading(clause, alone=len(clauses) == 1)
        totals = {i: score + reading.support(i) for i, score in scores.items() if reading.allows(i)}
        clause.intent = reading.evident() or max(totals, key=totals.__getitem__)
        if previous and previous.intent is Intent.SEEN and shapes.is_exception(clause):
            clause.intent = Intent.ASIDE
    # In "my laptop died and I need a new one", the bad news is the reason for the wish.
    replaces = any(
        shapes.asks_for(clause) and "one" in clause.words and not clause.mentions
        for clause in judged
    )
    for clause in judged:
        if clause.intent is Intent.AVOID and not clause.negated:
            if replaces:
                clause.intent = Intent.ASIDE
            else:
                negate_whole(clause)


class _Reading:
    """What is known about a clause that the classifier, which sees only its words, cannot know."""

    def __init__(self, clause: Clause, alone: bool) -> None:
        self.clause, self.alone, self.context = clause, alone, clause.message.context
        self.limits = bool(clause.of(Values, Limit, Degree))
        self.subjects = bool(clause.of(Subject))
        self.named = names_items(clause)
        self.about_items = self.named or points_at_items(clause)
        self.negative = is_negative(clause)
        self.attribute = bool(attributes_named(clause, "nouns", "asks"))

    def evident(self) -> Intent | None:
        """The intents that a cue or the sentence's shape settles by itself."""
        clause = self.clause
        if clause.has("new_subject"):
            return Intent.RESTART
        if clause.has("similar") and clause.of(Titles, Positions) and not clause.negated:
            return Intent.LIKE
        if clause.has("interview") and not self.negative:
            return Intent.INTERVIEW
        if shapes.cannot_say(clause):
            return Intent.INDIFFERENT
        if shapes.takes_back_wish(clause):
            return Intent.WITHDRAW
        if shapes.demands(clause) or (clause.has("alternative") and clause.of(Values)):
            return Intent.WISH
        if self.alone and shapes.holds_firm(clause):
            return Intent.NO
        if shapes.asks_politely(clause):
            return Intent.WISH
        if shapes.picks_from_list(clause):
            return Intent.COMPARE
        if shapes.asks_whether(clause):
            return Intent.QUESTION
        if (
            clause.has("unseen")
            and self.about_items
            and clause.words[0] in ("i", "have", "never", "not")
        ):
            return Intent.QUESTION if self.alone else Intent.ASIDE
        if clause.has("unconcerned") and self.attribute and not self.named and not self.limits:
            return Intent.WITHDRAW
        return Intent.COMPLAIN if shapes.describes_shown(clause) else None

    def allows(self, intent: Intent) -> bool:
        clause, words = self.clause, self.clause.words
        if intent in _CONTENTLESS:
            return not (self.limits or self.named or shapes.borrows(clause))
        if intent in _ABOUT_ITEMS:
            return self._allows_about_items(intent)
        match intent:
            case Intent.REPEAT:
                return (
                    clause.has("recalling")
                    and len(words) > 2
                    and not (self.limits or clause.of(Titles))
                )
            case Intent.OFFTOPIC | Intent.HELP:
                personal = "you" in words and not clause.has("request", "order")
                chatty = personal or (intent is Intent.OFFTOPIC and self.subjects)
                return not (self.named or clause.of(Limit)) and (chatty or not self.limits)
            case Intent.WITHDRAW:
                moves_limit = clause.of(Limit) and "to" in words and "not" not in words
                return not (self.named or moves_limit or shapes.borrows(clause))
            case Intent.AVOID:
                contrary = clause.has("false_negation") or (
                    shapes.asks_for(clause) and not self.negative
                )
                return bool(clause.of(Values, Subject, Stranger)) and bool(
                    clause.negated or not contrary
                )
            case Intent.WHY:
                recorded = any(a.column for a in attributes_named(clause, "nouns"))
                return "why" in words or not (recorded or clause.of(Degree))
            case Intent.OPTIONS:
                specific = (
                    self.named or clause.of(Subject, Stranger, Degree) or shapes.borrows(clause)
                )
                return "many" in words or not (specific or "else" in words)
        return True

    def _allows_about_items(self, intent: Intent) -> bool:
        clause, words = self.clause, self.clause.words
        if intent in (Intent.QUESTION, Intent.COMPARE):
            if not shapes.could_be_question(clause):
                return False
            if words[:2] in (["is", "it"], ["are", "they"], ["is", "that"]):
                return True
        if intent is Intent.REJECT and clause.has("order") and not self.negative:
            return False
        if intent is Intent.SEEN and "you" in words and "i" not in words:
            return False
        if self.about_items:
            return True
        if not self.context.focus:
            return not self.limits and intent in (Intent.QUESTION, Intent.SEEN)
        if not self.limits or intent is Intent.SEEN:
            return True
        if intent is Intent.COMPARE:
            return "which" in words[:3] or (words[0] == "and" and "the" in words)
        return intent is Intent.ACCEPT and "the" in words

    def support(self, intent: Intent) -> float:
        """A small push for or against an intent, on the scale of the classifier's scores."""
        clause, context = self.clause, self.context
        match intent:
            case Intent.WISH if shapes.is_general_request(clause):
                return -0.15
            case Intent.WISH:
                bare = self.alone and self.subjects and shapes.is_fragment(clause)
                stated = self.limits or (self.subjects and clause.has("subject_lead"))
                sought = self.subjects and (clause.words[0] == "any" or clause.has("stocking"))
                return 0.2 * (bare or sought) + 0.15 * (stated and not self.about_items)
            case Intent.AVOID:
                # With no negative word, only further words can make a value unwanted.
                return 0.2 if self.negative else 0.05 if self.subjects else -0.05
            case Intent.MORE:
                return 0.15 * bool(clause.of(Count)) - 0.2 * (not context.listed)
            case Intent.ACCEPT if clause.words[0] in ("sounds", "looks") and not self.negative:
                return 0.4 * (not clause.mentions and bool(context.focus))
            case Intent.INDIFFERENT:
                return 0.1 * bool(context.asked)
            case Intent.WITHDRAW:
                # No limit can stand on what the catalogue does not record.
                recorded = any(one.column for one in attributes_named(clause, "nouns", "asks"))
                stuck = context.action is Action.NO_MATCH and recorded and not self.limits
                return 0.1 * clause.has("lifting") + 0.4 * stuck - 0.2 * (not context.state.wishes)
            case Intent.BYE:
                return -0.15 * self.subjects
            case Intent.OFFTOPIC:
                return -0.2 * clause.has("noun")
            case Intent.WHY if "why" in clause.words[:3] and "not" not in clause.words:
                return 0.2
            case Intent.QUESTION if self.subjects and not self.about_items:
                return -0.1 if self.attribute else -0.25
            case Intent.QUESTION if shapes.asks_for_items(clause) and not self.attribute:
                return -0.2
        needs_items = intent in _ABOUT_ITEMS or intent in (
            Intent.WHY,
            Intent.COMPLAIN,
            Intent.REPEAT,
        )
        return -0.2 * (needs_items and not (context.focus or self.about_items))
