from itertools import count

import numpy as np
import pytest

from shelftalk.catalog import read_catalog
from shelftalk.errors import ShelftalkWarning
from shelftalk.retrieval.vectors import item_vectors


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
    assert printed.err.endswith("600 of 600\n")


def test_a_warm_start_encodes_nothing():
    item_vectors(things(range(5)), Counting())
    assert item_vectors(things(range(5)), Counting(patience=0)).shape == (5, 2)


def test_damaged_embeddings_are_reported_and_done_without(cache):
    item_vectors(things(range(5)), Counting())
    next(cache.rglob("*.sqlite")).write_bytes(b"not a database" * 100)
    with pytest.warns(ShelftalkWarning, match="saved embeddings"):
        assert len(item_vectors(things(range(6)), Counting())) == 6
