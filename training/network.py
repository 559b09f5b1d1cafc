"""The reader's network in torch, and its losses."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from shelftalk.language.reading.linking import Feature
from shelftalk.language.reading.model import COSINE_SCALE, COSINES, HEADS, WIDTH
from shelftalk.language.reading.proposals import Hint
from training.batches import Batch

Judged = dict[str, tuple[Tensor, Tensor]]
"""For each head, its logits and the right answers."""

_ROW, _HEADS, _DROPOUT = 64, 12, 0.1
_FROZEN = 3
"""The lowest layers are not trained, which saves a fifth of the time."""
_REACH, _OFFSETS, _HIDDEN = 8, (-2, -1, 0, 1), 192
_GAIN = 4.0
"""Some weights must grow large, and would be slow to at the rate that suits the rest."""
_STEP = 0.36
"""In standard deviations: about the best step for sixteen levels of a normal variable."""


class Pieces(nn.Module):
    """The backbone's embeddings at four bits, which halves the largest part of the file.

    They are frozen, so that words which training never met keep their place among the others.
    """

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.steps = nn.Buffer(table.std(dim=1, keepdim=True) * _STEP)
        levels = (table / self.steps + 7.5).round().clamp(0, 15).to(torch.uint8)
        self.codes = nn.Buffer(levels[:, : WIDTH // 2] * 16 + levels[:, WIDTH // 2 :])

    def forward(self, ids: Tensor) -> Tensor:
        codes = self.codes[ids].float()
        high = (codes / 16).floor()
        return (torch.cat([high, codes - 16 * high], dim=-1) - 7.5) * self.steps[ids]


class Network(nn.Module):
    """A sentence encoder cares little for word order, which decides "over" from "under". So
    attention gets a bias by distance, and the classes also see each piece's neighbours.
    """

    def __init__(self, backbone: str, pieces: Sequence[int]) -> None:
        """`pieces` are the ids in the backbone's vocabulary that are kept."""
        super().__init__()
        bert = AutoModel.from_pretrained(backbone)
        embeddings = bert.embeddings
        self.pieces = Pieces(embeddings.word_embeddings.weight[list(pieces)].detach())
        places = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        self.places = nn.Embedding.from_pretrained(places.detach())
        self.norm, self.layers = embeddings.LayerNorm, bert.encoder.layer
        nn.ModuleList([self.norm, *self.layers[:_FROZEN]]).requires_grad_(False)
        self.hints = nn.Linear(len(Hint), WIDTH, bias=False)
        self.distances = nn.Parameter(
            torch.zeros(2 * _REACH + 1, len(self.layers) - _FROZEN, _HEADS)
        )
        self.neighbours = nn.Linear(WIDTH, len(_OFFSETS) * _HIDDEN)
        self.classes = nn.Linear(WIDTH + _HIDDEN, HEADS.weights.stop)
        self.vectors = nn.Linear(WIDTH, 2 * WIDTH, bias=False)
        gain = torch.ones(HEADS.words.stop)
        gain[HEADS.weights.start + COSINES : HEADS.weights.stop] = _GAIN
        self.gain = nn.Buffer(gain)
        self._masks = (torch.rand(1 << 23) > _DROPOUT) / (1 - _DROPOUT)
        with torch.no_grad():
            self.hints.weight.normal_(std=0.01)
            self.vectors.weight.copy_(torch.eye(WIDTH).repeat(2, 1))
            self.classes.weight[HEADS.weights] = self.classes.bias[:] = 0
            self.classes.bias[HEADS.acts] = -3
            weights = self.classes.bias[HEADS.weights]
            weights[:COSINES] = torch.tensor([0.7, 0.2, 0.7, 0.2])
            weights[COSINES:][[Feature.WHOLE, Feature.SYNONYM, Feature.NOTHING]] = 1

    def added(self) -> list[nn.Parameter]:
        """The weights that the backbone does not have, but for those of `vectors`."""
        parts = self.hints, self.neighbours, self.classes
        return [self.distances, *(weights for part in parts for weights in part.parameters())]

    def forward(
        self, ids: Tensor, hints: Tensor, places: Tensor | None = None, apart: Tensor | None = None
    ) -> Tensor:
        order, pieces = torch.arange(ids.shape[1]), self.pieces(ids)
        first = self.norm(pieces + self.places(order if places is None else places))
        distances = (order - order[:, None]).clamp(-_REACH, _REACH) + _REACH
        biases = functional.embedding(distances, 2 * _GAIN * self.distances.flatten(1))
        states, hinted = first, 2 * _GAIN * self.hints(hints)
        for layer in self.layers[:_FROZEN]:
            states = self._layer(layer, states, apart)
        states = states + hinted
        for layer, bias in zip(
            self.layers[_FROZEN:], biases.permute(2, 0, 1).split(_HEADS), strict=True
        ):
            states = self._layer(layer, states, bias if apart is None else bias.bfloat16() + apart)
        parts = self.neighbours(self._dropped(states + first + hinted)).split(_HIDDEN, dim=-1)
        shifted = (part.roll(-n, dims=1) for part, n in zip(parts, _OFFSETS, strict=True))
        classes = self.classes(torch.cat([states, functional.gelu(sum(shifted))], dim=-1))
        return torch.cat([classes.float(), self.vectors(states).float(), pieces], -1) * self.gain

    def _layer(self, layer: nn.Module, states: Tensor, bias: Tensor | None) -> Tensor:
        inner, after, rows = layer.attention.self, layer.attention.output, states.shape[0]
        query, key, value = (
            part(states).reshape(rows, -1, _HEADS, WIDTH // _HEADS).transpose(1, 2)
            for part in (inner.query, inner.key, inner.value)
        )
        scores = (query * (WIDTH // _HEADS) ** -0.5) @ key.transpose(2, 3)
        mixed = (scores if bias is None else scores + bias).softmax(-1) @ value
        change = after.dense(mixed.transpose(1, 2).reshape(rows, -1, WIDTH))
        states = after.LayerNorm(states + self._dropped(change))
        change = layer.output.dense(functional.gelu(layer.intermediate.dense(states)))
        return layer.output.LayerNorm(states + self._dropped(change))

    def _dropped(self, states: Tensor) -> Tensor:
        """Dropout by a slice of masks drawn once, as drawing them is slow on a CPU."""
        if not (self.training and states.requires_grad):
            return states
        start = int(torch.randint(len(self._masks) - states.numel(), ()))
        return states * self._masks[start : start + states.numel()].view(states.shape)

    def judge(self, batch: Batch, teacher: "Teacher | None" = None) -> Judged:
        pieces, messages = self._packed(batch), len(batch.acts)
        owners = torch.tensor([at for at, ids in enumerate(batch.ids) for _ in ids])
        texts = _means(pieces, owners, len(batch.ids))
        words = _means(pieces[: len(batch.words)], torch.tensor(batch.words), len(batch.edges))
        inside = torch.tensor([(n, at) for n, span in enumerate(batch.spans) for at in span])
        acts = torch.tensor(batch.acts)
        known = acts.any(dim=1)
        judged = {
            "acts": (texts[:messages, HEADS.acts][known], acts[known]),
            "edges": (words[:, HEADS.edges], torch.tensor(batch.edges)),
        }
        if batch.spans:
            spans = _means(words[inside[:, 1]], inside[:, 0], len(batch.spans))
            classes = torch.tensor(batch.classes).T
            for name, right in zip(("kinds", "roles", "relations"), classes, strict=True):
                judged[name] = spans[:, getattr(HEADS, name)], right
            if batch.links:
                judged["weights"] = _links(batch, spans, texts[messages:])
            if batch.links and teacher:
                own = torch.cat([spans[[link.span for link in batch.links]], texts[messages:]])
                judged["value"] = own[:, HEADS.value], teacher.vectors(batch.phrases)
        return judged

    def _packed(self, batch: Batch) -> Tensor:
        """Each piece's output, in order. Texts share rows, so that no work goes on padding."""
        lengths = [len(ids) for ids in batch.ids]
        # Each new shape costs the matrix library a compilation, so there are few widths.
        width, used, starts = max(_ROW, -(-max(lengths) // 16) * 16), list[int](), {}
        for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
            row = next((n for n, u in enumerate(used) if u + lengths[at] <= width), len(used))
            used += [0] * (row == len(used))
            starts[at], used[row] = row * width + used[row], used[row] + lengths[at]
        own = torch.from_numpy(np.concatenate([np.arange(length) for length in lengths]))
        owners = torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths))
        cells = torch.tensor([starts[at] for at in range(len(lengths))])[owners] + own

        def laid_out(values: Tensor) -> Tensor:
            flat = values.new_zeros(len(used) * width, *values.shape[1:])
            return flat.index_copy(0, cells, values).unflatten(0, (len(used), width))

        ids = laid_out(torch.tensor([piece for ids in batch.ids for piece in ids]))
        hints, text = laid_out(torch.from_numpy(np.concatenate(batch.hints))), laid_out(owners + 1)
        apart = ((text[:, :, None] != text[:, None, :]) * -1e4)[:, None].bfloat16()
        with torch.autocast("cpu", torch.bfloat16):
            return self(ids, hints, laid_out(own), apart).flatten(0, 1)[cells]


class Teacher:
    """The backbone as it was. Phrases are held near its vectors, which keeps what it knows of
    the words that training never links.
    """

    def __init__(self, backbone: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(backbone)
        self._model = AutoModel.from_pretrained(backbone, attn_implementation="eager").bfloat16()
        self._known: dict[str, Tensor] = {}

    @torch.no_grad()
    def vectors(self, phrases: Sequence[str]) -> Tensor:
        if new := sorted(set(map(str.lower, phrases)) - self._known.keys()):
            given = self._tokenizer(new, padding=True, return_tensors="pt")
            states = self._model(**given).last_hidden_state * given["attention_mask"][..., None]
            self._known |= zip(new, states.float().sum(dim=1), strict=True)
        return torch.stack([self._known[phrase.lower()] for phrase in phrases])


def loss(head: str, logits: Tensor, right: Tensor) -> Tensor:
    """The summed negative log likelihood or, for vectors, the summed distance."""
    if head == "acts":
        return functional.binary_cross_entropy_with_logits(logits, right.float(), reduction="sum")
    if head == "value":
        return (1 - functional.cosine_similarity(logits, right)).sum()
    if head == "weights":
        return (logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)).sum()
    return functional.cross_entropy(logits, right, reduction="sum")


def _means(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    shares = (torch.arange(count)[:, None] == groups).float()
    sums = rows.new_zeros(count + 1, rows.shape[1]).index_add(0, groups % (count + 1), rows)
    return sums[:count] / shares.sum(dim=1, keepdim=True)


def _links(batch: Batch, spans: Tensor, texts: Tensor) -> tuple[Tensor, Tensor]:
    """The scores of the candidates whose texts are in the batch, and which of them are right."""
    spans = spans[[link.span for link in batch.links]]
    most = max(len(link.right) for link in batch.links)

    def padded(arrays: list[np.ndarray], fill: int) -> Tensor:
        filled = np.full((len(arrays), most, *arrays[0].shape[1:]), fill, arrays[0].dtype)
        for row, array in zip(filled, arrays, strict=True):
            row[: len(array)] = array
        return torch.from_numpy(filled)

    found = [link.candidates for link in batch.links]
    weights = spans[:, HEADS.weights]
    scores = (padded([one.features for one in found], 0) @ weights[:, COSINES:, None])[..., 0]
    parts = (
        (HEADS.column, texts[: len(batch.columns)], batch.columns, [c.attributes for c in found]),
        (HEADS.value, texts[len(batch.columns) :], batch.values, [c.vectors for c in found]),
    )
    for at, (head, vectors, chosen, wanted) in enumerate(parts):
        cosines = sum(
            weights[:, 2 * at + n, None]
            * (functional.normalize(spans[:, part]) @ functional.normalize(vectors[:, part]).T)
            for n, part in enumerate((head, HEADS.words))
        )
        # The last place stands for no text, and the one before it for a text that is left out.
        places = torch.full((2 + max(0, *(int(w.max()) + 1 for w in wanted), *chosen) + 1,), -2)
        places[chosen], places[-1] = torch.arange(len(chosen)), -1
        places = places[padded(wanted, -2)]
        terms = functional.pad(COSINE_SCALE * cosines, (0, 2))
        scores = scores + terms.gather(1, places % terms.shape[1]) - 1e4 * (places == -2)
    return scores, padded([link.right for link in batch.links], 0)
