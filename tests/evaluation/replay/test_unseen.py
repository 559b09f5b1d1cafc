"""No method is fitted on the split that scores it."""

import json
import shutil
from pathlib import Path

import pytest

from shelftalk.app import train
from shelftalk.cli import main

MEMORISER = "rankers:Memoriser"
SHOP = Path(__file__).parents[3] / "examples" / "shop"


@pytest.fixture
def model(logs, outside_method, tmp_path):
    train(MEMORISER, str(logs), tmp_path / "model", encoder=None)
    return tmp_path / "model"


def test_memorising_gains_nothing_on_either_split(scores):
    # Test goes first, so that the cache holds a model that has met validation.
    for split in ("test", "validation"):
        (row,) = scores("--method", MEMORISER, "--split", split)
        assert row["metrics"]["R@50"] == 0
        assert int(row["notes"][0].split()[0]) > 0, "it still has dialogues to validate on"


def test_hybrid_scores_no_better_than_it_can_on_validation(capsys):
    options = ("--split", "validation", "--encoder", "none", "--set", "members=1", "--json")
    assert main(["eval", str(SHOP), "--method", "hybrid", *options]) == 0
    assert json.loads(capsys.readouterr().out)[0]["metrics"]["R@1"] < 0.5


def test_a_folder_is_scored_only_on_dialogues_that_it_never_met(model, scores, refusal, logs):
    assert scores("--method", model)[0]["metrics"]["R@50"] == 0
    assert f"Give --method {MEMORISER}" in refusal("--method", model, "--split", "validation")
    (logs / "train.jsonl").rename(logs / "former")
    shutil.move(logs / "test.jsonl", logs / "train.jsonl")
    (logs / "former").rename(logs / "test.jsonl")
    assert "dialogues of the test split" in refusal("--method", model)


def test_a_folder_that_lists_no_dialogues_is_taken_to_know_validation(model, scores, refusal):
    manifest = json.loads((model / "model.json").read_text())
    del manifest["dialogues"]
    (model / "model.json").write_text(json.dumps(manifest))
    assert scores("--method", model)
    assert "validation split" in refusal("--method", model, "--split", "validation")


def test_a_folder_that_needed_no_validation_can_be_scored_on_it(scores, logs, tmp_path):
    train("ease", str(logs), tmp_path / "mine")
    named, saved = scores("--method", "ease", "--method", tmp_path / "mine", "--split=validation")
    assert named["metrics"] == saved["metrics"]
