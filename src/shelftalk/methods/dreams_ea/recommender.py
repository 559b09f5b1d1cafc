"""DREAMS(EA): the model follows a remembered success and avoids a remembered failure.

Zhang, Huang, Lei, Ng and Deng, "Towards Effective Structured Context Modeling for Conversational
Recommender Systems via Dual-node Monte Carlo Tree Search", arXiv:2609.00618.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Reply, Trace, Training, Weighed
from shelftalk.errors import warn
from shelftalk.llm import LLM, Prompts
from shelftalk.methods.dreams_ea.experience import Case, Experience
from shelftalk.methods.dreams_ea.practice import cases_of, practise
from shelftalk.methods.dreams_paper.calls import Calls, Step
from shelftalk.methods.dreams_paper.config import ColumnsConfig, PaperConfig
from shelftalk.methods.dreams_paper.exnode import plain_query
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.recommender import DreamsPaper
from shelftalk.methods.dreams_paper.replies import as_reply, ending, retrieved
from shelftalk.methods.dreams_paper.schemas import choosing
from shelftalk.methods.dreams_paper.state import EXPLAIN, RECOMMEND, REFLECT, Move, State
from shelftalk.methods.dreams_paper.subject import transcript
from shelftalk.methods.dreams_paper.wording import lengthened
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.replying import check_ends_with_user
from shelftalk.retrieval import Index

_PLAN = Step(Prompts("shelftalk.methods.dreams_ea"), "plan", temperature=0.2, max_tokens=150)
_RECENT_MESSAGES = 4


class Plan(BaseModel):
    reason: str
    action: str
    query: str


class DreamsEa:
    """It chats and it ranks, once it has practised on simulated users."""

    Config = ColumnsConfig
    llm = "required"
    needs_users = True
    needs_validation = False

    def __init__(self, index: Index, config: ColumnsConfig, seed: int, llm: LLM) -> None:
        published = PaperConfig(rollouts=5, depth=3, refinements=3, **config.model_dump())
        self._teacher = DreamsPaper(index, published, seed, llm)
        self._subject, self._seed, self._llm = self._teacher.subject, seed, llm
        self._list_size = config.list_size
        self._encoder = self._subject.retrieval.encoder
        self._experience = Experience((), self._encoder)

    def fit(self, training: Training) -> None:
        cases = practise("dreams-ea", training, self._llm, partial(cases_of, self._teacher))
        if not any(case.reward for case in cases):
            warn("No simulated user accepted an item, so dreams-ea has no success to follow.")
        self._experience = Experience(cases, self._encoder)

    def save(self, folder: Path) -> None:
        self._experience.save(folder)

    def load(self, folder: Path) -> None:
        self._experience = Experience.load(folder, self._encoder)

    def reply(self, dialogue: Dialogue) -> Reply:
        check_ends_with_user(dialogue)
        subject, mind = self._subject, Mind(self._subject, Calls(self._llm))
        state = mind.follow(dialogue, self._seed)
        if turn := ending(mind, state):
            return as_reply(mind, state, turn, retrieved(subject, state, Trace()))
        moves = [move for move in subject.moves(state) if move != REFLECT]
        move, query, trace = self._planned(mind, state, moves)
        row = subject.latest_row(state) if move == EXPLAIN else None
        others: list[int] = []
        if move == RECOMMEND:
            row, *others = subject.retrieval.search(query, self._list_size, subject.unseen(state))
        trace = retrieved(subject, state, trace, query if move == RECOMMEND else "")
        return as_reply(mind, state, lengthened(subject, mind.say(state, move, row), others), trace)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        subject, mind = self._subject, Mind(self._subject, Calls(self._llm))
        permitted = checked_mask(allowed, subject.catalog)

        def ranked(dialogue: Dialogue) -> list[str]:
            state = mind.follow(dialogue, self._seed)
            _, query, _ = self._planned(mind, state, [RECOMMEND])
            rows = subject.retrieval.search(query, k, permitted & subject.unseen(state))
            return [*subject.ids(rows)]

        rankings = self._llm.map(ranked, dialogues)
        mind.calls.report()
        return rankings

    def _planned(self, mind: Mind, state: State, moves: list[Move]) -> tuple[Move, str, Trace]:
        """A move and a query. If the call fails, the move is that of the successful case."""
        named, view = {move.name: move for move in moves}, self._subject.state(state)
        success, failure = self._experience.nearest(view)
        plan = mind.calls.answer(
            _PLAN,
            choosing(Plan, tuple(named)),
            self._seed,
            things=self._subject.catalog.plural,
            success=_example(success),
            failure=_example(failure),
            state=view,
            dialogue=transcript(state, _RECENT_MESSAGES),
            actions=[*named],
        )
        guide = plan or success
        move = named.get(guide.action, RECOMMEND) if guide else RECOMMEND
        query = (plan and plan.query.strip()) or plain_query(self._subject, state)
        cases = {"the nearest success": success, "the nearest failure": failure}
        weighed = tuple(
            Weighed(f"{case.action}, as in {name}", case.reward, case.action == move.name)
            for name, case in cases.items()
            if case
        )
        notes = [f"The model's reason: {plan.reason}"] if plan else []
        notes += [f"The query: {query}"] * (move == RECOMMEND)
        return move, query, Trace(weighed, notes=tuple(notes))


def _example(case: Case | None) -> dict[str, object] | None:
    if case is None:
        return None
    return case.model_dump() | {"dialogue": case.dialogue[-_RECENT_MESSAGES:]}
