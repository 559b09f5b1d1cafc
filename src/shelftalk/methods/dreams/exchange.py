"""One turn in the making: what was said, the state that follows, and the means to reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Item, Reply, Suggestion, Trace
from shelftalk.language.context import Context
from shelftalk.language.kinds import Kinds
from shelftalk.language.meaning import Meaning
from shelftalk.language.reader import LONGEST_MESSAGE
from shelftalk.language.wording.facts import Facts
from shelftalk.language.wording.speaker import Speaker
from shelftalk.language.wording.terms import joined
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.dreams.finder import Finder
from shelftalk.methods.dreams.search import Policy
from shelftalk.preferences import Mark, Preferences, Wish
from shelftalk.retrieval import Index

_STOCK = "stock"


@dataclass(frozen=True)
class Exchange:
    index: Index
    facts: Facts
    kinds: Kinds
    config: DreamsConfig
    seed: int
    context: Context
    meaning: Meaning
    finder: Finder
    policy: Policy

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    @cached_property
    def state(self) -> Preferences:
        """The state once the user's turn is taken in."""
        return self.context.state.after(self.meaning.events)

    @cached_property
    def added(self) -> tuple[Wish, ...]:
        return tuple(wish for wish in self.state.wishes if wish not in self.context.state.wishes)

    @property
    def invited(self) -> bool:
        """Whether the user is answering an open question."""
        return self.context.action is Action.ASK and self.context.asked is None

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker(self.catalog, self.facts.lexicon, self.context.turn + self.seed)

    def reply(
        self,
        action: Action,
        *lines: str,
        rows: Sequence[int] = (),
        asks: str | None = None,
        suggestions: tuple[Suggestion, ...] = (),
        trace: Trace | None = None,
    ) -> Reply:
        if self.meaning.truncated:
            lines = (self.speaker.say("truncated", count=f"{LONGEST_MESSAGE:,}"), *lines)
        items = tuple(self._item(row) for row in rows)
        shown = [Mark(item.ref, "shown") for item in items if action is Action.RECOMMEND]
        text = "\n".join(filter(None, lines))
        return Reply(
            text, action, items, asks, suggestions, self.state.after(shown), trace or Trace()
        )

    def remark(self, key: str, **fields: object) -> Reply:
        """A reply of one stock sentence."""
        return self.reply(Action.OTHER, self.speaker.say(key, **fields))

    @property
    def asks_of_stock(self) -> bool:
        return _STOCK in self.meaning.unrecorded

    def on_unrecorded(self, key: str) -> str:
        """What to say of the attributes that were spoken of and that no column holds."""
        labels, sentences = list(self.meaning.unrecorded), []
        if self.catalog.hides_sold_out and self.asks_of_stock:
            labels.remove(_STOCK)
            sentences.append(self.speaker.say("sold_out_hidden"))
        if labels:
            sentences.append(self.speaker.say(key, labels=joined(labels, "or")))
        return " ".join(sentences)

    def _item(self, row: int) -> Item:
        item = self.catalog.item(row, self.index.filter.offer(row, self.state.wishes))
        return replace(item, reasons=self.facts.reasons(row, self.state))
