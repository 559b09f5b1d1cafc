"""Adam, with a learning rate that falls to zero."""

from typing import NamedTuple

import numpy as np

from shelftalk.methods.hybrid.matrices import Dense

Weights = dict[str, Dense]

_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.99


class Pace(NamedTuple):
    rate: float
    damping: float
    """Adam's epsilon. A large one makes a rare term or item move in proportion to its evidence."""


class Adam:
    def __init__(self, weights: Weights, paces: dict[str, Pace], steps: int) -> None:
        self._weights, self._paces, self._steps = weights, paces, steps
        self._means = {name: np.zeros_like(array) for name, array in weights.items()}
        self._squares = {name: np.zeros_like(array) for name, array in weights.items()}
        self._done = 0

    def step(self, gradients: Weights) -> None:
        """Change the weights in place. The gradients are used as scratch space."""
        left = 1 - self._done / self._steps
        self._done += 1
        for name, scratch in gradients.items():
            weights, mean, square = self._weights[name], self._means[name], self._squares[name]
            mean *= _MOMENTUM
            mean += scratch
            square *= _SQUARE_MOMENTUM
            square += np.square(scratch, out=scratch)
            np.multiply(
                square, (1 - _SQUARE_MOMENTUM) / (1 - _SQUARE_MOMENTUM**self._done), scratch
            )
            np.sqrt(scratch, out=scratch)
            scratch += self._paces[name].damping
            np.divide(mean, scratch, out=scratch)
            scratch *= left * self._paces[name].rate * (1 - _MOMENTUM) / (1 - _MOMENTUM**self._done)
            weights -= scratch
