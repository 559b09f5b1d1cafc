"""What earlier releases stored opens whole. `stored_samples.py` wrote the archives."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from stored_samples import PLAIN, RUNS, STUDY, model_scores, printed, reported_values, serve

import shelftalk

ARCHIVES = sorted((Path(__file__).parent / "stored").glob("*.zip"))


def expected_in(archive):
    return json.loads(zipfile.Path(archive, "expected.json").read_bytes())


def each(kind):
    cases = [(archive, name) for archive in ARCHIVES for name in expected_in(archive)[kind]]
    ids = [f"{archive.stem}/{name}" for archive, name in cases]
    return pytest.mark.parametrize(("expected", "name"), cases, indirect=["expected"], ids=ids)


@pytest.fixture
def expected(request, tmp_path, monkeypatch):
    """What the release read from its archive, which is unpacked in the current folder."""
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)
    return expected_in(request.param)


each_archive = pytest.mark.parametrize(
    "expected", ARCHIVES, indirect=True, ids=lambda one: one.stem
)


@each("models")
def test_a_model_ranks_as_it_did_and_chats(expected, name):
    assert model_scores(name) == pytest.approx(expected["models"][name], abs=1e-3)
    chat = shelftalk.Conversation(shelftalk.load(method=name, encoder=None))
    items = chat.say("show me something under $100").items
    assert items and all(item.fields["price"] < 100 for item in items)


@each("runs")
def test_a_run_reports_every_figure_that_it_did(expected, name):
    assert set(reported_values(name)) >= set(expected["runs"][name]) != set()


@each_archive
def test_a_run_and_a_sweep_can_be_gone_on_with(expected):
    grown = printed(*RUNS["replay"], "--method", "naive", *PLAIN, "--out", "runs/replay", "--json")
    assert [row["method"] for row in json.loads(grown)] == ["ease", "popularity", "naive"]
    left = json.loads(printed("sweep", "plan.toml", "--out", "runs/sweep", "--dry-run", "--json"))
    assert (left["trials"], left["to_run"]) == (4, 0)


@each_archive
def test_a_database_gives_its_conversations_and_its_study(expected):
    stored, database = expected["conversation"], ("shop/catalog.csv", "--db", "conversations.db")
    assert printed("conversations", "export", *database) == stored["export"]
    printed("conversations", "study", *database, "--out", "again")
    assert set(reported_values("again")) >= set(expected["runs"]["runs/study"])
    with serve(*STUDY) as server:
        turns = server.turns(stored["id"])
        for now, then in zip(turns, stored["turns"], strict=True):
            assert {key: now[key] for key in then} == then
        items = server.reply(stored["id"], "tell me about the first one")["items"]
    assert [item["id"] for item in items] == [stored["turns"][-1]["items"][0]["id"]]
