"""Ways to validate a stage. Each gives None where there is nothing to validate on."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from shelftalk.methods.neural.network import Judge, Network, Piece, Verdict
from shelftalk.methods.neural.scripts import Lessons, examples

_CUTS = (1, 10, 50)


def by_recall(network: Network, lessons: Lessons, most: int | None = None) -> Judge | None:
    """Recall without repeats, on at most `most` of the validation's examples."""
    cases = spread(examples(lessons.validation, repeats=False), most)

    def judge() -> Verdict:
        network.refresh()
        recalls = np.zeros(len(_CUTS))
        lines = network.all_scores([case.context for case in cases])
        for case, scores in zip(cases, lines, strict=True):
            # A tie counts against the target, so that constant scores earn nothing.
            ranks = (~(scores < scores[list(case.targets), None])).sum(-1).numpy()
            recalls += [np.mean(ranks <= cut) / len(cases) for cut in _CUTS]
        text = ", ".join(f"R@{cut} {one:.3f}" for cut, one in zip(_CUTS, recalls, strict=True))
        return Verdict(float(recalls.sum()), text)

    return judge if cases else None


def by_loss(
    loss: Callable[[Sequence[Piece]], Tensor],
    pieces: Sequence[Piece],
    batch: int,
    most: int | None = None,
) -> Judge | None:
    cases = spread(pieces, most)

    def judge() -> Verdict:
        batches = [cases[start : start + batch] for start in range(0, len(cases), batch)]
        mean = sum(float(loss(one)) * len(one) for one in batches) / len(cases)
        return Verdict(-mean, f"loss {mean:.3f}")

    return judge if cases else None


def spread(pieces: Sequence[Piece], most: int | None) -> Sequence[Piece]:
    """At most so many, at even steps."""
    if most is None or len(pieces) <= most:
        return pieces
    return [pieces[place * len(pieces) // most] for place in range(most)]
