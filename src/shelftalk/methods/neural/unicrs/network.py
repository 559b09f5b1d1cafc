"""Recommending with a frozen decoder, whose every layer attends to a knowledge prompt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.batching import padded, target_loss
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.linking import Linker
from shelftalk.methods.neural.network import Network, Stage
from shelftalk.methods.neural.scripts import Example, Lesson, Lessons, Script, examples
from shelftalk.methods.neural.speaking import MARKERS, SYSTEM, USER, spelled
from shelftalk.methods.neural.training.judges import by_loss, by_recall
from shelftalk.methods.neural.unicrs.config import PromptConfig
from shelftalk.methods.neural.unicrs.prompts import Prompt, Prompter, Reading, Task, joined
from shelftalk.methods.neural.unicrs.windows import latest
from shelftalk.methods.neural.unicrs.words import WordReader

_REMEMBERED_LINES = 1 << 18
MOST_LOSSES_JUDGED = 1024


class PromptedNetwork(Network):
    """It ranks, in two stages. `entity_prompt` and `target_weights` are there to be overridden."""

    item_vectors: Tensor

    def __init__(self, graph: KnowledgeGraph, config: PromptConfig) -> None:
        super().__init__()
        self._config, self._items, self._size = config, graph.items, graph.size
        self.linked = lru_cache(_REMEMBERED_LINES)(Linker(graph).entities)
        """The entities of a line."""
        self.decoder = Backbone(config.backbone, ["decoder"], MARKERS)
        self.reader = WordReader(config)
        self.prompter = Prompter(graph, config, self.decoder, self.reader.encoder.width)
        self.task = Task(config.task_vectors, self.decoder.width)
        self.bias = nn.Parameter(torch.zeros(graph.items)) if config.popularity else None
        self.register_buffer("item_vectors", torch.zeros(graph.items, self.decoder.width))

    def entity_prompt(self, reading: Reading, fused: Prompt) -> Prompt:
        """`fused` has a vector for each of `reading.entities`. The result may have any length."""
        return fused

    def target_weights(self, example: Example) -> Sequence[float]:
        """What each of its targets counts for in the last stage."""
        return [1.0] * len(example.targets)

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        every = (*lessons.train, *lessons.validation)
        with self.reader.remembering(line for lesson in every for line in lesson.lines):
            yield self._pretraining(lessons)
            yield from self._after_pretraining(lessons)

    def scores(self, scripts: Sequence[Script]) -> Tensor:
        scores = self._queries(scripts, [True] * len(scripts)) @ self.item_vectors.T
        return scores if self.bias is None else scores + self.bias

    def refresh(self) -> None:
        self.item_vectors.copy_(self._first_entities(self._items))

    def read(self, scripts: Sequence[Script]) -> Reading:
        entities, turns = latest(scripts, self.linked, self._config.most_entities)
        return Reading(scripts, entities, turns, self.reader(scripts))

    def _after_pretraining(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        config = self._config
        cases = examples(lessons.train, repeats=config.repeats, both_sides=config.both_sides)
        # A log whose system only ever repeats the user has no other targets.
        cases = cases or examples(lessons.train)
        if self.bias is not None:
            rows = torch.tensor([row for case in cases for row in case.targets])
            self.bias.detach().copy_((rows.bincount(minlength=self._items) + 0.5).log())
        yield Stage(
            "recommend",
            config.recommend,
            cases,
            self._recommending_loss,
            by_recall(self, lessons),
            # The markers stay as pre-trained, since a prompt that writes may rely on them.
            [one for one in self.parameters() if one is not self.decoder.marker_vectors],
            {self.prompter.entities.own: config.table_pace},
            self._prompt_length,
        )

    def _pretraining(self, lessons: Lessons) -> Stage[Example]:
        """The line itself is in the input, so this teaches the prompt to be heard, and no taste."""
        config, loss = self._config, self._pretraining_loss
        held_out = self._namings(lessons.validation)
        return Stage(
            "pre-train",
            config.pretrain,
            self._namings(lessons.train),
            loss,
            by_loss(loss, held_out, config.pretrain.batch, MOST_LOSSES_JUDGED),
            paces={self.prompter.entities.own: config.table_pace},
            size=self._prompt_length,
        )

    def _namings(self, lessons: Sequence[Lesson]) -> list[Example]:
        return [
            Example(lesson, turn, tuple(entities))
            for lesson in lessons
            for turn, line in enumerate(lesson.lines)
            if (entities := self.linked(line))
        ]

    def _prompt_length(self, case: Example) -> int:
        return sum(len(self.linked(line)) for line in case.context)

    def _pretraining_loss(self, cases: Sequence[Example]) -> Tensor:
        scripts = [case.lesson.lines[: case.turn + 1] for case in cases]
        queries = self._queries(scripts, [script[-1].by_system for script in scripts])
        scores = queries @ self._first_entities(self._size).T
        return target_loss(scores, [case.targets for case in cases])

    def _recommending_loss(self, cases: Sequence[Example]) -> Tensor:
        by_system = [case.lesson.lines[case.turn].by_system for case in cases]
        queries = self._queries([case.context for case in cases], by_system)
        count = self._items if self._config.against == "items" else self._size
        bias = None if self.bias is None else functional.pad(self.bias, (0, count - self._items))
        scores = functional.linear(queries, self._first_entities(count), bias)
        weights = [self.target_weights(case) for case in cases]
        return target_loss(scores, [case.targets for case in cases], weights)

    def _first_entities(self, count: int) -> Tensor:
        return self.prompter.entities.distinct(torch.arange(count, device=self.device))

    def _queries(self, scripts: Sequence[Script], by_system: Sequence[bool]) -> Tensor:
        """The final state of the last token, which is the marker of who names the target."""
        config, reading = self._config, self.read(scripts)
        entities, words = self.prompter(reading)
        knowledge = [self.entity_prompt(reading, entities), *([words] * config.word_prompt)]
        prompt = joined([self.task(len(scripts)), *map(self._thinned, knowledge)])
        tokens, real = padded(
            self._tokens(scripts, by_system, config.context), self.device, left=True
        )
        past = self.decoder.past(self.prompter.prefix(*prompt))
        # The prompt takes up no positions, so its length does not shift the context.
        states = self.decoder(
            self.decoder.embed(tokens),
            torch.cat([prompt.real, real], 1),
            positions=(real.cumsum(1) - 1).clamp(min=0),
            past=past,
        )[:, -1]
        if config.calibrated:
            states = functional.layer_norm(states, states.shape[-1:])
        return functional.dropout(states, config.dropout, self.training)

    def _tokens(
        self, scripts: Sequence[Script], by_system: Sequence[bool], most: int
    ) -> list[list[int]]:
        decoder = self.decoder
        most = min(most, decoder.longest)
        contexts, _ = latest(scripts, lambda line: spelled(line, decoder), most - 1)
        return [
            [*context, decoder.marker[SYSTEM if system else USER]]
            for context, system in zip(contexts, by_system, strict=True)
        ]

    def _thinned(self, prompt: Prompt) -> Prompt:
        if not self.training:
            return prompt
        kept = torch.rand(prompt.real.shape, device=self.device) >= self._config.dropout
        return Prompt(prompt.vectors, prompt.real & kept)
