"""From a dialogue to its preference states: each user turn is read, and each list is noted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from shelftalk.dialogue import Action, Dialogue, Turn
from shelftalk.language.context import Context
from shelftalk.language.meaning import Intent, Meaning, Read
from shelftalk.language.reader import LONGEST_MESSAGE
from shelftalk.preferences import Event, ItemRef, Mark, NoPreference, Topic
from shelftalk.retrieval import Index

Turns = tuple[Turn, ...]
"""A dialogue whose system turns carry their states. It ends with one, if only a silent one."""


@dataclass
class _Prefix:
    turns: Turns
    continuations: dict[Turn, "_Prefix"] = field(default_factory=dict)


class Historian:
    def __init__(self, index: Index, read: Read, structured: bool = True) -> None:
        self._index, self._catalog = index, index.catalog
        self._read_text, self._structured = read, structured

    def with_states(self, dialogues: Sequence[Dialogue]) -> Iterator[Turns]:
        """Turns are read only where no state was cached, and a shared beginning is read once."""
        beginnings: dict[Turns, _Prefix] = {}
        for dialogue in dialogues:
            cached = max((at + 1 for at, turn in enumerate(dialogue) if turn.state), default=0)
            known = tuple(dialogue[:cached])
            prefix = beginnings.setdefault(known, _Prefix(known))
            for turn in dialogue[cached:]:
                if turn not in prefix.continuations:
                    prefix.continuations[turn] = _Prefix(self._extended(prefix.turns, turn))
                prefix = prefix.continuations[turn]
            yield prefix.turns

    def understand(self, turn: Turn, context: Context) -> Meaning:
        meaning = self._read(turn, context)
        meaning = replace(meaning, events=(*meaning.events, *self._likes(turn, meaning.events)))
        return meaning if self._structured else _unstructured(meaning, turn)

    def _read(self, turn: Turn, context: Context) -> Meaning:
        if (turn.events or turn.items) and not turn.text.strip():
            rows = tuple(self._index.rows_of(marked(turn.events, "accepted")))
            return Meaning(Intent.ACCEPT if rows else Intent.WISH, turn.events, rows)
        context = replace(context, state=context.state.after(turn.events))
        meaning = _as_answer(self._read_text(turn.text, context), context)
        return replace(meaning, events=(*turn.events, *meaning.events))

    def _likes(self, turn: Turn, events: Sequence[Event]) -> list[Mark]:
        """An item that a user mentions is liked, unless their words turn it down."""
        works = self._catalog.works
        spurned = set(works[self._index.rows_of(marked(events, "rejected"))].tolist())
        rows = (row for row in self._index.rows_of(turn.items) if works[row] not in spurned)
        return [Mark(self._catalog.ref(row), "liked") for row in rows]

    def _extended(self, turns: Turns, turn: Turn) -> Turns:
        context = Context.after(turns, self._catalog)
        if turn.speaker == "user":
            state = context.state.after(self.understand(turn, context).events)
            return (*turns, turn, Turn("system", state=state))
        if turns and turns[-1] == Turn("system", state=context.state):
            turns = turns[:-1]
        action = turn.action or (Action.RECOMMEND if turn.items else None)
        shown = turn.items if action is Action.RECOMMEND else ()
        state = context.state.after(Mark(item, "shown") for item in shown)
        return (*turns, replace(turn, state=state, action=action))


def marked(events: Sequence[Event], verdict: str) -> list[ItemRef]:
    return [event.item for event in events if isinstance(event, Mark) and event.verdict == verdict]


def _unstructured(meaning: Meaning, turn: Turn) -> Meaning:
    """Keep only what a transcript holds: the words as typed, and which items came up."""
    read = [event for event in meaning.events if event not in turn.events]
    met = [
        mark if mark.verdict == "accepted" else Mark(mark.item, "seen")
        for mark in read
        if isinstance(mark, Mark)
    ]
    text = turn.text[:LONGEST_MESSAGE].strip()
    query = [Topic(text)] if text and any(event not in met for event in read) else []
    return replace(meaning, events=(*turn.events, *met, *query))


def _as_answer(meaning: Meaning, context: Context) -> Meaning:
    """Give a bare yes or no the sense that the last reply lends it."""
    agrees = meaning.intent in (Intent.YES, Intent.SURPRISE, Intent.INDIFFERENT) or (
        meaning.intent is Intent.ACCEPT
        and context.action is Action.NO_MATCH
        and not (meaning.unknown or meaning.rows)
    )
    if context.offer and agrees:
        return replace(meaning, intent=Intent.WISH, events=context.offer.events, insists=True)
    if context.asked and meaning.intent in (Intent.NO, Intent.SURPRISE):
        events = (*meaning.events, NoPreference(context.asked))
        intent = Intent.INDIFFERENT if meaning.intent is Intent.NO else meaning.intent
        return replace(meaning, intent=intent, events=events)
    return meaning
