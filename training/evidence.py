"""Train the evidence model on `data/evidence`, and write it into the package."""

import argparse
import json
import logging
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import onnx
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torch import Tensor, distributed, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from shelftalk.language.evidence import FOLDER, Bearing, Vocabulary, as_request, padded
from shelftalk.language.reading.model import MODEL_FILE, VOCABULARY_FILE, WIDTH
from shelftalk.retrieval.terms import spoken, stem
from training.labels import DATA
from training.network import Pieces

_BACKBONE = "cross-encoder/nli-deberta-v3-xsmall"
_PIECES, _HEADS, _FROZEN, _REACH = 30_000, 6, 4, 128
_BATCH, _WORKERS, _RATE, _WARM_UP, _HELD_OUT = 24, 2, 1.6e-4, 0.06, 0.03
_UNRELATED, _ECHOED = 0.5, 0.25
"""For each written pair, the chances of one with an unrelated passage, and of an echo."""
_ASKING = ("{}?", "is it {}", "does it have {}?", "are they {}?", "any {}", "has it got {}")
_DENYING = ("no {}", "not {}", "made without {}.", "{}: no", "{} not included")
_CELL = re.compile(r"[a-z ]+: ")
_QUALIFIED = re.compile(r"\b(?:no|not|non|never|without|free|unlike|our|or|if|than)\b|n't", re.I)
_LABELS = {bearing.name.lower(): bearing for bearing in Bearing} | {"tells": Bearing.BEARS}
_OPPOSITE = {Bearing.YES: Bearing.NO, Bearing.NO: Bearing.YES}

Pair = tuple[str, str, Bearing]


@dataclass
class Group:
    """One passage and its labelled questions, or questions of one meaning and labelled passages."""

    passage: str = ""
    questions: list[tuple[str, bool]] = field(default_factory=list)
    """Each with whether it has the opposite sense."""
    labelled: list[tuple[str, Bearing]] = field(default_factory=list)

    def pairs(self, rng: random.Random) -> Iterator[Pair]:
        for text, bearing in self.labelled:
            if self.passage:
                yield text, self.passage, bearing
            else:
                question, opposite = rng.choice(self.questions)
                yield question, text, _OPPOSITE.get(bearing, bearing) if opposite else bearing


