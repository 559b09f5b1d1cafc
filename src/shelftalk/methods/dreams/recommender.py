"""DREAMS with a local mind.

Zhang, Huang, Lei, Ng and Deng, "Towards Effective Structured Context Modeling for Conversational
Recommender Systems via Dual-node Monte Carlo Tree Search", arXiv:2609.00618.
"""

from dataclasses import replace

from shelftalk.dialogue import Action, Dialogue, Reply, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.language.context import Context
from shelftalk.language.meaning import Intent, Meaning
from shelftalk.language.reader import LocalReader
from shelftalk.language.wording.facts import Facts
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.responses import respond
from shelftalk.preferences import Mark, NoPreference
from shelftalk.retrieval import Index


class Dreams:
    Config = DreamsConfig

    def __init__(self, index: Index, config: DreamsConfig | None = None, seed: int = 0) -> None:
        self._index, self._config, self._seed = index, config or DreamsConfig(), seed
        self._reader = LocalReader(index)
        self._facts = Facts(index, self._reader.lexicon)

    def reply(self, dialogue: Dialogue) -> Reply:
        if not dialogue or dialogue[-1].speaker != "user":
            raise ShelftalkError("There is nothing to reply to. End the dialogue with a user turn.")
        context = Context.after(self._with_states(dialogue[:-1]), self._index.catalog)
        meaning = self._understand(dialogue[-1], context)
        return respond(
            Exchange(self._index, self._facts, self._config, self._seed, context, meaning)
        )

    def _understand(self, turn: Turn, context: Context) -> Meaning:
        if turn.events and not turn.text.strip():
            accepted = [
                e.item for e in turn.events if isinstance(e, Mark) and e.verdict == "accepted"
            ]
            rows = tuple(self._index.rows_of(accepted))
            return Meaning(Intent.ACCEPT if rows else Intent.WISH, turn.events, rows)
        context = replace(context, state=context.state.after(turn.events))
        meaning = _as_answer(self._reader.read(turn.text, context), context)
        return replace(meaning, events=(*turn.events, *meaning.events))

    def _with_states(self, dialogue: Dialogue) -> list[Turn]:
        """The dialogue with a state on every system turn, read again where none was cached."""
        cached = max((at + 1 for at, turn in enumerate(dialogue) if turn.state), default=0)
        turns = list(dialogue[:cached])
        for turn in dialogue[cached:]:
            context = Context.after(turns, self._index.catalog)
            if turn.speaker == "user":
                state = context.state.after(self._understand(turn, context).events)
                turns += [turn, Turn("system", state=state)]
                continue
            if turns and turns[-1] == Turn("system", state=context.state):
                turns.pop()
            action = turn.action or (Action.RECOMMEND if turn.items else None)
            shown = turn.items if action is Action.RECOMMEND else ()
            state = context.state.after(Mark(item, "shown") for item in shown)
            turns.append(replace(turn, state=state, action=action))
        return turns


def _as_answer(meaning: Meaning, context: Context) -> Meaning:
    """Give a bare yes or no the sense that the last reply lends it."""
    agrees = meaning.intent in (Intent.YES, Intent.SURPRISE, Intent.INDIFFERENT) or (
        meaning.intent is Intent.ACCEPT
        and context.action is Action.NO_MATCH
        and not meaning.unknown
    )
    if context.offer and agrees:
        return replace(meaning, intent=Intent.WISH, events=context.offer.events, insists=True)
    if context.asked and meaning.intent in (Intent.NO, Intent.SURPRISE):
        events = (*meaning.events, NoPreference(context.asked))
        intent = Intent.INDIFFERENT if meaning.intent is Intent.NO else meaning.intent
        return replace(meaning, intent=intent, events=events)
    return meaning
