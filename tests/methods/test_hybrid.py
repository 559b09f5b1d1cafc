"""hybrid on a small tea shop, whose dialogues follow planted rules."""

import json
import random
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk.catalog import read_catalog
from shelftalk.dialogue import Recording, Training, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.phrases import terms, without_titles
from shelftalk.methods.hybrid.ranker import Hybrid
from shelftalk.preferences import ItemRef
from shelftalk.retrieval import Index

KINDS = ["green", "black", "oolong", "herbal"]
TEAS = [
    {"id": f"t{n}", "title": f"Blend {n}", "category": KINDS[n % 4], "price": 3 + n % 7}
    for n in range(40)
]
FOR_OCCASION = {"breakfast": "t30", "bedtime": "t31", "picnic": "t32"}


def liking(number):
    return [Turn("user", f"I like Blend {number}", items=(ItemRef(f"t{number}"),))]


def asking(occasion):
    return [Turn("user", f"Something for {occasion}, please")]


def log(size, seed):
    """Who likes one of the first ten teas is offered the tenth after it. Occasions have theirs."""
    rng = random.Random(seed)
    for at in range(size):
        number, occasion = rng.randrange(10), rng.choice(list(FOR_OCCASION))
        planted = [(liking(number), f"t{number + 10}"), (asking(occasion), FOR_OCCASION[occasion])]
        opening, offer = rng.choice(planted)
        offer = offer if rng.random() < 0.8 else rng.choice(TEAS)["id"]
        yield Recording(str(at), (*opening, Turn("system", "Try this", items=(ItemRef(offer),))))


def build(teas=TEAS, encoder=None, **options):
    config = HybridConfig(**{"most_trees": 10, "shortlist": 15, **options})
    return Hybrid(Index(read_catalog(teas), encoder), config, 0)


def trained(size, **options):
    method = build(**options)
    method.fit(Training([*log(size, 0)], [*log(size // 8, 1)]))
    return method


@pytest.fixture(scope="module")
def hybrid():
    return trained(1200)


@pytest.fixture(scope="module")
def saved(hybrid, tmp_path_factory):
    hybrid.save(folder := tmp_path_factory.mktemp("model"))
    return folder


QUESTIONS = [*map(liking, range(10)), *map(asking, FOR_OCCASION)]
ANSWERS = [[f"t{n + 10}"] for n in range(10)] + [[tea] for tea in FOR_OCCASION.values()]


def test_it_learns_what_follows_an_item_and_a_word(hybrid):
    assert hybrid.rank(QUESTIONS, 1) == ANSWERS


def test_notes_give_validation_figures_and_name_what_was_missing(hybrid):
    notes = " ".join(hybrid.notes)
    assert "later validation turns" in notes
    assert "without sentence embeddings" in notes


def test_a_short_log_trains_the_first_stage_alone_and_says_so():
    method = trained(150)
    assert method.rank(QUESTIONS[10:], 1) == ANSWERS[10:]
    assert "first stage ranks alone" in method.notes[0]


def test_one_dialogue_is_enough_even_with_bare_titles():
    method = build([{"id": tea["id"], "title": tea["title"]} for tea in TEAS])
    method.fit(Training([*log(1, 0)]))
    assert len(method.rank([liking(1)], 5)[0]) == 5


def test_it_uses_an_encoder_when_there_is_one():
    class Scatter:
        name = "scatter"

        def encode(self, texts):
            seeds = (zlib.crc32(text.encode()) for text in texts)
            vectors = np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds])
            return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    method = trained(150, encoder=Scatter())
    assert method.rank(QUESTIONS[10:], 1) == ANSWERS[10:]
    assert "without sentence embeddings" not in " ".join(method.notes)


def test_the_same_seed_gives_the_same_model():
    assert trained(40).rank(QUESTIONS, 40) == trained(40).rank(QUESTIONS, 40)


def test_items_beyond_the_modelled_ones_are_still_ranked():
    method = trained(150, most_items=25)
    (ranking,) = method.rank([liking(0)], 99)
    assert sorted(ranking) == sorted(tea["id"] for tea in TEAS)
    assert "Only 25 items" in method.notes[-1]


def test_a_saved_model_ranks_alike(hybrid, saved):
    method = build()
    method.load(saved)
    assert method.rank(QUESTIONS, 40) == hybrid.rank(QUESTIONS, 40)
    assert method.notes == hybrid.notes


def test_a_saved_model_follows_ids_into_an_edited_catalogue(saved):
    new = {"id": "new", "title": "Fresh", "category": "green", "price": 5}
    method = build([new, *(tea for tea in reversed(TEAS) if tea["id"] != "t10")])
    method.load(saved)
    assert method.rank(QUESTIONS[1:], 1) == ANSWERS[1:]
    (ranking,) = method.rank([liking(0)], 99)
    assert "new" in ranking
    assert "t10" not in ranking


def test_a_model_of_another_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ValueError, match="format 99"):
        build().load(tmp_path)


def test_dialogues_that_name_no_known_item_are_refused():
    stray = Recording("1", (Turn("system", "Try this", items=(ItemRef("coffee"),)),))
    with pytest.raises(ShelftalkError, match="catalogue's ids"):
        build().fit(Training([stray]))


def test_ranking_before_training_is_refused():
    with pytest.raises(ShelftalkError, match="shelftalk train"):
        build().rank([liking(0)], 1)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(ShelftalkError, match="pip install"):
        trained(10)


def test_a_negation_reaches_to_the_end_of_its_clause():
    found = terms("I don't like green teas, but Earl Grey is fine")
    assert {"-greentea", "earlgrey"} <= set(found)
    assert "green" not in found


def test_a_mentioned_title_is_not_the_speakers_wording():
    assert "-sugar" not in terms(without_titles("I loved No  Sugar (2019)", ["No Sugar"]))


turns = st.builds(
    Turn,
    st.sampled_from(["user", "system"]),
    st.text(max_size=30),
    items=st.lists(st.integers(0, 45).map(lambda n: ItemRef(f"t{n}")), max_size=3).map(tuple),
)


@settings(max_examples=40)
@given(st.lists(turns, max_size=5), st.integers(0, 50), st.sets(st.integers(0, 39)))
def test_a_ranking_is_full_allowed_and_ends_with_the_mentioned(hybrid, dialogue, k, rows):
    allowed = np.isin(np.arange(len(TEAS)), list(rows))
    (ranking,) = hybrid.rank([dialogue], k, allowed)
    assert len(set(ranking)) == len(ranking) == min(k, len(rows))
    assert set(ranking) <= {f"t{row}" for row in rows}
    mentioned = {item.id for turn in dialogue for item in turn.items}
    assert ranking == sorted(ranking, key=mentioned.__contains__)
