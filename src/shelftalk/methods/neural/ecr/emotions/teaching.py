"""Fitting the labeller to the model-written examples, by multinomial logistic regression."""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.special import log_softmax

from shelftalk.methods.neural.ecr.emotions.labeller import (
    EMOTIONS,
    TITLE,
    EmotionWeights,
    features,
    sentences,
)

Table = NDArray[np.float64]

_PENALTY, _DECIMALS = 0.02, 2


def taught() -> EmotionWeights:
    folder = files(__package__) / "examples"
    texts = [(folder / f"{emotion}.txt").read_text("utf-8") for emotion in EMOTIONS]
    labelled = [
        (features(sentence), label)
        for label, text in enumerate(texts)
        for line in text.splitlines()
        if not line.startswith("#")
        for sentence in sentences(line.format(title=TITLE))
    ]
    places: dict[str, int] = {}
    cells = [
        (row, places.setdefault(feature, len(places)))
        for row, (found, _) in enumerate(labelled)
        for feature in found
    ]
    rows, columns = np.array(cells).T
    inputs = sparse.csr_array((np.bincount(rows)[rows] ** -0.5, (rows, columns)))
    targets = np.eye(len(EMOTIONS))[[label for _, label in labelled]]
    weights = _regression(inputs, targets).round(_DECIMALS)
    return EmotionWeights(features=dict(zip(places, weights.tolist(), strict=True)))


def _regression(inputs: sparse.csr_array, targets: Table) -> Table:
    start = np.zeros((inputs.shape[1], len(EMOTIONS)))

    def loss_and_slope(flat: Table) -> tuple[float, Table]:
        logs = log_softmax(inputs @ flat.reshape(start.shape), axis=1)
        slope = (inputs.T @ (np.exp(logs) - targets)).ravel() + _PENALTY * flat
        return _PENALTY * (flat @ flat) / 2 - (targets * logs).sum(), slope

    best = optimize.minimize(loss_and_slope, start.ravel(), jac=True, method="L-BFGS-B")
    weights: Table = best.x.reshape(start.shape)
    return weights
