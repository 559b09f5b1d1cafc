"""DREAMS as published.

Zhang, Huang, Lei, Ng and Deng, "Towards Effective Structured Context Modeling for Conversational
Recommender Systems via Dual-node Monte Carlo Tree Search", arXiv:2609.00618.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Reply, Trace
from shelftalk.llm import LLM
from shelftalk.methods.dreams_paper.calls import Calls
from shelftalk.methods.dreams_paper.config import PaperConfig
from shelftalk.methods.dreams_paper.elnode import choose
from shelftalk.methods.dreams_paper.exnode import SHORTLIST, Query, refined_query
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.replies import as_reply, ending, retrieved
from shelftalk.methods.dreams_paper.retrieval import PublishedRetrieval
from shelftalk.methods.dreams_paper.state import EXPLAIN, RECOMMEND, REFLECT, State
from shelftalk.methods.dreams_paper.subject import Subject
from shelftalk.methods.dreams_paper.wording import lengthened
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.replying import check_ends_with_user
from shelftalk.retrieval import Index


@dataclass(frozen=True, slots=True)
class Decided:
    """A reply, and what lay behind it. An ending has no reason."""

    state: State
    reply: Reply
    reason: str = ""
    query: str = ""


class DreamsPaper:
    """It chats and it ranks."""

    Config = PaperConfig
    llm = "required"

    def __init__(self, index: Index, config: PaperConfig, seed: int, llm: LLM) -> None:
        self._config, self._seed, self._llm = config, seed, llm
        self.subject = Subject(PublishedRetrieval(index, config.columns))

    def reply(self, dialogue: Dialogue) -> Reply:
        return self.decide(dialogue).reply

    def decide(self, dialogue: Dialogue) -> Decided:
        check_ends_with_user(dialogue)
        mind, subject = self._mind(), self.subject
        state = mind.follow(dialogue, self._seed)
        if turn := ending(mind, state):
            return Decided(state, as_reply(mind, state, turn, retrieved(subject, state, Trace())))
        choice = choose(mind, state, self._config)
        move, cause = mind.reflect(state) if choice.move == REFLECT else (choice.move, "")
        row, query = subject.latest_row(state) if move == EXPLAIN else None, Query("")
        others: list[int] = []
        if move == RECOMMEND:
            unseen, size = subject.unseen(state), self._config.list_size
            query = refined_query(mind, state, unseen, self._config, cause)
            found = subject.retrieval.search(query.text, max(SHORTLIST, size), unseen)
            row = mind.pick(state, found[:SHORTLIST])
            others = [other for other in found if other != row][: size - 1]
        reason = f"{choice.reason} The model blames: {cause}" if cause else choice.reason
        notes = (reason, f"The query: {query.text}") if query.text else (reason,)
        trace = retrieved(subject, state, Trace(choice.weighed, query.weighed, notes), query.text)
        turn = lengthened(subject, mind.say(state, move, row, cause), others)
        return Decided(state, as_reply(mind, state, turn, trace), reason, query.text)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """What the best rewrite finds, before the model's pick: the paper's R@k."""
        catalog, mind = self.subject.catalog, self._mind()
        permitted = checked_mask(allowed, catalog)

        def ranked(dialogue: Dialogue) -> list[str]:
            state = mind.follow(dialogue, self._seed)
            unseen = permitted & self.subject.unseen(state)
            query = refined_query(mind, state, unseen, self._config)
            return [
                catalog.ids[row] for row in self.subject.retrieval.search(query.text, k, unseen)
            ]

        rankings = self._llm.map(ranked, dialogues)
        mind.calls.report()
        return rankings

    def _mind(self) -> Mind:
        return Mind(self.subject, Calls(self._llm), self._config.ablation.keeps_state)
