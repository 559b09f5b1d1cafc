"""What the model reads for each task: an instruction, and then the matter in hand."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from shelftalk.catalog.words import words
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.reficr.config import ReFicrConfig
from shelftalk.methods.neural.reficr.precedents import Precedent
from shelftalk.methods.neural.scripts import Line, Script
from shelftalk.methods.neural.speaking import MARKERS, SYSTEM, USER

NUMBERS = tuple(map(str, range(10)))
RECOMMEND, ASK, CHAT = ACTIONS = ("recommend", "ask", "chat")
_PRECEDENT, _ANSWER = "precedent", "answer"
ALL_MARKERS = (*MARKERS, *NUMBERS, *ACTIONS, _PRECEDENT, _ANSWER)

_OLDEST = 7
AGES = 1 + 2 * (_OLDEST + 1)
_REMEMBERED_LINES = 1 << 18
_LISTED_TOKENS = 64


class Task(Enum):
    """The terse instruction, and the full one."""

    RETRIEVE = "Find", "Represent this conversation, to find the item that should be named next."
    DESCRIBE = "Item", "Represent this item, to be found by conversations that call for it."
    MATCH = "Match", "Represent this conversation, to find others that want the same items."
    RANK = (
        "Rank",
        "Here are a conversation, what was recommended in a similar one, and numbered items. "
        "Give their numbers, starting with the item that suits the user best.",
    )
    ACT = "Plan", "Read this conversation, and say whether to recommend, ask or chat next."
    REPLY = "Say", "Write the next line of this conversation, with the given action and items."


class Token(NamedTuple):
    number: int
    """A token of the backbone, or the row of an item."""
    is_item: bool = False
    age: int = 0
    """Who said it and how long ago, in one number. 0 outside a dialogue."""


Prompt = list[Token]


def action_of(names_an_item: bool, text: str) -> str:
    return RECOMMEND if names_an_item else ASK if "?" in text else CHAT


class Prompts:
    def __init__(
        self,
        backbone: Backbone,
        prose: Callable[[int], str],
        small_talk: Collection[str],
        config: ReFicrConfig,
    ) -> None:
        self._backbone, self._prose, self._config = backbone, prose, config
        self._small_talk = frozenset(small_talk)
        self._said = lru_cache(_REMEMBERED_LINES)(self._tokens_of)
        # The other half is for the instruction, the items and the answer.
        self._room = backbone.longest // 2

    def instruction(self, task: Task) -> Prompt:
        terse, full = task.value
        return self._text(terse if self._config.terse else full)

    def description(self, row: int) -> Prompt:
        most = min(self._config.item_tokens, self._room)
        if self._config.small_talk:
            return self._text(f" {self._prose(row)}")[:most]
        # In lower case and without signs, as the words of a dialogue are then.
        return self._text(" ".join(["", *words(self._prose(row))[:most]]))[:most]

    def query(self, script: Script, by_system: bool = True) -> Prompt:
        """It ends with the marker of who is to name an item."""
        window = self._window(script, self._config.context, self._config.small_talk)
        return [*window, self._marker(SYSTEM if by_system else USER)]

    def ranking(self, script: Script, precedent: Precedent, rows: Sequence[int]) -> Prompt:
        prompt = [*self.instruction(Task.RANK), *self.query(script), self._marker(_PRECEDENT)]
        prompt += self._window(precedent.lines, self._config.context, self._config.small_talk)
        prompt += self._items(precedent.rows)
        for number, row in zip(NUMBERS, rows, strict=False):
            prompt += [self._marker(number), *self._items([row])]
        return [*prompt, self._marker(_ANSWER)]

    def acting(self, script: Script) -> Prompt:
        window = self._window(script, self._config.reply_context, whole=True)
        return [*self.instruction(Task.ACT), *window, self._marker(_ANSWER)]

    def replying(self, script: Script, action: str, rows: Sequence[int]) -> Prompt:
        window = self._window(script, self._config.reply_context, whole=True)
        return [*self.instruction(Task.REPLY), *window, *self._items(rows), self._marker(action)]

    def _window(self, script: Script, most: int, whole: bool) -> Prompt:
        """Words and titles each have their own limit, so that talk crowds out no title."""
        left = {False: min(most, self._room), True: self._config.titles}
        backwards: Prompt = []
        for back, line in enumerate(reversed(script)):
            age = 1 + 2 * min(back, _OLDEST) + line.by_system
            for number, is_item, _ in reversed(self._said(line, whole)):
                if left[is_item]:
                    left[is_item] -= 1
                    backwards.append(Token(number, is_item, age))
        return backwards[::-1]

    def _tokens_of(self, line: Line, whole: bool) -> Prompt:
        speaker = self._marker(SYSTEM if line.by_system else USER)
        tokens = [speaker] if whole or not self._config.recency else []
        for part in line.parts if self._config.titles else [line.text]:
            if isinstance(part, int):
                tokens.append(Token(part, is_item=True))
            elif whole:
                tokens += self._text(f" {part.strip()}")
            else:
                telling = (word for word in words(part) if word not in self._small_talk)
                tokens += self._text(" ".join(["", *telling]))
        return tokens

    def _items(self, rows: Sequence[int]) -> Prompt:
        rows = rows[: len(NUMBERS)]
        if self._config.titles:
            return [Token(row, is_item=True) for row in rows]
        return [token for row in rows for token in self.description(row)[:_LISTED_TOKENS]]

    def _text(self, text: str) -> Prompt:
        return list(map(Token, self._backbone.encode(text)))

    def _marker(self, name: str) -> Token:
        return Token(self._backbone.marker[name])
