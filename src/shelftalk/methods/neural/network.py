"""What a model gives the trainer: its weights, its stages, and scores for dialogues."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.config import Schedule
from shelftalk.methods.neural.scripts import Lessons, Script

Piece = TypeVar("Piece")

_SCRIPTS_SORTED_TOGETHER = 1024


@dataclass(frozen=True)
class Verdict:
    score: float
    """Higher is better."""
    text: str


Judge = Callable[[], Verdict]


@dataclass(frozen=True)
class Stage(Generic[Piece]):
    name: str
    schedule: Schedule
    pieces: Sequence[Piece]
    """What a batch is drawn from: examples, whole dialogues, or anything else."""
    loss: Callable[[Sequence[Piece]], Tensor]
    """It takes all its chance from torch's generator, which is seeded at each step."""
    judge: Judge | None = None
    """Without one, the last weights are kept."""
    parameters: Sequence[nn.Parameter] | None = None
    """Those that change. By default, all that are not frozen."""
    paces: Mapping[nn.Parameter, float] = field(default_factory=dict)
    """Multiples of the rate: new tables want larger steps than pretrained layers."""
    size: Callable[[Piece], int] | None = None
    """Pieces of similar size then share a batch."""


class Network(nn.Module, ABC):
    """Whatever training changes is a parameter or a persistent buffer, and so is saved.

    A parameter that is frozen when the network is built belongs to a backbone, and is not saved.
    """

    scoring_batch = 32

    @abstractmethod
    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        """Each stage is trained before the next is asked for."""

    @abstractmethod
    def scores(self, scripts: Sequence[Script]) -> Tensor:
        """A line for each script, with a score for each catalogue row. A script may be empty."""

    def refresh(self) -> None:
        """Fill the buffers that `scores` reads. Called before validation and after training."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def all_scores(self, scripts: Sequence[Script], batch: int | None = None) -> Iterator[Tensor]:
        """A line for each script, in order, from batches of similar lengths."""
        batch = batch or self.scoring_batch
        for start in range(0, len(scripts), _SCRIPTS_SORTED_TOGETHER):
            pool = scripts[start : start + _SCRIPTS_SORTED_TOGETHER]
            lengths = [sum(len(line.text) for line in script) for script in pool]
            order = sorted(range(len(pool)), key=lengths.__getitem__)
            found: dict[int, Tensor] = {}
            for first in range(0, len(order), batch):
                places = order[first : first + batch]
                with torch.no_grad():
                    scores = self.scores([pool[place] for place in places])
                found.update(zip(places, scores.float().cpu(), strict=True))
            yield from (found[place] for place in range(len(pool)))
