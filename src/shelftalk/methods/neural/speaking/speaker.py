"""A trained model that holds a conversation by itself."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, TypeVar

import torch
from pydantic import Field

from shelftalk.dialogue import Action, Dialogue, Reply, Trace, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.language.context import Context
from shelftalk.language.meaning import Intent, Meaning
from shelftalk.language.wording.terms import item_name
from shelftalk.methods.baselines.policies import AlwaysRecommend
from shelftalk.methods.dreams.config import LONGEST_LIST, DreamsConfig
from shelftalk.methods.dreams.finder import as_recorded
from shelftalk.methods.neural.config import NeuralConfig
from shelftalk.methods.neural.network import Network
from shelftalk.methods.neural.ranker import Materials, NeuralRanker
from shelftalk.methods.neural.scripts import Script, script
from shelftalk.methods.neural.speaking.decoding import Decoding
from shelftalk.methods.neural.speaking.filling import filled, is_sound
from shelftalk.methods.neural.speaking.templates import Template
from shelftalk.preferences import ItemRef, Mark, Order, Preferences
from shelftalk.storage import digest

_TRACED = 10
_PLAIN: Template = ("How about", "?")
_CLOSING = {Intent.ACCEPT, Intent.BYE, Intent.RESTART}
_FACTUAL = {Intent.WHY, Intent.QUESTION, Intent.COMPARE, Intent.RECAP, Intent.REPEAT}
_FACTUAL |= {Intent.OPTIONS, Intent.HELP, Intent.INTERVIEW, Intent.OFFTOPIC, Intent.FOREIGN}


class SpeakerConfig(NeuralConfig):
    NOT_LEARNT: ClassVar[frozenset[str]] = frozenset({"list_size", "guarded", "decoding"})
    """These can still be changed on a trained folder."""

    list_size: int = Field(3, ge=1, le=LONGEST_LIST)
    guarded: bool = True
    """Keep the user's constraints, and answer questions from the catalogue, as `dreams` does.
    Without it the model is on its own, as published."""
    decoding: Decoding


class SpeakerMaterials(Materials):
    words: list[str]
    """From `plain_words`."""
    tokens: list[int]
    """From `reply_tokens`."""


class SpeakingNetwork(Network):
    @abstractmethod
    def drafts(
        self, script: Script, rows: Sequence[int], must_recommend: bool, chance: torch.Generator
    ) -> list[Template]:
        """Ways to go on, given the best `rows`. A draft recommends if it has a slot."""


ConfigT = TypeVar("ConfigT", bound=SpeakerConfig)
MaterialsT = TypeVar("MaterialsT", bound=SpeakerMaterials)
NetworkT = TypeVar("NetworkT", bound=SpeakingNetwork)


class NeuralSpeaker(NeuralRanker[ConfigT, MaterialsT, NetworkT]):
    """The model chooses the items, the words, and whether to recommend."""

    def reply(self, dialogue: Dialogue) -> Reply:
        if not dialogue or dialogue[-1].speaker != "user":
            raise ShelftalkError("There is nothing to reply to. End the dialogue with a user turn.")
        index, historian, config = self._index, self._clerk.historian, self._config
        (earlier,) = historian.with_states([dialogue[:-1]])
        context = Context.after(earlier, self._catalog)
        meaning = historian.understand(dialogue[-1], context)
        state = context.state.after(meaning.events)
        allowed = index.unmarked(state) & (index.matching(state) if config.guarded else True)
        if not allowed.any() or self._is_for_the_clerk(meaning, state):
            return self._clerk.reply(dialogue)
        recorded = as_recorded((*earlier, dialogue[-1], Turn("system", state=state)))
        (ids,) = self.rank([recorded], 2 * max(_TRACED, config.list_size), allowed)
        by_work: dict[int, int] = {}
        for row in index.rows_of(map(ItemRef, ids)):
            by_work.setdefault(self._catalog.works[row], row)
        rows = list(by_work.values())[: meaning.count or config.list_size]
        # A small model would otherwise make small talk for ever.
        must_recommend = context.action in (Action.ASK, Action.OTHER) or meaning.insists
        must_recommend |= config.guarded and (bool(meaning.events) or meaning.intent is Intent.MORE)
        template = self._template(script(recorded, self._catalog), rows, must_recommend)
        notes = () if template else ("No draft was sound, so the wording is the plain one.",)
        trace = Trace(notes=notes, ranking=tuple(ids[:_TRACED]))
        return self._worded(template or _PLAIN, rows, state, trace)

    def _is_for_the_clerk(self, meaning: Meaning, state: Preferences) -> bool:
        needs_facts = meaning.intent in _FACTUAL or meaning.unknown or meaning.unrecorded
        return meaning.intent in _CLOSING or (
            self._config.guarded and bool(needs_facts or state.of(Order))
        )

    def _template(self, lines: Script, rows: list[int], must_recommend: bool) -> Template | None:
        seed = digest(str(self._seed), *(line.text for line in lines))
        chance = torch.Generator().manual_seed(int(seed[:15], 16))
        with torch.no_grad():
            drafts = self.network.drafts(lines, rows, must_recommend, chance)
        words = frozenset(self._trained().materials.words)
        fitting = (one for one in drafts if len(one) > 1 or not must_recommend)
        return next((one for one in fitting if is_sound(one, words, len(rows))), None)

    def _worded(
        self, template: Template, rows: list[int], state: Preferences, trace: Trace
    ) -> Reply:
        if len(template) == 1:
            action = Action.ASK if "?" in template[0] else Action.OTHER
            return Reply(filled(template, ()), action, state=state, trace=trace)
        items = tuple(map(self._catalog.item, rows))
        text = filled(template, [item_name(self._catalog, row) for row in rows])
        state = state.after(Mark(item.ref, "shown") for item in items)
        return Reply(text, Action.RECOMMEND, items, state=state, trace=trace)

    @cached_property
    def _clerk(self) -> AlwaysRecommend:
        """It reads the user's words, and gives the replies that must be true of the catalogue."""
        config = DreamsConfig(list_size=self._config.list_size)
        return AlwaysRecommend(self._index, config, self._seed, scorer=self)
