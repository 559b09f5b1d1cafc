"""The latest words of each dialogue, as the frozen encoder's states."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.scripts import Line, Script
from shelftalk.methods.neural.unicrs.config import PromptConfig
from shelftalk.methods.neural.unicrs.windows import latest

_LINES_AT_ONCE = 64


class Words(NamedTuple):
    states: Tensor
    real: Tensor
    turns: list[list[int]]
    """For each script, the line of each of its vectors."""


class _Encoded(NamedTuple):
    table: Tensor
    """Its first row is for padding."""
    places: dict[Line, range]


class WordReader(nn.Module):
    def __init__(self, config: PromptConfig) -> None:
        super().__init__()
        self.encoder = Backbone(config.encoder, ["encoder"])
        self._most, self._run = config.most_words, config.word_run
        self._most_tokens = min(self._most * (self._run or 1), self.encoder.longest)
        self._remembered: _Encoded | None = None

    @torch.no_grad()
    def forward(self, scripts: Sequence[Script]) -> Words:
        if self._run is None:
            tokens, turns = latest(scripts, self._tokens, self._most_tokens)
            return Words(*self._states(tokens), turns)
        lines = (line for script in scripts for line in script[-self._most :])
        table, known = self._remembered or self._encoded(lines, self._run)
        places, turns = latest(scripts, known.__getitem__, self._most)
        rows, real = padded(places, table.device)
        return Words(table[rows], real, turns)

    @contextmanager
    def remembering(self, lines: Iterable[Line]) -> Iterator[None]:
        """Encodes these lines once. No others can be read meanwhile."""
        if self._run is not None:
            self._remembered = self.eval()._encoded(lines, self._run)
        try:
            yield
        finally:
            self._remembered = None

    @torch.no_grad()
    def _encoded(self, lines: Iterable[Line], run: int) -> _Encoded:
        tokens = {line: self._tokens(line)[-self._most_tokens :] for line in lines}
        order = sorted(tokens, key=lambda line: len(tokens[line]))
        parts = [self.encoder.marker_vectors.new_zeros(1, self.encoder.width)]
        places, free = {}, 1
        for start in range(0, len(order), _LINES_AT_ONCE):
            batch = order[start : start + _LINES_AT_ONCE]
            means, real = _run_means(*self._states([tokens[line] for line in batch]), run)
            parts.append(means[real])
            for line, count in zip(batch, real.sum(1).tolist(), strict=True):
                places[line], free = range(free, free + count), free + count
        return _Encoded(torch.cat(parts), places)

    def _tokens(self, line: Line) -> Sequence[int]:
        return self.encoder.encode(f" {'System' if line.by_system else 'User'}: {line.text}")

    def _states(self, lists: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        tokens, real = padded(lists, self.encoder.marker_vectors.device)
        return self.encoder(self.encoder.embed(tokens), real), real


def _run_means(states: Tensor, real: Tensor, run: int) -> tuple[Tensor, Tensor]:
    lacking = -real.shape[1] % run
    sums = nn.functional.pad(states * real[..., None], (0, 0, 0, lacking))
    counts = nn.functional.pad(real, (0, lacking)).view(len(real), -1, run).sum(2)
    return sums.view(*counts.shape, run, -1).sum(2) / counts.clamp(min=1)[..., None], counts > 0
