"""Each defining part of KBRD and KGSF learns a planted pattern that is lost when it is cut out."""

import random

import numpy as np
import pytest
import torch
from branded import branded_index, naming

from shelftalk.app.config import configure
from shelftalk.catalog import read_catalog
from shelftalk.dialogue import Recording, Training, Turn
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.graphs import layers
from shelftalk.methods.neural.kbrd.method import Kbrd
from shelftalk.methods.neural.kgsf.method import Kgsf
from shelftalk.methods.neural.kgsf.network import KgsfNetwork
from shelftalk.methods.neural.scripts import script
from shelftalk.retrieval import Index

BRANDS = ["Acme", "Borealis", "Cobalt", "Dunmore", "Everest", "Fjord"]
USES = ["hiking", "sailing", "dancing", "cycling", "skiing", "fishing"]
SYNONYMS = ["trekking", "yachting", "waltzing", "biking", "slalom", "angling"]
EACH, KNOWN = 8, 5
"""Items to a brand, and how many of them training ever names."""
GROUPS = range(len(BRANDS))
QUICK = {
    "size": 16,
    "both_sides": False,
    "dropout": 0.1,
    "recommend": {"batch": 48, "rate": 0.03, "epochs": 1, "least_steps": 60, "checks": 1},
}
whole_and_cut = pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])


@pytest.fixture(scope="module")
def index():
    return branded_index(BRANDS, EACH)


@pytest.fixture
def fit(index):
    def fit(method, opening, options=None, side_data=None):
        """`opening` gives the turns that lead the system to an item of a brand."""
        chance, dialogues = random.Random(0), []
        for number in range(240):
            group = number % len(BRANDS)
            answer = naming(group, chance.randrange(KNOWN), "system")
            dialogues.append(Recording(str(number), (*opening(group, chance), answer)))
        ranker = method(index, configure(method.Config, merged(QUICK, options or {})), 0)
        ranker.fit(Training(dialogues, side_data=side_data or {}))
        return ranker

    return fit


def by_item(group, chance):
    return [naming(group, chance.randrange(KNOWN))]


def by_use(group, chance):
    return [Turn("user", f"something for {USES[group]}")]


def assert_learnt(ranker, opening, cut, allowed=None):
    chance, groups = random.Random(1), [*GROUPS] * 10
    rankings = ranker.rank([opening(group, chance) for group in groups], 1, allowed)
    share = np.mean([top[0].startswith(f"{g}-") for g, top in zip(groups, rankings, strict=True)])
    assert share < 0.75 if cut else share > 0.9


def cut_edges(monkeypatch):
    edges = layers._Edges
    monkeypatch.setattr(layers, "_Edges", lambda size, *_: edges(size, [], [], []))


@whole_and_cut
@pytest.mark.parametrize("method", [Kbrd, Kgsf])
def test_the_rgcn_places_an_item_that_training_never_named(fit, monkeypatch, method, cut):
    if cut:
        cut_edges(monkeypatch)
    never_named = np.arange(len(BRANDS) * EACH) % EACH >= KNOWN
    # Briefly: longer training rightly learns that these items are never the answer.
    ranker = fit(method, by_item, {"recommend": {"rate": 0.01, "least_steps": 40}})
    assert_learnt(ranker, by_item, cut, never_named)


@whole_and_cut
def test_attention_picks_the_mention_that_matters(fit, monkeypatch, cut):
    def changed_mind(group, chance):
        first, second = chance.sample([other for other in GROUPS if other != group], 2)
        return [*by_item(first, chance), *by_item(second, chance), *by_item(group, chance)]

    def mean(pool, vectors, places, mask, leanings):
        return (vectors[places] * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)

    if cut:
        monkeypatch.setattr(layers.AttentionPool, "forward", mean)
    assert_learnt(fit(Kbrd, changed_mind, {"dropout": 0}), changed_mind, cut)


