"""The five tasks as they are used: retrieving, matching, ranking, acting and replying."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from shelftalk.catalog import Catalog
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.reficr.config import ReFicrConfig
from shelftalk.methods.neural.reficr.items import ItemExtras
from shelftalk.methods.neural.reficr.model import InstructedModel
from shelftalk.methods.neural.reficr.precedents import Precedent
from shelftalk.methods.neural.reficr.prompts import (
    ACTIONS,
    NUMBERS,
    RECOMMEND,
    Prompt,
    Task,
    action_of,
)
from shelftalk.methods.neural.reficr.tuning import Tuning
from shelftalk.methods.neural.scripts import Lessons, Script
from shelftalk.methods.neural.speaking import (
    SpeakerMaterials,
    SpeakingNetwork,
    Template,
    continuing,
    write,
)


class ReFicrMaterials(SpeakerMaterials):
    small_talk: list[str]
    precedents: list[Precedent]


class ReFicrNetwork(SpeakingNetwork):
    encoded: Tensor
    """Each item's text, as it was last encoded."""
    item_vectors: Tensor
    precedent_vectors: Tensor

    def __init__(self, catalog: Catalog, materials: ReFicrMaterials, config: ReFicrConfig) -> None:
        super().__init__()
        self.config, self.precedents = config, materials.precedents
        self.model = InstructedModel(catalog.prose, materials.small_talk, materials.tokens, config)
        self.prompts, width = self.model.prompts, self.model.backbone.width
        self.extras = None
        if config.item_extras:
            texts = map(self.prompts.description, range(len(catalog)))
            self.extras = ItemExtras([[token.number for token in text] for text in texts], width)
        self.register_buffer("encoded", torch.zeros(len(catalog), width))
        self.register_buffer("item_vectors", torch.zeros(len(catalog), width))
        self.register_buffer("precedent_vectors", torch.zeros(len(self.precedents), width))

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        tuning = Tuning(self, lessons)
        self.refresh()
        tuning.renew_precedents()
        yield tuning.stage()
        tuning.renew_precedents()

    @torch.no_grad()
    def refresh(self) -> None:
        self.fill(self.encoded, self.encode_items)
        self.item_vectors.copy_(self.with_extras(self.encoded))

    def scores(self, scripts: Sequence[Script]) -> Tensor:
        queries = self.embed(Task.RETRIEVE, scripts, self.item_vectors)
        return self.logits(queries, self.item_vectors)

    @torch.no_grad()
    def reranked(self, scripts: Sequence[Script], lists: Sequence[Sequence[int]]) -> Tensor:
        """For lists of one length, their places in the order in which the model writes them."""
        model, items, count = self.model, self.item_vectors, len(lists[0])
        likeness = self.embed(Task.MATCH, scripts, items) @ self.precedent_vectors.T
        vectors, real = model.read(self.ranking_prompts(scripts, likeness, lists), items)
        past, numbers = model.backbone.past(), model.markers(NUMBERS)
        written = numbers.new_zeros(len(lists), 0)
        for _ in range(count):
            states = model.backbone(vectors, real, past=past)[:, -1]
            # No number is written twice, so the answer is always an order of the list.
            logits = model.choices(states, NUMBERS[:count]).scatter(1, written, -torch.inf)
            written = torch.cat([written, logits.argmax(1, keepdim=True)], 1)
            vectors = model.backbone.embed(numbers[written[:, -1:]])
            real = functional.pad(real, (0, 1), value=True)
        return written

    def action(self, script: Script) -> str:
        model = self.model
        states = model.backbone(*model.read([self.prompts.acting(script)], self.item_vectors))
        return ACTIONS[int(model.choices(states[0, -1], ACTIONS).argmax())]

    def drafts(
        self, script: Script, rows: Sequence[int], must_recommend: bool, chance: torch.Generator
    ) -> list[Template]:
        model, decoding = self.model, self.config.decoding
        action = RECOMMEND if must_recommend else self.action(script)
        prompt = self.prompts.replying(script, action, rows[:1] if action == RECOMMEND else ())
        vectors, real = model.read([prompt], self.item_vectors)
        states, advance = continuing(model.backbone, vectors, real, decoding.drafts)
        drafts = write(model.backbone, model.head, states, advance, decoding, chance)
        return [one for one in drafts if action_of(len(one) > 1, one[0]) == action]

    def embed(self, task: Task, scripts: Sequence[Script], items: Tensor) -> Tensor:
        return self.model.embed(task, list(map(self.prompts.query, scripts)), items)

    def encode_items(self, rows: Sequence[int]) -> Tensor:
        texts = list(map(self.prompts.description, rows))
        return self.model.embed(Task.DESCRIBE, texts, self.item_vectors)

    def with_extras(self, encoded: Tensor) -> Tensor:
        return encoded if self.extras is None else self.extras(encoded, self.model.word_vectors)

    def logits(self, queries: Tensor, items: Tensor) -> Tensor:
        biases = None if self.extras is None else self.extras.biases()
        return functional.linear(queries / self.config.temperature, items, biases)

    def ranking_prompts(
        self, scripts: Sequence[Script], likeness: Tensor, lists: Sequence[Sequence[int]]
    ) -> list[Prompt]:
        nearest = [self.precedents[place] for place in likeness.argmax(1).tolist()]
        return list(map(self.prompts.ranking, scripts, nearest, lists))

    @torch.no_grad()
    def fill(self, table: Tensor, encode: Callable[[Sequence[int]], Tensor]) -> None:
        for start in range(0, len(table), self.scoring_batch):
            end = min(start + self.scoring_batch, len(table))
            table[start:end] = encode(range(start, end))
