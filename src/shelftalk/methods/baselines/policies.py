"""Rivals that understand, retrieve and word as `dreams` does, but act by a rule."""

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action
from shelftalk.methods.dreams.recommender import Dreams
from shelftalk.methods.dreams.search import Decision, SearchConfig, Situation
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.decision import check
from shelftalk.methods.dreams.search.moves import FEW_LISTS, list_is_due
from shelftalk.methods.dreams.search.questions import (
    Question,
    opening_question,
    worthwhile_questions,
)


class _ByRule(Dreams):
    """It lists the top of the ranking. A rule says what to ask, and whether the list waits."""

    def policy(
        self, catalog: Catalog, situation: Situation, config: SearchConfig, seed: int
    ) -> Decision:
        check(catalog, situation, config)
        belief = Belief.of(catalog, situation, config)
        few = belief.total <= FEW_LISTS * situation.list_size
        questions = [] if few else worthwhile_questions(catalog, situation, belief, config)
        question = self._next_question(questions, situation, config) if questions else None
        if (
            question
            and situation.may_ask
            and (self._waits(situation, belief, config) or not situation.may_recommend)
        ):
            return Decision(Action.ASK, question.column, question.options(belief))
        shown = list(range(min(situation.list_size, len(belief.rows))))
        rows = tuple(belief.rows[shown].tolist())
        if question is None:
            return Decision(Action.RECOMMEND, rows=rows)
        options = question.options(belief.scaled(shown, 0.0))
        return Decision(Action.RECOMMEND, question.column, options, rows)

    def _next_question(
        self, questions: list[Question], situation: Situation, config: SearchConfig
    ) -> Question | None:
        """The fixed order: what sort of thing, and then the columns that most people know."""
        opening = opening_question(questions, config)
        if opening is not None:
            return questions[opening]
        return min(questions, key=lambda question: (-question.chance, question.column))

    def _waits(self, situation: Situation, belief: Belief, config: SearchConfig) -> bool:
        return False


class AlwaysRecommend(_ByRule):
    """A list at every turn, and never a question."""

    def _next_question(
        self, questions: list[Question], situation: Situation, config: SearchConfig
    ) -> None:
        return None


class AlwaysFollowUp(_ByRule):
    """A list at every turn, and with it the next question in the fixed order."""


class FixedOrder(_ByRule):
    """The questions in the fixed order, and lists once none is worth asking."""

    def _waits(self, situation: Situation, belief: Belief, config: SearchConfig) -> bool:
        return True


class Greedy(_ByRule):
    """The question with the most bits times the chance of an answer; a list once informed."""

    def _next_question(
        self, questions: list[Question], situation: Situation, config: SearchConfig
    ) -> Question:
        opening = None if situation.informed else opening_question(questions, config)
        return questions[opening or 0]

    def _waits(self, situation: Situation, belief: Belief, config: SearchConfig) -> bool:
        return not list_is_due(situation, belief, config)