def test_kbrd_reads_entities_in_text_and_no_other_words(fit):
    def by_brand(group, chance):
        return [Turn("user", f"anything by {BRANDS[group].lower()}?")]

    assert_learnt(fit(Kbrd, by_brand), by_brand, cut=False)
    assert_learnt(fit(Kbrd, by_use), by_use, cut=True)


@whole_and_cut
def test_the_word_graph_explains_a_word_that_training_never_said(fit, monkeypatch, tmp_path, cut):
    edges = (f"Synonym\t{use}\t{other}\n" for use, other in zip(USES, SYNONYMS, strict=True))
    (tmp_path / "conceptnet_one_hop_edges.txt").write_text("".join(edges))
    if cut:
        cut_edges(monkeypatch)
    ranker = fit(Kgsf, by_use, {"vocabulary": None}, {"conceptnet": tmp_path})
    assert_learnt(ranker, lambda group, _: [Turn("user", SYNONYMS[group])], cut)


@pytest.mark.parametrize("stuck", [None, 0, 1])
def test_the_gate_lets_in_entities_or_words_as_needed(fit, monkeypatch, stuck):
    def either(group, chance):
        return chance.choice([by_item, by_use])(group, chance)

    if stuck is not None:
        monkeypatch.setattr(KgsfNetwork, "_fused", lambda _, *both: both[stuck])
    assert_learnt(fit(Kgsf, either), either, cut=stuck is not None)


@whole_and_cut
def test_alignment_points_a_word_at_the_entity_said_with_it(fit, index, monkeypatch, cut):
    def together(group, chance):
        return [*by_use(group, chance), naming(group, 0)]

    if cut:
        monkeypatch.setattr(KgsfNetwork, "_misalignment", lambda *_: torch.zeros(()))
    options = {"align": {"least_steps": 60, "batch": 48, "rate": 0.02}, "recommend": {"epochs": 0}}
    network = fit(Kgsf, together, options).network
    contexts = [network._context(script(by_use(group, None), index.catalog)) for group in GROUPS]
    guesses = network.aligner(network._said(contexts)) @ network.entity_vectors.T
    found = (guesses + network.aligner_bias).argmax(1).tolist()
    right = np.mean([row == group * EACH for group, row in enumerate(found)])
    assert right < 0.5 if cut else right == 1


def test_the_alignment_loss_is_the_squared_error_over_all_entities(fit, index):
    network = fit(Kgsf, by_use, {"recommend": {"least_steps": 3}}).network
    dialogues = [[Turn("user", "Acme for hiking"), naming(2, 3)], [], by_use(1, None)]
    contexts = [network._context(script(dialogue, index.catalog)) for dialogue in dialogues]
    said, entities = network._said(contexts), network.entity_vectors
    errors = network.aligner(said) @ entities.T + network.aligner_bias
    errors[0, contexts[0][0].nodes] -= 1
    expected = errors.square().sum() / 2
    torch.testing.assert_close(network._misalignment(said, entities, contexts), expected)


@pytest.mark.filterwarnings("ignore:This data set has no DBpedia")
@pytest.mark.parametrize("method", [Kbrd, Kgsf])
def test_the_papers_recipe_trains_on_a_data_set_without_dbpedia(index, method):
    ranker = method(index, configure(method.Config, {"recipe": "paper"}), 0)
    turns = (*by_use(0, None), naming(0, 0), naming(3, 1, "system"))
    ranker.fit(Training([Recording("1", turns)]))
    assert ranker.rank([turns[:2]], 1) == [["3-1"]]
    assert ranker.network.entity_vectors.shape[1] == 128
    assert "Recipe: paper." in ranker.notes


@pytest.mark.parametrize("method", [Kbrd, Kgsf])
def test_a_catalogue_of_bare_titles_and_a_log_without_text_are_enough(method):
    catalog = read_catalog([{"id": f"0-{n}", "title": f"Model {n}"} for n in range(4)])
    ranker = method(Index(catalog, None), configure(method.Config, QUICK), 0)
    ranker.fit(Training([Recording("1", (naming(0, 0), naming(0, 2, "system")))]))
    assert ranker.rank([[naming(0, 0)], []], 1) == [["0-2"]] * 2
