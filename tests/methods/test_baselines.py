import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.app import prepare
from shelftalk.dialogue import Recording, Training, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.ease import Ease
from shelftalk.methods.baselines.naive import Naive
from shelftalk.preferences import ItemRef
from shelftalk.retrieval import Index


def mentioning(speaker, *ids):
    return Turn(speaker, items=tuple(map(ItemRef, ids)))


def titles(planted, method, *messages, k=3, **options):
    ranker, catalog = prepare(method, planted, **options).method, planted.catalog
    (ids,) = ranker.rank([[Turn("user", message) for message in messages]], k)
    return [catalog.titles[catalog.row(item)] for item in ids]


def test_naive_lists_both_speakers_mentions_by_their_latest_place_and_does_not_pad():
    dialogue = [mentioning("user", "a", "b"), mentioning("system", "c", "a"), Turn("user", "ok")]
    assert Naive(None, Naive.Config(), 0).rank([dialogue], 50) == [["a", "c", "b"]]


@given(st.lists(st.lists(st.sampled_from("abcdef"), unique=True)))
def test_naive_lists_every_mention_once(turns):
    (ranking,) = Naive(None, Naive.Config(), 0).rank([[mentioning("user", *t) for t in turns]], 9)
    assert sorted(ranking) == sorted({item for turn in turns for item in turn})


def test_random_varies_with_the_dialogue_and_the_seed(planted):
    draws = [("hi", 0), ("hi", 1), ("hello", 0)]
    assert len({tuple(titles(planted, "random", text, seed=seed)) for text, seed in draws}) == 3


def test_popularity_follows_the_training_mentions(planted):
    catalog = planted.catalog
    (ids,) = prepare("popularity", planted).method.rank([[]], 10)
    counts = [catalog.popularity[catalog.row(item)] for item in ids]
    assert counts == sorted(catalog.popularity, reverse=True)[:10]


def test_bm25_matches_words_and_prefers_the_later_turn(planted):
    assert "Jaws" in titles(planted, "bm25", "a shark")
    assert titles(planted, "bm25", "Casablanca", "Jaws", k=1) == ["Jaws"]
    assert titles(planted, "bm25", "Jaws", "Casablanca", k=1) == ["Casablanca"]


def test_dense_matches_meaning_and_refuses_to_go_without_an_encoder(planted, encoder):
    assert "Jurassic Park" in titles(planted, "dense", "prehistoric reptiles", encoder=encoder)
    with pytest.raises(ShelftalkError, match="encoder"):
        prepare("dense", planted, encoder=None)


def test_ease_falls_back_on_popularity_when_nothing_is_mentioned(planted):
    assert titles(planted, "ease", "hello") == titles(planted, "popularity", "hello")


def test_ease_refuses_dialogues_that_mention_nothing_it_knows(planted):
    ease = Ease(Index(planted.catalog, None), Ease.Config(), 0)
    with pytest.raises(ShelftalkError, match="nothing to learn"):
        ease.fit(Training([Recording("1", (mentioning("user", "no-such-id"),))]))


@pytest.mark.parametrize("method", ["naive", "bm25", "dreams"])
def test_a_mask_that_does_not_fit_is_refused(planted, method):
    with pytest.raises(ShelftalkError, match="allowed"):
        prepare(method, planted, encoder=None).method.rank([[]], 3, np.ones(2, bool))
