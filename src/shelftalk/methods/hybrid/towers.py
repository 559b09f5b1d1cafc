"""A two-tower softmax model: one tower embeds a context, the other an item and its traits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from shelftalk.methods.hybrid.contexts import Contexts, Examples
from shelftalk.methods.hybrid.matrices import (
    IMPOSSIBLE,
    Dense,
    Sparse,
    holders,
    rarity,
    scale_columns,
    scale_rows,
    shares,
    softmax,
    unit,
    unit_rows,
)
from shelftalk.methods.hybrid.optimizer import Adam, Pace, Weights
from shelftalk.methods.hybrid.shelf import Shelf

_SIZE = 96
_HIDDEN = 192
_MOST_TERMS = 6_000
_BATCH = 384
_FEWEST_STEPS = 100
_EMBEDDING_PACE = Pace(0.007, damping=2.0)
_LAYER_PACE = Pace(0.005, damping=0.02)
_LAYERS = ("hidden", "output", "direct", "meanings")
_DROPOUT = 0.35
_BAG_DROPOUT = 0.2
_ALWAYS_SAMPLED = 800


@dataclass(frozen=True, eq=False)
class _Inputs:
    terms: list[Sparse]
    items: list[Sparse]
    fixed: Dense

    def noisy(self, rows: Dense, rng: np.random.Generator) -> "_Inputs":
        terms, items = [bag[rows] for bag in self.terms], [bag[rows] for bag in self.items]
        for bag in (*terms, *items):
            bag.data *= _dropout(bag.data.shape, _BAG_DROPOUT, rng)
        return _Inputs(terms, items, self.fixed[rows])


@dataclass(frozen=True, eq=False)
class Towers:
    weights: Weights
    vocabulary: Dense
    """The terms that have an embedding of their own."""
    term_rarity: Dense
    traits: Sparse
    meanings: Dense

    @cached_property
    def item_vectors(self) -> Dense:
        return self._embed_items()

    def chances(self, shelf: Shelf, contexts: Contexts) -> Dense:
        """For each context, the chance that the system names each item next."""
        inputs = self._inputs(shelf, contexts, np.ones(len(contexts)))
        _, queries = self._embed_contexts(self._joined(inputs, self.item_vectors))
        logits = queries @ self.item_vectors.T + self.weights["bias"]
        logits[contexts.mentioned.nonzero()] = IMPOSSIBLE
        return softmax(logits)

    def text_meanings(self, shelf: Shelf, terms: Sparse) -> Dense:
        return unit((scale_columns(terms, self.term_rarity) @ shelf.term_meanings).toarray())

    def _inputs(self, shelf: Shelf, contexts: Contexts, by_system: Dense) -> _Inputs:
        texts = (contexts.last_terms, contexts.user_terms, contexts.system_terms)
        items = [contexts.last_items, shares(contexts.user_items), shares(contexts.system_items)]
        meaning = self.text_meanings(shelf, contexts.last_terms + contexts.user_terms)
        return _Inputs(
            [unit_rows(scale_columns(bag, self.term_rarity)[:, self.vocabulary]) for bag in texts],
            items,
            np.column_stack([meaning, contexts.progress / 4, by_system]).astype(np.float32),
        )

    def _embed_items(self) -> Dense:
        by_meaning = self.meanings @ self.weights["meanings"]
        return np.asarray(self.traits @ self.weights["traits"] + by_meaning)

    def _joined(self, inputs: _Inputs, item_vectors: Dense) -> Dense:
        said = (bag @ self.weights["terms"] for bag in inputs.terms)
        return np.hstack([*said, *(bag @ item_vectors for bag in inputs.items), inputs.fixed])

    def _embed_contexts(self, joined: Dense) -> tuple[Dense, Dense]:
        hidden = np.maximum(joined @ self.weights["hidden"], 0)
        return hidden, joined @ self.weights["direct"] + hidden @ self.weights["output"]

    def _gradients(
        self,
        inputs: _Inputs,
        wanted: Dense,
        sample: Dense,
        offsets: Dense,
        rng: np.random.Generator,
    ) -> Weights:
        """Of the cross-entropy with `wanted`, over a sample of the items."""
        weights, item_vectors = self.weights, self._embed_items()
        joined = self._joined(inputs, item_vectors)
        kept = _dropout(joined.shape, _DROPOUT, rng)
        joined *= kept
        hidden, queries = self._embed_contexts(joined)
        chances = softmax(queries @ item_vectors[sample].T + weights["bias"][sample] + offsets)

        d_logits = chances * wanted.sum(axis=1, keepdims=True) - wanted
        d_queries = d_logits @ item_vectors[sample]
        d_hidden = (d_queries @ weights["output"].T) * (hidden > 0)
        d_joined = (d_queries @ weights["direct"].T + d_hidden @ weights["hidden"].T) * kept
        d_bags = np.vstack(np.hsplit(d_joined[:, : -inputs.fixed.shape[1]], 2 * len(inputs.terms)))
        d_said, d_named = np.vsplit(d_bags, 2)
        d_items = sparse.vstack(inputs.items).T @ d_named
        d_items[sample] += d_logits.T @ queries
        d_bias = np.zeros_like(weights["bias"])
        d_bias[sample] = d_logits.sum(axis=0)
        return {
            "terms": sparse.vstack(inputs.terms).T @ d_said,
            "traits": self.traits.T @ d_items,
            "meanings": self.meanings.T @ d_items,
            "hidden": joined.T @ d_hidden,
            "output": hidden.T @ d_queries,
            "direct": joined.T @ d_queries,
            "bias": d_bias,
        }

    @classmethod
    def fit(
        cls, shelf: Shelf, examples: Examples, worth: Dense, epochs: int, rng: np.random.Generator
    ) -> "Towers":
        """`worth` weighs each example."""
        said = examples.contexts.user_terms + examples.contexts.system_terms
        vocabulary = np.argsort(-holders(said), kind="stable")[:_MOST_TERMS]
        towers = cls({}, vocabulary, rarity(said), shelf.traits(), shelf.item_meanings)
        inputs = towers._inputs(shelf, examples.contexts, examples.by_system)
        targets = scale_rows(examples.targets, worth / np.sqrt(examples.targets.sum(axis=1)))
        towers.weights.update(towers._first_weights(inputs, targets.sum(axis=0), rng))
        counts = holders(targets) + 0.5
        sampled = np.minimum(counts / np.sort(counts)[-_ALWAYS_SAMPLED:][0], 1)
        # An item is also in the sample whenever it is a target of the batch.
        present = 1 - (1 - sampled) * np.exp(-counts * _BATCH / len(examples))
        correction = -np.log(present).astype(np.float32)
        batches = _batches(len(examples), epochs, rng)
        paces = {
            name: _LAYER_PACE if name in _LAYERS else _EMBEDDING_PACE for name in towers.weights
        }
        optimizer = Adam(towers.weights, paces, len(batches))
        for rows in batches:
            wanted = targets[rows]
            sample = np.flatnonzero((rng.random(len(counts)) < sampled) | (holders(wanted) > 0))
            barred = examples.contexts.mentioned[rows][:, sample].toarray()
            offsets = correction[sample] + IMPOSSIBLE * barred
            batch, goal = inputs.noisy(rows, rng), wanted[:, sample].toarray()
            optimizer.step(towers._gradients(batch, goal, sample, offsets, rng))
        return towers

    def _first_weights(self, inputs: _Inputs, counts: Dense, rng: np.random.Generator) -> Weights:
        joined = _SIZE * (len(inputs.terms) + len(inputs.items)) + inputs.fixed.shape[1]
        shapes_and_spreads = {
            "terms": ((len(self.vocabulary), _SIZE), 0.02),
            "traits": ((self.traits.shape[1], _SIZE), 0.02),
            "meanings": ((self.meanings.shape[1], _SIZE), 0.1),
            "hidden": ((joined, _HIDDEN), 0.04),
            "output": ((_HIDDEN, _SIZE), 0.04),
            "direct": ((joined, _SIZE), 0.04),
        }
        drawn = {
            name: spread * rng.standard_normal(shape, np.float32)
            for name, (shape, spread) in shapes_and_spreads.items()
        }
        return {**drawn, "bias": np.log(counts + 0.5).astype(np.float32)}


def _batches(size: int, epochs: int, rng: np.random.Generator) -> list[Dense]:
    """A small log is gone through more often, or the weights would hardly move."""
    per_epoch = -(-size // _BATCH)
    passes = range(max(epochs, _FEWEST_STEPS // per_epoch))
    return [rows for _ in passes for rows in np.array_split(rng.permutation(size), per_epoch)]


def _dropout(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> Dense:
    return (rng.random(shape, np.float32) >= rate) * np.float32(1 / (1 - rate))
