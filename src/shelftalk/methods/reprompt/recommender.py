"""Reprompting with feedback, for the evaluation protocol and for people.

The method is that of "ChatGPT for Conversational Recommendation: Refining Recommendations by
Reprompting with Feedback".
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import mode

from shelftalk.catalog import Mask
from shelftalk.dialogue import Action, Dialogue, Listing, Reply, Turn
from shelftalk.errors import warn
from shelftalk.language.context import Context
from shelftalk.language.meaning import Intent
from shelftalk.language.reader import LocalReader
from shelftalk.language.title_lists import parse_titles
from shelftalk.language.wording.facts import Facts
from shelftalk.llm import LLM, LLMFailure
from shelftalk.methods.counts import Counts
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.dreams.dead_ends import nothing_left
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.finder import Finder
from shelftalk.methods.dreams.history import Historian, Turns
from shelftalk.methods.dreams.responses import respond
from shelftalk.methods.dreams.search import decide
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.options import LONGEST_LIST
from shelftalk.methods.replying import check_ends_with_user
from shelftalk.methods.reprompt import replies
from shelftalk.methods.reprompt.asking import Answer, Asker
from shelftalk.methods.reprompt.config import RepromptConfig
from shelftalk.methods.reprompt.rounds import rounds_of
from shelftalk.methods.reprompt.transcript import Transcript
from shelftalk.retrieval import Index

_SPARE = 7
"""Titles asked for beyond those needed, as some will not be in the catalogue."""
_MOST_RANKED = 50


class Reprompt:
    """It chats, ranks and lists. Turns that call for no new items are answered as by `dreams`."""

    Config = RepromptConfig
    llm = "required"
    needs_encoder = False

    def __init__(self, index: Index, config: RepromptConfig, seed: int, llm: LLM) -> None:
        self._index, self._catalog = index, index.catalog
        self._config, self._seed, self._llm = config, seed, llm
        reader = LocalReader(index)
        self._historian = Historian(index, reader.read)
        self._facts, self._kinds = Facts(index, reader.lexicon), reader.knowledge.kinds
        self._transcript = Transcript(index, config)
        self.counts = Counts()
        """The titles that the model named, those that matched no item, and its faults."""
        self._asker = Asker(index.catalog, config, seed, llm, self.counts)

    def listing(self, dialogue: Dialogue, k: int, *, final: bool) -> Listing:
        """The model's first `k` lines as it wrote them, repeats and unknown titles included."""
        # A list that failed outright still ends its round.
        marked = [
            replace(turn, action=Action.RECOMMEND) if turn.speaker == "system" else turn
            for turn in dialogue
        ]
        (turns,) = self._historian.with_states([marked])
        rounds = rounds_of(turns, self._index, verbatim=True)
        # A dialogue does not record how long its lists were meant to be, but they show it.
        lengths = [size for one in rounds if final and (size := len(parse_titles(one.answer)))]
        messages = self._transcript.messages(rounds, mode(lengths or [k]), k if final else None)
        answer = self._asker.ask(messages, k)
        ids = tuple(None if row is None else self._catalog.ids[row] for row in answer.rows)
        return Listing(ids, answer.text, answer.fault)

    def reply(self, dialogue: Dialogue) -> Reply:
        check_ends_with_user(dialogue)
        index, plain = self._index, DreamsConfig()
        (earlier,) = self._historian.with_states([dialogue[:-1]])
        context = Context.after(earlier, self._catalog)
        meaning = self._historian.understand(dialogue[-1], context)
        state = context.state.after(meaning.events)
        turns = (*earlier, dialogue[-1], Turn("system", state=state))
        finder = Finder(index, plain.retrieval, None, turns)
        exchange = Exchange(
            index, self._facts, self._kinds, plain, self._seed, context, meaning, finder, decide
        )
        if meaning.intent is Intent.WHY:
            return replies.explained(exchange)
        shown = list(context.present)
        outdated = shown and not index.matching(state)[shown].any()
        # The model may know a name, or a language, that the catalogue and the reader do not.
        unread = meaning.intent is Intent.FOREIGN or (
            meaning.unknown and meaning.intent in (Intent.LIKE, Intent.WISH)
        )
        if unread or (meaning.intent is Intent.REPEAT and outdated):
            return self._recommend(turns, exchange)
        return respond(exchange, partial(self._recommend, turns))

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """A ranking is never padded, and a call that fails leaves it empty."""
        mask = checked_mask(allowed, self._catalog)
        count = min(k + _SPARE, _MOST_RANKED)

        def ranked(turns: Turns) -> list[str]:
            if k <= 0:
                return []
            messages = self._transcript.messages(rounds_of(turns, self._index), count)
            try:
                answer = self._asker.ask(messages, count)
            except LLMFailure as failure:
                warn(f"A model call failed ({failure.kind}), so its ranking is empty.")
                return []
            if answer.fault:
                warn(f"A model's reply was {answer.fault}, so its ranking may be short.")
            return [self._catalog.ids[row] for row in _usable(answer, mask)[:k]]

        return self._llm.map(ranked, self._historian.with_states(dialogues))

    def _recommend(self, turns: Turns, exchange: Exchange) -> Reply:
        fitting = self._index.matching(exchange.state)
        allowed = fitting & self._index.unmarked(exchange.state)
        if not allowed.any():
            return nothing_left(exchange, bool(fitting.any()))
        size = min(exchange.meaning.count or self._config.list_size, LONGEST_LIST)
        count = size + _SPARE
        messages = self._transcript.messages(rounds_of(turns, self._index), count)
        try:
            answers = [self._asker.ask(messages, count)]
            if answers[0].rows and not _usable(answers[0], allowed):
                messages = self._transcript.again(messages, answers[0].text, count)
                answers.append(self._asker.ask(messages, count))
        except LLMFailure as failure:
            warn(str(failure))
            return replies.failed(exchange, failure.kind)
        return replies.listed(exchange, answers, _usable(answers[-1], allowed), size)


def _usable(answer: Answer, allowed: Mask) -> list[int]:
    return [row for row in dict.fromkeys(answer.rows) if row is not None and allowed[row]]
