"""How much faster trained models rank in batches than one by one, and whether the rankings agree.

python benchmarks/batching.py models/kbrd models/mese
"""

import argparse
import sys
import time

from shelftalk.app import prepare
from shelftalk.datasets import load_dataset

DEPTH = 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="folders that `shelftalk train` wrote")
    parser.add_argument("--dataset", default="redial")
    parser.add_argument("--dialogues", type=int, default=60)
    arguments = parser.parse_args()
    dataset = load_dataset(arguments.dataset)
    contexts = [
        recording.turns[:place]
        for recording in dataset.validation[: arguments.dialogues]
        for place, turn in enumerate(recording.turns)
        if place and turn.speaker == "system" and turn.items
    ]
    print(f"{len(contexts)} contexts, in CPU milliseconds each")
    print(f"{'model':<12}{'alone':>8}{'batched':>9}{'gain':>7}{'rankings that differ':>22}")
    differences = [measure(prepare(model, dataset), contexts) for model in arguments.models]
    return int(any(differences))


def measure(model, contexts):
    ranker = model.method
    # Fills the caches of tokens and links, so that neither way pays for them.
    ranker.rank(contexts, DEPTH)
    start = time.process_time()
    alone = [ranker.rank([context], DEPTH)[0] for context in contexts]
    middle = time.process_time()
    batched = ranker.rank(contexts, DEPTH)
    slow, fast = (1000 * t / len(contexts) for t in (middle - start, time.process_time() - middle))
    differing = sum(one != other for one, other in zip(alone, batched, strict=True))
    print(f"{model.name:<12}{slow:>8.2f}{fast:>9.2f}{slow / fast:>7.1f}{differing:>22}", flush=True)
    return differing


if __name__ == "__main__":
    sys.exit(main())
