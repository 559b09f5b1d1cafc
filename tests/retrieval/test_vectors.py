from itertools import count

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shelftalk.catalog import read_catalog
from shelftalk.errors import ShelftalkWarning
from shelftalk.retrieval.vectors import build_vectors, item_vectors


class Counting:
    """Encodes a text as its length, and stops after so many rows."""

    name = "counting"

    def __init__(self, patience=10_000):
        self.rows, self.patience = 0, patience

    def encode(self, texts):
        if self.rows >= self.patience:
            raise KeyboardInterrupt
        self.rows += sum(text.startswith("Thing") for text in texts)
        angles = np.array([len(text) for text in texts], np.float32)
        return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path))
    return tmp_path


def things(numbers):
    return read_catalog([{"title": f"Thing {number}"} for number in numbers])


def test_an_edit_encodes_only_the_changed_rows():
    before = item_vectors(things(range(20)), Counting())
    encoder = Counting()
    after = item_vectors(things([500, *range(20)]), encoder)
    assert encoder.rows == 1
    np.testing.assert_array_equal(after[1:], before)


def test_an_interrupted_build_resumes_and_reports_on_stderr(capsys, monkeypatch):
    monkeypatch.setattr("shelftalk.progress.monotonic", count(step=60).__next__)
    catalog, first, second = things(range(600)), Counting(patience=1), Counting()
    with pytest.raises(KeyboardInterrupt):
        item_vectors(catalog, first)
    item_vectors(catalog, second)
    assert first.rows > 0
    assert first.rows + second.rows == 600
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.endswith("344 of 344\n")


def test_a_warm_start_encodes_nothing():
    item_vectors(things(range(5)), Counting())
    assert item_vectors(things(range(5)), Counting(patience=0)).shape == (5, 2)


def test_a_large_catalogue_waits_only_for_a_few_rows(monkeypatch):
    monkeypatch.setattr("shelftalk.retrieval.vectors.SMALL_CATALOG", 100)
    monkeypatch.setattr("shelftalk.retrieval.vectors.FEW_ROWS", 10)
    with pytest.warns(ShelftalkWarning, match="0 of 600 .*shelftalk index"):
        assert item_vectors(things(range(600)), Counting(patience=0)) is None
    with pytest.raises(KeyboardInterrupt):
        build_vectors(things(range(600)), Counting(patience=1))
    with pytest.warns(ShelftalkWarning, match=r"256 of 600 items \(42%"):
        assert item_vectors(things(range(600)), Counting(patience=0)) is None
    assert build_vectors(things(range(600)), Counting()) == 344
    assert len(item_vectors(things(range(600)), Counting(patience=0))) == 600
    assert len(item_vectors(things(range(5, 605)), Counting())) == 600
    with pytest.warns(ShelftalkWarning, match="555 of 600"):
        assert item_vectors(things(range(50, 650)), Counting(patience=0)) is None


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(0, 10**9), min_size=1, max_size=400))
def test_reused_vectors_equal_fresh_ones(numbers):
    expected = Counting().encode([f"Thing {number}" for number in numbers])
    np.testing.assert_array_equal(item_vectors(things(numbers), Counting()), expected)