def read_groups(folder: Path = DATA / "evidence") -> list[Group]:
    groups: list[Group] = []
    for path in sorted(folder.glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            mark, _, text = line.partition(" ")
            if mark in ("##", ">"):
                groups.append(Group(text if mark == ">" else ""))
            elif mark in ("?", "!"):
                asked = as_request(text) if path.name.startswith("requests") else text
                groups[-1].questions.append((asked, mark == "!"))
            else:
                groups[-1].labelled.append((text, _LABELS[mark]))
    return groups


def epoch_of(groups: Sequence[Group], rng: random.Random) -> Iterator[Pair]:
    """The written pairs are all hard. Most pairs of a real row are easy, so such are added."""
    pairs = [pair for group in groups for pair in group.pairs(rng)]
    passages = [passage for question, passage, _ in pairs if not question.endswith("=")]
    cells = [passage for passage in passages if _CELL.match(passage)]
    for question, passage, bearing in pairs:
        yield question, passage, bearing
        is_request = question.endswith("=")
        stranger = rng.choice(pairs)[1] if is_request else rng.choice(rng.choice((passages, cells)))
        unrelated = _stems(question).isdisjoint(_stems(stranger))
        if unrelated and rng.random() < _UNRELATED / (4 if is_request else 1):
            yield question, stranger, Bearing.NONE
        if bearing is Bearing.YES and not is_request and rng.random() < _ECHOED:
            yield from _echoes(passage, rng)


def _echoes(passage: str, rng: random.Random) -> Iterator[Pair]:
    """A question in the passage's own words, and perhaps its denial."""
    phrases = re.findall(r"(?<![\w'-])[a-z]{5,}(?: [a-z]{4,})?(?![\w':-])", passage.lower())
    if phrases and not _QUALIFIED.search(passage):
        phrase = rng.choice(phrases)
        question = rng.choice(_ASKING).format(phrase)
        yield question, passage, Bearing.YES
        if rng.random() < 0.3:
            yield question, rng.choice(_DENYING).format(phrase), Bearing.NO


def _stems(text: str) -> set[str]:
    return {stem(word) for word in spoken(text) if len(word) > 3} - {"doe", "this", "that", "with"}


class Network(nn.Module):
    """DeBERTa, with only the relative positions that a short pair needs, and four classes."""

    def __init__(self, pieces: Sequence[int]) -> None:
        super().__init__()
        nli = AutoModelForSequenceClassification.from_pretrained(_BACKBONE)
        embeddings, encoder = nli.deberta.embeddings, nli.deberta.encoder
        self.pieces = Pieces(embeddings.word_embeddings.weight[list(pieces)].detach())
        self.distances = nn.Buffer(
            encoder.get_rel_embedding().detach()[_REACH : 3 * _REACH].clone()
        )
        self.norm, self.layers, self.pool = embeddings.LayerNorm, encoder.layer, nli.pooler.dense
        nn.ModuleList([self.norm, *self.layers[:_FROZEN]]).requires_grad_(False)
        names = ("neutral", "neutral", "entailment", "contradiction")
        rows = [nli.config.label2id[name] for name in names]
        self.classes = nn.Linear(WIDTH, len(Bearing))
        self.classes.load_state_dict({k: v[rows] for k, v in nli.classifier.state_dict().items()})

    def forward(self, ids: Tensor) -> Tensor:
        length, middle = ids.shape[1], _REACH
        order = torch.arange(length)
        places = (order[:, None] - order + length).expand(ids.shape[0], _HEADS, -1, -1)
        distances = self.distances[middle - length : middle + length]
        padding = (ids == 0)[:, None, None] * -1e4
        states = self.norm(self.pieces(ids))
        for layer in self.layers:
            inner, after = layer.attention.self, layer.attention.output
            rows = torch.cat([distances, states.flatten(0, 1)])[None]
            (from_query, query), (from_key, key) = (
                (_split(own[:, : 2 * length]), _split(own[:, 2 * length :].view_as(states)))
                for own in (inner.query_proj(rows), inner.key_proj(rows))
            )
            scores = query @ key.transpose(2, 3) + (query @ from_key.transpose(2, 3)).gather(
                3, places
            )
            scores = scores + (from_query @ key.transpose(2, 3)).gather(2, places)
            value = _split(inner.value_proj(states))
            mixed = (scores * (3 * WIDTH // _HEADS) ** -0.5 + padding).softmax(-1) @ value
            states = after.LayerNorm(states + after.dense(mixed.transpose(1, 2).flatten(2)))
            change = layer.output.dense(functional.gelu(layer.intermediate.dense(states)))
            states = layer.output.LayerNorm(states + change)
        return self.classes(functional.gelu(self.pool(states[:, 0]))).float()


def _split(states: Tensor) -> Tensor:
    return states.reshape(states.shape[0], -1, _HEADS, WIDTH // _HEADS).transpose(1, 2)


def batches(pairs: Sequence[Pair], vocabulary: Vocabulary) -> list[tuple[Tensor, Tensor]]:
    """From the shortest to the longest. Few widths, as each costs a compilation."""
    coded = sorted(((vocabulary.pair(q, p), y) for q, p, y in pairs), key=lambda one: len(one[0]))
    parts = (zip(*coded[at : at + _BATCH], strict=True) for at in range(0, len(coded), _BATCH))
    return [(torch.from_numpy(padded(ids, 4)), torch.tensor(right)) for ids, right in parts]


def fit(
    network: Network, vocabulary: Vocabulary, groups: Sequence[Group], epochs: int
) -> Iterator[int]:
    """Yields after each epoch. At each step every worker takes a batch, and they sum gradients."""
    rng, trained = random.Random(0), [w for w in network.parameters() if w.requires_grad]
    optimizer = torch.optim.AdamW(trained, betas=(0.9, 0.98), fused=True)
    sizes = [weights.numel() for weights in trained]
    gradients = torch.zeros(sum(sizes))
    for weights, part in zip(trained, gradients.split(sizes), strict=True):
        weights.grad = part.view_as(weights)
    for epoch in range(epochs):
        pairs = list(epoch_of(groups, rng))
        made = batches(rng.sample(pairs, len(pairs)), vocabulary)
        steps = list(zip(*(made[at::_WORKERS] for at in range(_WORKERS)), strict=False))
        for at, step in enumerate(rng.sample(steps, len(steps))):
            done = (epoch + (at + 0.5) / len(steps)) / epochs
            optimizer.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, 1 - done)
            ids, right = step[distributed.get_rank()]
            with torch.autocast("cpu", torch.bfloat16):
                functional.cross_entropy(network(ids), right).backward()
            distributed.all_reduce(gradients)
            gradients *= min(2 / float(gradients.norm()), 1)
            optimizer.step()
            gradients.zero_()
        yield epoch + 1


@torch.no_grad()
def confusion(network: Network, held_out: Sequence[tuple[Tensor, Tensor]]) -> dict[str, int]:
    counts = Counter(
        f"{Bearing(label).name} as {Bearing(guess).name}".lower()
        for ids, right in held_out
        for label, guess in zip(right.tolist(), network(ids).argmax(1).tolist(), strict=True)
    )
    return dict(sorted(counts.items()))


def write_vocabulary(path: Path) -> list[int]:
    """Keep the commonest pieces in lower case, and give their ids."""
    tokenizer = AutoTokenizer.from_pretrained(_BACKBONE).backend_tokenizer
    pieces = json.loads(tokenizer.to_str())["model"]["vocab"]
    usable = re.compile(r"▁?[!-;=?-@^-~£€°]*")
    kept = [at for at, (piece, _) in enumerate(pieces) if at < 4 or usable.fullmatch(piece)]
    kept = kept[:_PIECES] + [at for at in kept[_PIECES:] if len(pieces[at][0]) == 1]
    path.write_text("".join(f"{pieces[at][0]}\t{pieces[at][1]:.2f}\n" for at in kept), "utf-8")
    return kept


def export(network: Network, path: Path) -> None:
    """DeBERTa's activations have outliers, so they are quantised by block and not as a whole."""
    torch.onnx.export(
        network.eval(),
        (torch.ones(2, 9, dtype=torch.int64),),
        path,
        input_names=["ids"],
        output_names=["logits"],
        dynamic_axes={"ids": {0: "pairs", 1: "pieces"}, "logits": {0: "pairs"}},
        opset_version=20,
        dynamo=False,
    )
    quantizer = MatMulNBitsQuantizer(
        onnx.load(path), bits=8, block_size=128, is_symmetric=True, accuracy_level=4
    )
    quantizer.process()
    onnx.save(quantizer.model.model, path)


def work(worker: int, options: argparse.Namespace, pieces: list[int], meeting: Path) -> None:
    torch.set_num_threads(1)
    logging.disable(logging.INFO)
    distributed.init_process_group("gloo", meeting.as_uri(), rank=worker, world_size=_WORKERS)
    vocabulary, groups, rng = (
        Vocabulary(options.out / VOCABULARY_FILE),
        read_groups(),
        random.Random(0),
    )
    rng.shuffle(groups)
    cut = round(_HELD_OUT * len(groups))
    held_out = batches(list(epoch_of(groups[:cut], rng)), vocabulary)
    network, start = Network(pieces), perf_counter()
    for epoch in fit(network, vocabulary, groups[cut:], options.epochs):
        if worker == 0:
            scores = confusion(network, held_out)
            print(f"Epoch {epoch}, {perf_counter() - start:.0f} s: {scores}", flush=True)
            if options.checkpoint:
                torch.save(network.state_dict(), options.checkpoint)
    if worker == 0:
        export(network, options.out / MODEL_FILE)
    distributed.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--checkpoint", type=Path, help="where to save the weights each epoch")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    pieces = write_vocabulary(options.out / VOCABULARY_FILE)
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(work, (options, pieces, Path(folder, "meeting")), _WORKERS)


if __name__ == "__main__":
    main()
