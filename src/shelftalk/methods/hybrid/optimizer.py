"""Adam, with a learning rate that falls to zero."""

import numpy as np

from shelftalk.methods.hybrid.matrices import Dense

Weights = dict[str, Dense]

_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.99
_DAMPING = 1.0
"""Far above the usual, so that a rare term or item moves in proportion to its evidence."""


class Adam:
    def __init__(self, weights: Weights, rates: dict[str, float], steps: int) -> None:
        self._weights, self._rates, self._steps = weights, rates, steps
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
            scratch += _DAMPING
            np.divide(mean, scratch, out=scratch)
            scratch *= left * self._rates[name] * (1 - _MOMENTUM) / (1 - _MOMENTUM**self._done)
            weights -= scratch
