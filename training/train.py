"""Train the reader, calibrate it, score it on what was held out, and write it into the package."""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from time import perf_counter

import torch
from torch import distributed
from transformers import AutoTokenizer

from shelftalk.language.reading.model import FOLDER, HEADS, MODEL_FILE, VOCABULARY_FILE, Vocabulary
from training import sources
from training.batches import UNKNOWN, Batch, Batcher
from training.catalogs import edition
from training.export import export
from training.labels import Example, Schema
from training.network import Network, Teacher, loss
from training.variation import Variation

_BATCH, _EXTRAS, _EDITIONS = 32, 4, 6
"""Messages to one catalogue, and partly labelled ones, in a batch; editions of a catalogue."""
_SHARES = {"acts": 5, "wishes": 3, "snips": 2, "bookings": 0.5}
_LOSS_WEIGHTS = {"edges": 0.5, "value": 0.6, "roles": 1.5, "relations": 1.5}
_ADDED_RATE, _WARM_UP, _LONGEST_GRADIENT = 1e-3, 0.04, 8.0
_WORKERS = 2
"""Two processes of one thread are much faster than one of two."""

Group = tuple[Schema, list[Example]]

_edition = cache(edition)


def groups(examples: Sequence[Example]) -> Iterator[Group]:
    by_schema = defaultdict(list)
    for one in examples:
        by_schema[one.schema].append(one)
    for schema, own in by_schema.items():
        count = max(round(len(own) / _BATCH), 1)
        yield from ((schema, own[start::count]) for start in range(count))


def fit(
    network: Network, vocabulary: Vocabulary, examples: list[Example], options: argparse.Namespace
) -> Iterator[int]:
    """Yields after each epoch. At each step every worker takes a batch, and they sum gradients."""
    worker = distributed.get_rank()
    order, rng, extras = random.Random(0), random.Random(worker + 1), defaultdict(list)
    for one in (*sources.partly_labelled(), *sources.slotted()):
        extras[one.style].append(one)
    variation = Variation([*examples, *extras["bookings"]], rng)
    batcher = Batcher(vocabulary, rng, noisy=True)
    teacher, added = Teacher(options.backbone), network.added()
    old = [w for w in network.parameters() if w.requires_grad and not any(w is a for a in added)]
    optimizer = torch.optim.AdamW(
        [{"params": old}, {"params": added}], betas=(0.9, 0.98), fused=True
    )
    sizes = [weights.numel() for weights in (*old, *added)]
    gradients = torch.zeros(sum(sizes))
    for weights, part in zip((*old, *added), gradients.split(sizes), strict=True):
        weights.grad = part.view_as(weights)
    for epoch in range(1, options.epochs + 1):
        network.train()
        steps = _steps(examples, order)
        for at, (schema, own) in enumerate(step[worker] for step in steps):
            done = (epoch - 1 + (at + 0.5) / len(steps)) / options.epochs
            for group, rate in zip(
                optimizer.param_groups, (options.rate, _ADDED_RATE), strict=True
            ):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            styles = rng.choices(list(_SHARES), list(_SHARES.values()), k=_EXTRAS)
            varied = map(variation.of, (*own, *(rng.choice(extras[style]) for style in styles)))
            batch = batcher.batch(list(varied), _edition(schema, rng.randrange(_EDITIONS)))
            judged = network.judge(batch, teacher).items()
            losses = (loss(h, *pair) * _LOSS_WEIGHTS.get(h, 1) for h, pair in judged)
            (sum(losses) / _BATCH).backward()
            distributed.all_reduce(gradients)
            gradients *= min(_LONGEST_GRADIENT / float(gradients.norm()), 1)
            optimizer.step()
            gradients.zero_()
        yield epoch


