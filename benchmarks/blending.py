"""Whether blending a trained model's ranking into that of `hybrid` helps, on ReDial's validation.

    blending.py models/kbrd models/mese

`hybrid` normally learns from validation too. Here it does not, and chooses its trees on every tenth
training dialogue. Ranks are fused by their reciprocals, with mentioned items hidden. The other
models chose their checkpoints on validation, and each weight is the best there, which both favour
the blend. After ± comes a standard error.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from shelftalk.app import prepare
from shelftalk.datasets import load_dataset
from shelftalk.evaluation.replay.instances import instances_of
from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.ranker import Hybrid
from shelftalk.retrieval import DEFAULT_ENCODER, Index, load_encoder

DEPTH, DAMPING = 200, 20
CUTOFFS = (1, 10, 50)
WEIGHTS = (0.1, 0.2, 0.35, 0.5, 1.0)


def hybrid_without_validation(dataset):
    training = dataset.training()
    kept = [one for place, one in enumerate(training.dialogues) if place % 10]
    hybrid = Hybrid(Index(dataset.catalog, load_encoder(DEFAULT_ENCODER)), HybridConfig(), 0)
    hybrid.fit(replace(training, dialogues=kept, validation=training.dialogues[::10]))
    return hybrid


def votes(ranker, instances, known):
    rankings = ranker.rank([one.context(known) for one in instances], DEPTH)
    for one, ranking in zip(instances, rankings, strict=True):
        new = (item for item in ranking if item not in one.earlier)
        yield {item: 1 / (DAMPING + rank) for rank, item in enumerate(new)}


def recalls(instances, own, other, weight):
    """A line for each instance, with a column for each cut-off."""
    lines = []
    for one, first, second in zip(instances, own, other, strict=True):
        total = Counter(first) + Counter({item: weight * vote for item, vote in second.items()})
        ranking, targets = [item for item, _ in total.most_common()], set(one.targets(False))
        lines.append([len(targets.intersection(ranking[:k])) / len(targets) for k in CUTOFFS])
    return np.array(lines)


def main(*models):
    dataset = load_dataset("redial")
    known = set(dataset.item_ids)
    cases = map(instances_of, dataset.unmerged("validation"))
    instances = [one for case in cases for one in case if one.targets(False)]
    own = list(votes(hybrid_without_validation(dataset), instances, known))
    alone = recalls(instances, own, own, 0)
    print(f"hybrid alone, on {len(instances):,} turns: R@1, R@10, R@50 = {alone.mean(0).round(3)}")
    for model in (prepare(folder, dataset) for folder in models):
        other = list(votes(model.method, instances, known))
        gains = {weight: recalls(instances, own, other, weight) - alone for weight in WEIGHTS}
        weight = max(gains, key=lambda weight: gains[weight].mean())
        means, errors = gains[weight].mean(0), gains[weight].std(0) / len(instances) ** 0.5
        shown = (f"{mean:+.4f} ± {error:.4f}" for mean, error in zip(means, errors, strict=True))
        print(f"with {model.name} at {weight}:", *shown, sep="  ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
