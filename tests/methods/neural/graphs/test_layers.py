"""The graph layers against their formulas, written out node by node."""

import random

import pytest
import torch

from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.graphs.layers import GCN, RGCN, AttentionPool, OneHotRGCN
from shelftalk.methods.neural.graphs.mentions import MentionFinder, MentionPool
from shelftalk.methods.neural.graphs.words import WordGraph
from shelftalk.methods.neural.scripts import Line

NODES, SIZE, BASES = 9, 4, 3
ASKED = torch.tensor([8, 2, 2, 0])
each_graph = pytest.mark.parametrize("count", [0, 3, 20])


def random_edges(count, kinds):
    """The last node is always alone."""
    pairs = [(a, b) for b in range(NODES - 1) for a in range(b)]
    return random.Random(count).sample([(a, k, b) for a, b in pairs for k in range(kinds)], count)


def knowledge(edges):
    heads, kinds, tails = ([edge[place] for edge in edges] for place in range(3))
    fixed = {"items": 2, "names": [""] * NODES, "relations": ["a", "b"], "phrases": {}, "note": ""}
    return KnowledgeGraph(heads=heads, kinds=kinds, tails=tails, **fixed)


def randomized(layer):
    torch.manual_seed(0)
    for parameter in layer.double().parameters():
        torch.nn.init.normal_(parameter)
    return layer


def naive_rgcn(layer, edges, features, root, bases):
    loop = len(layer.mixtures) - 1
    arrows = [*edges, *(edge[::-1] for edge in edges), *((n, loop, n) for n in range(NODES))]
    lines = []
    for node in range(NODES):
        total = features[node] @ root + layer.bias
        for kind, mixture in enumerate(layer.mixtures):
            if others := [a for a, k, b in arrows if (k, b) == (kind, node)]:
                weight = sum(share * basis for share, basis in zip(mixture, bases, strict=True))
                total = total + features[others].mean(0) @ weight
        lines.append(total)
    return torch.stack(lines)


def assert_same(found, expected, inputs):
    """In value and in gradient."""
    torch.testing.assert_close(found, expected)
    gradients = [
        torch.autograd.grad(one.sin().sum(), inputs, retain_graph=True) for one in (found, expected)
    ]
    torch.testing.assert_close(*gradients)


@each_graph
def test_rgcn_on_one_hot_inputs(count):
    edges = random_edges(count, 2)
    layer = randomized(OneHotRGCN(knowledge(edges), SIZE, BASES))
    expected = naive_rgcn(layer, edges, torch.eye(NODES).double(), layer.root, layer.bases)
    assert_same(layer(), expected, list(layer.parameters()))
    assert_same(layer(ASKED), expected[ASKED], list(layer.parameters()))


@each_graph
def test_rgcn_on_features(count):
    edges = random_edges(count, 2)
    layer = randomized(RGCN(knowledge(edges), 5, SIZE, BASES))
    features = torch.randn(NODES, 5, dtype=torch.double, requires_grad=True)
    expected = naive_rgcn(
        layer, edges, features, layer.root.weight.T, layer.bases.weight.T.split(5)
    )
    assert_same(layer(features), expected, [features, *layer.parameters()])
    assert_same(layer(features, ASKED), expected[ASKED], [features, *layer.parameters()])
    assert layer(features, ASKED[:0]).shape == (0, SIZE)


@each_graph
def test_gcn(count):
    edges = random_edges(count, 1)
    heads, tails = [a for a, _, _ in edges], [b for _, _, b in edges]
    graph = WordGraph(words=[""] * NODES, heads=heads, tails=tails, note="")
    layer = randomized(GCN(graph, 5, SIZE))
    features = torch.randn(NODES, 5, dtype=torch.double, requires_grad=True)
    adjacent = torch.eye(NODES).double()
    adjacent[heads + tails, tails + heads] = 1
    scale = adjacent.sum(0).rsqrt().diag()
    expected = layer.linear(scale @ adjacent @ scale @ features)
    assert_same(layer(features), expected, [features, *layer.parameters()])
    assert_same(layer(features, ASKED), expected[ASKED], [features, *layer.parameters()])


def test_a_layer_moves_to_a_device_with_its_edges_and_saves_none():
    layer = OneHotRGCN(knowledge(random_edges(3, 2)), SIZE, BASES)
    assert layer.state_dict().keys() == dict(layer.named_parameters()).keys()
    held = [*layer.to("meta").buffers(), *vars(layer.edges).values()]
    assert {one.device.type for one in held if torch.is_tensor(one)} == {"meta"}


def test_attention_ignores_padding_and_is_zero_for_an_empty_set():
    pool, sets = randomized(AttentionPool(SIZE)), [[3, 1, 4], [], [0]]
    vectors = torch.randn(NODES, SIZE, dtype=torch.double, requires_grad=True)
    a, b = pool.score[0].weight.T, pool.score[2].weight[0]
    expected = [((vectors[one] @ a).tanh() @ b).softmax(0) @ vectors[one] for one in sets]
    found = pool(vectors, *padded(sets, vectors.device))
    assert_same(found, torch.stack(expected), [vectors, *pool.parameters()])
    assert not found[1].any()


def test_mentions_are_distinct_and_the_latest_are_kept():
    script = (Line(False, "", (1, 2)), Line(True, "", (3, 4)), Line(False, "", (3,)))
    assert MentionFinder(lambda line: line.rows, 3)(script) == ([3, 4, 2], [0, 3, 4])


def test_a_batch_that_names_nothing_pools_to_zero():
    pool = MentionPool(SIZE, recency=True, dropout=0.5)
    nothing = MentionFinder(lambda line: line.rows, 3)(())
    assert pool(torch.ones(NODES, SIZE).__getitem__, [nothing] * 2).tolist() == [[0] * SIZE] * 2
