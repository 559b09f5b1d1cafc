"""One decoder in its two modes: it embeds with every token in view, and writes left to right."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.reficr.config import ReFicrConfig
from shelftalk.methods.neural.reficr.prompts import AGES, ALL_MARKERS, Prompt, Prompts, Task
from shelftalk.methods.neural.speaking import ReplyHead


class InstructedModel(nn.Module):
    """`items` is always the table of item vectors, which stand in for titles."""

    def __init__(
        self,
        prose: Callable[[int], str],
        small_talk: Sequence[str],
        reply_tokens: Sequence[int],
        config: ReFicrConfig,
    ) -> None:
        super().__init__()
        self.backbone = backbone = Backbone(config.backbone, ["decoder"], ALL_MARKERS)
        self.prompts = Prompts(backbone, prose, small_talk, config)
        self.head = ReplyHead(backbone, reply_tokens)
        self.ages = nn.Embedding(AGES, backbone.width, padding_idx=0) if config.recency else None
        if self.ages is not None:
            nn.init.zeros_(self.ages.weight)
        self.projection = nn.Linear(backbone.width, backbone.width) if config.item_extras else None
        self._word_norm = float(self.word_vectors.detach().norm(dim=-1).mean())
        self._dropout = config.dropout

    @property
    def word_vectors(self) -> nn.Parameter:
        table: nn.Parameter = self.backbone.model.get_input_embeddings().weight
        return table

    def read(self, prompts: Sequence[Prompt], items: Tensor) -> tuple[Tensor, Tensor]:
        """Their vectors, padded on the left, and which of those are real."""
        (numbers, real), (kinds, _), (ages, _) = (
            padded([[token[at] for token in one] for one in prompts], items.device, left=True)
            for at in range(3)
        )
        vectors = self.backbone.embed(numbers * (1 - kinds))
        titles = functional.embedding(numbers * kinds, items) * self._word_norm
        vectors = torch.where(kinds[..., None].bool(), titles, vectors)
        return vectors if self.ages is None else vectors + self.ages(ages), real

    def embed(self, task: Task, matters: Sequence[Prompt], items: Tensor) -> Tensor:
        """Unit vectors. The instruction is seen by every token, and is no part of the mean."""
        instruction = self.prompts.instruction(task)
        vectors, real = self.read([[*instruction, *matter] for matter in matters], items)
        pooled = real & (real.cumsum(1) > len(instruction))
        noisy = self.training and task is not Task.DESCRIBE
        if noisy:
            dropped = pooled & (torch.rand(real.shape, device=real.device) < self._dropout)
            dropped[:, -1] = False
            real, pooled = real & ~dropped, pooled & ~dropped
        states = self.backbone(vectors, real, visible=real[:, None, :])
        mean = (states * pooled[..., None]).sum(1) / pooled.sum(1, keepdim=True).clamp(min=1)
        if self.projection is not None:
            mean = self.projection(mean)
        return functional.dropout(functional.normalize(mean, dim=-1), self._dropout, noisy)

    def foresee(self, prompts: Sequence[Prompt], answers: Tensor, items: Tensor) -> Tensor:
        """The state before each token of `answers`, which are padded on the right."""
        vectors, real = self.read(prompts, items)
        vectors = torch.cat([vectors, self.backbone.embed(answers[:, :-1])], 1)
        real = functional.pad(real, (0, answers.shape[1] - 1), value=True)
        states: Tensor = self.backbone(vectors, real)[:, -answers.shape[1] :]
        return states

    def markers(self, names: Sequence[str]) -> Tensor:
        tokens = [self.backbone.marker[name] for name in names]
        return torch.tensor(tokens, device=self.word_vectors.device)

    def choices(self, states: Tensor, names: Sequence[str]) -> Tensor:
        """The logits of those markers as the next token."""
        logits: Tensor = self.head(states)[..., torch.isin(self.head.tokens, self.markers(names))]
        return logits
