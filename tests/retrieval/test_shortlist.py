import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import read_catalog
from shelftalk.datasets import starter_catalog
from shelftalk.methods.dreams.retrieve import RetrievalConfig, retrieve
from shelftalk.preferences import Mark, Order, Preferences, Topic
from shelftalk.retrieval import Index
from shelftalk.retrieval.rowsets import distinct, shared

ROW_SETS = st.sets(st.integers(0, 300)) | st.just(set(range(0, 300, 2)))


@given(ROW_SETS, ROW_SETS)
def test_row_sets_behave_as_sets(one, other):
    rows, others = np.array(sorted(one), np.int64), np.array(sorted(other), np.int32)
    places, both = shared(rows, others)
    assert rows[places].tolist() == both.tolist() == sorted(one & other)
    assert distinct(rows, others).tolist() == sorted(one | other)


@pytest.fixture(scope="module")
def index(either_encoder):
    return Index(read_catalog(starter_catalog()), either_encoder)


@pytest.mark.parametrize("liked", [(), (3,), (40, 200)])
@pytest.mark.parametrize(
    "wishes",
    [(), (Topic("a journey home"),), (Topic("war"), Topic("love")), (Order("year", True),)],
)
def test_a_shortlist_keeps_the_best_allowed_rows(index, monkeypatch, wishes, liked):
    prefs = Preferences(wishes).after(Mark(index.catalog.ref(row), "liked") for row in liked)
    allowed = index.unmarked(prefs) & (np.arange(len(index.catalog)) % 5 > 0)
    exact = retrieve(index, prefs, allowed, 3, RetrievalConfig()).rows.tolist()
    for name, value in {"_ALL_RANKED": 100, "_BY_BLEND": 60, "_BY_SIGNAL": 12}.items():
        monkeypatch.setattr(f"shelftalk.retrieval.shortlist.{name}", value)
    found = retrieve(index, prefs, allowed, 3, RetrievalConfig()).rows.tolist()
    assert allowed[found].all()
    # Likeness to several items is only estimated.
    sure = 2 if len(liked) > 1 else 3
    assert found[:sure] == exact[:sure]
