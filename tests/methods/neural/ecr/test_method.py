"""Each defining part finds a pattern that nothing else in the network can."""

import numpy as np
import pytest
from tiny_neural import quick, tiny

from shelftalk.app import open_catalog
from shelftalk.dialogue import Opinion, Recording, Training, Turn
from shelftalk.methods.neural.config import merged
from shelftalk.methods.neural.ecr.companions import Companions
from shelftalk.methods.neural.ecr.emotions.labeller import Labeller
from shelftalk.methods.neural.ecr.method import Ecr
from shelftalk.methods.neural.ecr.network import EcrNetwork
from shelftalk.methods.neural.scripts import Line
from shelftalk.preferences import ItemRef
from shelftalk.retrieval import Index

ONE, OTHER, CUE = 0, 1, 2
# The words of the last line are all that it reads, so only entities carry the rest.
DEAF = {"context": 1, "most_words": 1, "both_sides": False, "pretrain": {"epochs": 0}}
BRIEF = {"recommend": {"epochs": 1, "batch": 16, "rate": 0.003, "least_steps": 30, "checks": 1}}

whole_or_cut = pytest.mark.parametrize("cut", [False, True], ids=["whole", "cut"])


@pytest.fixture(scope="module")
def catalog(isolated_cache):
    return open_catalog()


@pytest.fixture
def say(catalog):
    def turn(speaker, text, *rows):
        text = text.format(*(catalog.titles[row] for row in rows))
        return Turn(speaker, text, items=tuple(ItemRef(catalog.ids[row]) for row in rows))

    return turn


@pytest.fixture
def asking(say):
    """A dialogue that starts with these words, and ends as every other does."""
    ending = (say("system", "I see."), say("user", "What else?"))
    return lambda text, *rows: (say("user", text, *rows), *ending)


def trained(catalog, dialogues, opinions=None, options=None):
    options = options or merged(quick("ecr"), DEAF | BRIEF)
    ranker = Ecr(Index(catalog, None), Ecr.Config(**options), 0)
    recordings = [Recording(str(n), turns, opinions or {}) for n, turns in enumerate(dialogues)]
    ranker.fit(Training(recordings))
    return ranker


def firsts(ranker, catalog, dialogues):
    return [catalog.row(ranking[0]) for ranking in ranker.rank(dialogues, 1)]


@whole_or_cut
def test_the_emotion_shown_for_an_entity_decides(catalog, say, asking, monkeypatch, cut):
    if cut:
        monkeypatch.setattr(Labeller, "reaction", lambda self, *_: self.feeling(Line(False, "Hi")))
    fond = (*asking("I loved {}", CUE), say("system", "Try {}.", ONE))
    put_off = (*asking("I hated {}", CUE), say("system", "Try {}.", OTHER))
    ranker = trained(catalog, [fond, put_off] * 16)
    reworded = [asking("{} was great", CUE), asking("I didn't care for {}", CUE)]
    assert (firsts(ranker, catalog, reworded) == [ONE, OTHER]) is not cut


@whole_or_cut
def test_an_entity_that_was_never_a_cue_is_known_by_its_companion(
    catalog, say, asking, monkeypatch, cut
):
    if cut:
        monkeypatch.setattr("shelftalk.methods.neural.ecr.companions._pairs", lambda _: set())
    taught, untaught = range(2, 482), range(482, 522)
    # These are no examples, since the system names nothing in them.
    together = [(say("user", "I loved {} and {}", cue, cue % 2),) for cue in (*taught, *untaught)]
    answered = [(*asking("I loved {}", cue), say("system", "Try {}.", cue % 2)) for cue in taught]
    ranker = trained(catalog, together + answered)
    found = firsts(ranker, catalog, [asking("I loved {}", cue) for cue in untaught])
    assert bool(np.mean(found == np.array(untaught) % 2) > 0.9) is not cut


@whole_or_cut
def test_a_liked_item_beats_one_that_is_offered_more_often(catalog, say, asking, monkeypatch, cut):
    if cut:
        monkeypatch.setattr(EcrNetwork, "target_weights", lambda *_: [1.0])
    offers = [(*asking("Hello"), say("system", "Try {}.", row)) for row in [ONE] * 9 + [OTHER] * 7]
    opinions = {catalog.ids[ONE]: Opinion(liked=False), catalog.ids[OTHER]: Opinion(liked=True)}
    ranker = trained(catalog, offers, opinions)
    assert firsts(ranker, catalog, [asking("Hello")]) == [ONE if cut else OTHER]
    assert not any("No user said" in note for note in ranker.notes)


def test_no_training_example_finds_its_answer_among_the_companions(catalog, say, monkeypatch):
    read, before = [], Companions.before

    def spied(*given):
        read.append(before(*given))
        return read[-1]

    monkeypatch.setattr(Companions, "before", spied)
    cues = list(range(2, 22))
    dialogues = [
        (say("user", "I loved {}", cue), say("system", "Try {}.", ONE), say("user", "I loved it"))
        for cue in cues
    ]
    options = merged(quick("ecr"), {"recommend": {"epochs": 1, "least_steps": 0}})
    ranker = trained(catalog, dialogues, options=options)
    assert read
    assert not any(vectors.any() for vectors in read)
    assert ranker.network.companion_vectors[cues].any(dim=1).all()
    assert any("model-labelled" in note for note in ranker.notes)
    assert any("No user said" in note for note in ranker.notes)


def test_the_paper_recipe_runs_on_tiny_models_of_its_architectures(catalog, say, asking):
    steps = {"most_steps": 2, "checks": 1}
    options = {"recipe": "paper", "graph": "columns", "entity_size": 8}
    options |= {"pretrain": steps, "recommend": steps}
    options |= {"backbone": {"name": tiny("gpt2")}, "encoder": {"name": tiny("roberta")}}
    dialogue = (*asking("I loved {} and {}", CUE, OTHER), say("system", "Try {}.", ONE))
    ranker = trained(catalog, [dialogue] * 3, options=options)
    assert [len(ranking) for ranking in ranker.rank([dialogue[:1], []], 5)] == [5, 5]
    assert {"Recipe: paper.", "Stage recommend: 2 steps, not validated."} <= set(ranker.notes)
