"""UniCRS's ranking network, with emotions and companions in its prompt and a weighted loss."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.ecr.companions import Companions, Mention
from shelftalk.methods.neural.ecr.config import EcrConfig
from shelftalk.methods.neural.ecr.emotions.labeller import EMOTIONS, EmotionWeights, Labeller
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.network import Stage, Verdict
from shelftalk.methods.neural.scripts import Example, Lesson, Lessons, Script
from shelftalk.methods.neural.unicrs.network import PromptedNetwork
from shelftalk.methods.neural.unicrs.prefix import Residual
from shelftalk.methods.neural.unicrs.prompts import Prompt, Reading, joined

_SPREAD = 0.1


class Tint(nn.Module):
    """Joins each vector with an emotion's, and maps the two back to its width."""

    def __init__(self, width: int, config: EcrConfig) -> None:
        super().__init__()
        self.residual = Residual(width + config.emotion_size)
        self.linear = nn.Linear(width + config.emotion_size, width)
        if config.calibrated:
            # It starts by passing the entity on, which a short training has no time to learn.
            nn.init.eye_(self.linear.weight[:, :width])
            for name, parameter in self.named_parameters():
                if name.endswith("bias"):
                    nn.init.zeros_(parameter)

    def forward(self, vectors: Tensor, emotions: Tensor, real: Tensor) -> Prompt:
        """`vectors` and `emotions` have a row for each place where `real` holds."""
        tinted = self.linear(self.residual(torch.cat([vectors, emotions], dim=1)))
        whole = tinted.new_zeros(*real.shape, tinted.shape[1])
        return Prompt(whole.index_put((real,), tinted), real)


class EcrNetwork(PromptedNetwork):
    _config: EcrConfig
    companion_vectors: Tensor

    def __init__(self, graph: KnowledgeGraph, emotions: EmotionWeights, config: EcrConfig) -> None:
        super().__init__(graph, config)
        width = self.decoder.width
        self.labeller = Labeller(emotions)
        self.emotion_vectors = nn.Parameter(
            _SPREAD * torch.randn(len(EMOTIONS), config.emotion_size)
        )
        self.entity_tint, self.companion_tint = Tint(width, config), Tint(width, config)
        self.register_buffer("companion_vectors", torch.zeros(graph.size, width))
        self._companions: Companions | None = None
        self._dialogues: list[int] | None = None
        """During a step of training, the number of each example's dialogue."""

    def entity_prompt(self, reading: Reading, fused: Prompt) -> Prompt:
        feelings = [
            self.labeller.reaction(script, turn)
            for script, turns in zip(reading.scripts, reading.turns, strict=True)
            for turn in turns
        ]
        chances = self.emotion_vectors.new_tensor(feelings).reshape(-1, len(EMOTIONS))
        emotions, real = chances @ self.emotion_vectors, fused.real
        own = self.entity_tint(fused.vectors[real], emotions, real)
        return joined([own, self.companion_tint(self._companions_of(reading), emotions, real)])

    def target_weights(self, example: Example) -> Sequence[float]:
        weights = self._config.weights
        by_label = {True: weights.liked, False: weights.disliked, None: weights.unsaid}
        return [by_label[example.lesson.liked.get(row)] for row in example.targets]

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        mentions = [self._mentions(lesson.lines) for lesson in lessons.train]
        self._companions = Companions(mentions, self.device)
        numbers = {lesson: number for number, lesson in enumerate(lessons.train)}
        return (self._without_answers(stage, numbers) for stage in super().stages(lessons))

    def refresh(self) -> None:
        super().refresh()
        if self._companions:
            every = torch.arange(len(self.companion_vectors), device=self.device)
            self.companion_vectors.copy_(
                self._companions.of(every, self.prompter.entities.distinct)
            )

    def _mentions(self, script: Script) -> list[Mention]:
        return [
            (entity, self.labeller.reaction(script, turn))
            for turn, line in enumerate(script)
            for entity in self.linked(line)
        ]

    def _without_answers(
        self, stage: Stage[Example], numbers: Mapping[Lesson, int]
    ) -> Stage[Example]:
        """Training reads the companions of earlier dialogues only, and validation those of all."""

        def loss(cases: Sequence[Example]) -> Tensor:
            self._dialogues = [numbers[case.lesson] for case in cases]
            try:
                return stage.loss(cases)
            finally:
                self._dialogues = None

        def judge() -> Verdict:
            assert stage.judge
            self.refresh()
            return stage.judge()

        return replace(stage, loss=loss, judge=judge if stage.judge else None)

    def _companions_of(self, reading: Reading) -> Tensor:
        """A row for each entity of each script."""
        entities = self._numbers([entity for some in reading.entities for entity in some])
        if self._companions is None or self._dialogues is None:
            return self.companion_vectors[entities]
        counts = self._numbers([len(some) for some in reading.entities])
        dialogues = self._numbers(self._dialogues).repeat_interleave(counts)
        vectors, most = self.prompter.entities.distinct, self._config.most_pairs
        return self._companions.before(entities, dialogues, vectors, most)

    def _numbers(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self.device)
