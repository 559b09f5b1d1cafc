"""DREAMS with a local mind, which a language model may help to understand and to word.

Zhang, Huang, Lei, Ng and Deng, "Towards Effective Structured Context Modeling for Conversational
Recommender Systems via Dual-node Monte Carlo Tree Search", arXiv:2609.00618.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shelftalk.catalog import Catalog, Mask
from shelftalk.dialogue import Dialogue, Listing, Ranker, Reply, Turn
from shelftalk.errors import warn
from shelftalk.language.context import Context
from shelftalk.language.reader import LocalReader
from shelftalk.language.wording.facts import Facts
from shelftalk.methods.counts import Counts
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.finder import Finder
from shelftalk.methods.dreams.history import Historian, Turns
from shelftalk.methods.dreams.responses import respond
from shelftalk.methods.dreams.search import Decision, SearchConfig, Situation, decide
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.replying import check_ends_with_user
from shelftalk.methods.tastes import judged
from shelftalk.preferences import Preferences
from shelftalk.retrieval import Index

if TYPE_CHECKING:
    from shelftalk.llm import LLM
    from shelftalk.methods.dreams.assistant import Assistant


class Dreams:
    """It chats and it ranks. A `scorer` orders the items that its filter and topics leave."""

    Config = DreamsConfig
    llm = "optional"
    rated_scorer = "taste"

    def __init__(
        self,
        index: Index,
        config: DreamsConfig | None = None,
        seed: int = 0,
        scorer: Ranker | None = None,
        llm: "LLM | None" = None,
    ) -> None:
        self._index, self._seed, self._scorer = index, seed, scorer
        self._config = (config or DreamsConfig()).ablated()
        reader = LocalReader(index)
        self.historian = Historian(index, reader.read, self._config.ablation.keeps_state)
        self._facts, self._kinds = Facts(index, reader.lexicon), reader.knowledge.kinds
        self.counts = Counts()
        """What became of the model's work: readings, wordings, and those set aside."""
        self._assistant = None if llm is None else _assistant(reader, llm, self.counts)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(getattr(self._scorer, "notes", ()))

    def reply(self, dialogue: Dialogue) -> Reply:
        check_ends_with_user(dialogue)
        if self._assistant is None:
            return self._reply(dialogue, self.historian)
        helped = self._assistant.for_turn(dialogue)
        historian = Historian(self._index, helped.read, self._config.ablation.keeps_state)
        return helped.worded(self._reply(dialogue, historian))

    def _reply(self, dialogue: Dialogue, listener: Historian) -> Reply:
        """Only the last turn goes to the `listener`, so rebuilding the others calls no model."""
        (earlier,) = self.historian.with_states([dialogue[:-1]])
        context = Context.after(earlier, self._index.catalog)
        meaning = listener.understand(dialogue[-1], context)
        state = context.state.after(meaning.events)
        finder = self._finder((*earlier, dialogue[-1], Turn("system", state=state)))
        means = self._index, self._facts, self._kinds, self._config, self._seed
        return respond(Exchange(*means, context, meaning, finder, self.policy))

    def policy(
        self, catalog: Catalog, situation: Situation, config: SearchConfig, seed: int
    ) -> Decision:
        """The choice of action, which is all that a rival by rule replaces."""
        return decide(catalog, situation, config, seed)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """The items that meet every wish, and then others. None that was mentioned is listed."""
        if self._assistant:
            warn("dreams uses its language model only to chat. These rankings are the local ones.")
        allowed = checked_mask(allowed, self._index.catalog)
        rankings = []
        for turns in self.historian.with_states(dialogues):
            state = Context.after(turns, self._index.catalog).state
            rankings.append(self._ranked(turns, k, allowed & self._index.unmarked(state)))
        return rankings

    def listing(self, dialogue: Dialogue, k: int, *, final: bool) -> Listing:
        """A final list may repeat what was listed before, but not what the user brought up."""
        if self._assistant:
            warn("dreams uses its language model only to chat. These lists are the local ones.")
        (turns,) = self.historian.with_states([dialogue])
        state = Context.after(turns, self._index.catalog).state
        if final:
            said, ref = judged(turns, self._index), self._index.catalog.ref
            known = (*map(ref, said.liked.tolist()), *map(ref, said.disliked.tolist()))
            # Retrieval alone has no way to weigh a verdict against the item that got it.
            state = Preferences(seen=known if self._scorer else (*known, *state.rejected))
        return Listing(tuple(self._ranked(turns, k, self._index.unmarked(state))))

    def _ranked(self, turns: Turns, k: int, allowed: Mask) -> list[str]:
        index, finder = self._index, self._finder(turns)
        state = Context.after(turns, index.catalog).state
        fitting = index.matching(state)
        rows = finder.best(state, allowed & fitting, k).rows.tolist()
        rows += finder.best(state, allowed & ~fitting, k - len(rows)).rows.tolist()
        return [index.catalog.ids[row] for row in rows]

    def _finder(self, turns: Turns) -> Finder:
        return Finder(self._index, self._config.retrieval, self._scorer, turns)


def _assistant(reader: LocalReader, llm: "LLM", counts: Counts) -> "Assistant":
    # Imported here, so that a chat without a model starts no slower for it.
    from shelftalk.methods.dreams.assistant import Assistant

    return Assistant(reader, llm, counts)