def _steps(examples: list[Example], rng: random.Random) -> list[tuple[Group, ...]]:
    """An epoch's batches. Those of one step are about as long, so that no worker waits."""
    batches = groups(rng.sample(examples, len(examples)))
    by_length = sorted(batches, key=lambda group: -sum(len(one.text) for one in group[1]))
    steps = list(zip(*(by_length[at::_WORKERS] for at in range(_WORKERS)), strict=False))
    return rng.sample(steps, len(steps))


@torch.no_grad()
def accuracy(network: Network, batches: Sequence[Batch]) -> dict[str, float]:
    """Per head, the share of right answers. Acts must all be right; mentions' edges are given."""
    network.eval()
    hits = defaultdict(list)
    for batch in batches:
        for head, (logits, right) in network.judge(batch).items():
            if head == "acts":
                hits[head] += ((logits > 0) == right).all(dim=1).tolist()
            elif head == "weights":
                hits["links"] += right.gather(1, logits.argmax(1, keepdim=True))[:, 0].tolist()
            else:
                hits[head] += (logits.argmax(1) == right)[right != UNKNOWN].tolist()
    return {head: round(sum(found) / len(found), 3) for head, found in hits.items()}


@torch.no_grad()
def calibrate(network: Network, batches: Sequence[Batch]) -> None:
    """Scale each head by the temperature that suits held-out messages best."""
    judged = [network.eval().judge(batch) for batch in batches]
    for head in judged[0]:
        pairs = [one[head] for one in judged if head in one]
        scales = (step / 20 for step in range(6, 25))
        scale = min(scales, key=lambda s: sum(loss(head, s * logits, y) for logits, y in pairs))
        network.gain[getattr(HEADS, head)] *= scale
        print(f"Temperature of {head}: {1 / scale:.2f}")


def write_vocabulary(backbone: str, path: Path) -> list[int]:
    """Keep the pieces that are ASCII or one letter long, and give their ids."""
    pieces = sorted(AutoTokenizer.from_pretrained(backbone).vocab.items(), key=lambda p: p[1])
    kept = {p: at for p, at in pieces if (p.isascii() or len(p) == 1) and "[unused" not in p}
    path.write_text("".join(f"{piece}\n" for piece in kept), "utf-8")
    return list(kept.values())


def work(worker: int, options: argparse.Namespace, pieces: list[int], meeting: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    distributed.init_process_group("gloo", meeting.as_uri(), rank=worker, world_size=_WORKERS)
    vocabulary = Vocabulary(options.out / VOCABULARY_FILE)
    examples, held_out = sources.split()
    clean = Batcher(vocabulary, random.Random(0), noisy=False)
    validation = {
        name: [clean.batch(own, _edition(schema, 0)) for schema, own in groups(part)]
        for name, part in held_out.items()
    }
    network, start = Network(options.backbone, pieces), perf_counter()
    if options.start_from:
        network.load_state_dict(torch.load(options.start_from))
    for epoch in fit(network, vocabulary, examples, options):
        if worker == 0:
            scores = accuracy(network, validation["catalogues"])
            print(f"Epoch {epoch}, {perf_counter() - start:.0f} s: {scores}", flush=True)
            if options.checkpoint:
                torch.save(network.state_dict(), options.checkpoint)
    if worker == 0:
        print(f"Trained on {len(examples):,} messages.")
        for name, batches in validation.items():
            print(f"Held-out {name}, {len(held_out[name]):,}: {accuracy(network, batches)}")
        calibrate(network, [batch for batches in validation.values() for batch in batches])
        export(network, options.out / MODEL_FILE)
    distributed.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER)
    parser.add_argument("--backbone", default="sentence-transformers/all-MiniLM-L12-v2")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--rate", type=float, default=2e-4)
    parser.add_argument("--checkpoint", type=Path, help="where to save the weights each epoch")
    parser.add_argument("--start-from", type=Path, help="a checkpoint to train further")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    pieces = write_vocabulary(options.backbone, options.out / VOCABULARY_FILE)
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(work, (options, pieces, Path(folder, "meeting")), _WORKERS)


if __name__ == "__main__":
    main()
