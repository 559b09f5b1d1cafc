"""From lists of different lengths to tensors, and from examples to batches."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

_BATCHES_SORTED_TOGETHER = 32


def padded(
    lists: Sequence[Sequence[int]], device: torch.device, *, left: bool = False
) -> tuple[Tensor, Tensor]:
    """The numbers padded with 0 to a width of at least 1, and which of them are real."""
    lengths = np.array([len(numbers) for numbers in lists], np.int64)
    places = np.arange(max(1, lengths.max(initial=0)))
    real = (places[::-1] if left else places) < lengths[:, None]
    table = np.zeros(real.shape, np.int64)
    table[real] = [number for numbers in lists for number in numbers]
    return torch.from_numpy(table).to(device), torch.from_numpy(real).to(device)


def target_loss(
    scores: Tensor,
    targets: Sequence[Sequence[int]],
    weights: Sequence[Sequence[float]] | None = None,
) -> Tensor:
    """The mean cross-entropy over every pair of a line of scores and one of its targets."""
    lines = [line for line, columns in enumerate(targets) for _ in columns]
    columns = [column for columns in targets for column in columns]
    losses = -scores.log_softmax(-1)[lines, columns]
    if weights is not None:
        losses = losses * losses.new_tensor([weight for line in weights for weight in line])
    return losses.sum() / max(1, len(columns))


def shuffled_batches(
    count: int, batch: int, chance: np.random.Generator, sizes: Sequence[int] | None = None
) -> list[list[int]]:
    """One epoch. Given `sizes`, a batch holds similar examples and so needs little padding."""
    order = chance.permutation(count).tolist()
    if sizes is not None:
        span = batch * _BATCHES_SORTED_TOGETHER
        pools = (order[start : start + span] for start in range(0, count, span))
        order = [place for pool in pools for place in sorted(pool, key=sizes.__getitem__)]
    batches = [order[start : start + batch] for start in range(0, count, batch)]
    return [batches[place] for place in chance.permutation(len(batches))]
