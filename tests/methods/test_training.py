"""Model folders, and the cache of models that were trained on demand."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import shelftalk
from shelftalk.app import open_catalog, prepare, train
from shelftalk.app.models.saved_catalog import open_saved_catalog, save_catalog
from shelftalk.catalog import Settings
from shelftalk.cli import main
from shelftalk.errors import ShelftalkError, ShelftalkWarning, needs_extra
from shelftalk.methods.baselines.ease import Ease

TESTS = Path(__file__).parents[1]
COUNTING = """
import os, time
from pydantic import BaseModel

class Counting:
    class Config(BaseModel):
        size: int = 1

    def __init__(self, index, config, seed): pass
    def rank(self, dialogues, k, allowed=None): return [[] for _ in dialogues]
    def save(self, folder): pass
    def load(self, folder): pass

    def fit(self, training):
        self.notes = ("Counted.",)
        with open(os.environ["FITS"], "a") as file:
            file.write("x")
        time.sleep(float(os.environ.get("PAUSE", 0)))
"""


class Constant:
    def __init__(self, name, vector):
        self.name, self.vector = name, vector

    def encode(self, texts):
        return np.array([self.vector] * len(texts), np.float32)


@pytest.fixture
def model(planted, tmp_path):
    train("ease", planted, tmp_path / "model", config={"penalty": 5}, seed=3)
    return tmp_path / "model"


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """Makes counting:Counting a method, and gives a function that says how often it was fitted."""
    (tmp_path / "counting.py").write_text(COUNTING)
    (log := tmp_path / "fits").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("FITS", str(log))
    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path / "cache"))
    yield lambda: len(log.read_text())
    sys.modules.pop("counting", None)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rewrite(model, **changes):
    path = model / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_command_writes_a_folder_that_says_how_it_was_made(planted, tmp_path, capsys):
    out = tmp_path / "new" / "mine"
    arguments = ["ease", str(planted.folder), "--out", str(out), "--set", "penalty=5", "--seed=3"]
    assert main(["train", *arguments]) == 0
    assert str(out) in capsys.readouterr().out
    manifest = json.loads((out / "model.json").read_text())
    assert (manifest["format"], manifest["method"], manifest["seed"]) == (1, "ease", 3)
    assert manifest["fingerprints"] == planted.fingerprints
    prepared = prepare(str(out), planted)
    assert (prepared.name, prepared.config["penalty"]) == ("mine", 5)


@pytest.mark.parametrize(
    "source",
    [
        None,
        "conversations/shop.csv",
        *(f"catalog/exports/{name}.csv" for name in ("shopify", "woocommerce", "goodreads")),
    ],
)
@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_a_saved_catalogue_opens_as_it_was(source, tmp_path):
    before = open_catalog(source and TESTS / source)
    save_catalog(before, tmp_path / "saved")
    after = open_saved_catalog(tmp_path / "saved", before.fingerprint)
    assert [*map(after.item, range(len(after)))] == [*map(before.item, range(len(before)))]
    assert (after.noun, after.works.tolist()) == (before.noun, before.works.tolist())
    assert after.popularity.tolist() == before.popularity.tolist()
    for row in range(len(before)):
        for variant in before.variants.of(row) if before.variants else ():
            assert after.offer(row, [variant]) == before.offer(row, [variant])


def test_ignored_columns_are_not_saved(tmp_path):
    rows = [{"title": f"Mug {n}", "supplier": f"Secret {n}"} for n in range(5)]
    save_catalog(open_catalog(rows, Settings(roles={"supplier": "ignored"})), tmp_path / "saved")
    saved = b"".join(contents(tmp_path).values())
    assert b"Mug 4" in saved
    assert b"Secret" not in saved
    assert b"supplier" not in saved


def test_a_model_is_replaced_whole_or_not_at_all(model, planted, monkeypatch):
    train("ease", planted, model)
    before = contents(model.parent)
    assert prepare(model, planted).config == Ease.Config().model_dump()

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Ease, "save", full)
    with pytest.raises(ShelftalkError, match="No space"):
        train("ease", planted, model, config={"penalty": 1})
    assert contents(model.parent) == before


@pytest.mark.parametrize("out", ["work", "work/model.json", "work/model.json/below", "model"])
def test_nothing_but_a_model_is_ever_replaced(model, planted, tmp_path, out):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "model.json").write_text('{"format": 1}')
    (model / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ShelftalkError, match=r"[Cc]hoose"):
        train("ease", planted, tmp_path / out)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("harm", "advice"),
    [
        (lambda m: (m / "learnt" / "weights.npy").write_bytes(b"x"), "damaged.*weights.npy"),
        (lambda m: (m / "catalog" / "items.jsonl").unlink(), "damaged.*items.jsonl is missing"),
        (lambda m: (m / "model.json").write_text("{"), "damaged"),
        (lambda m: (m / "model.json").unlink(), "not a model"),
        (lambda m: rewrite(m, seed="x"), "damaged.*seed"),
        (lambda m: rewrite(m, format=2), "Upgrade"),
    ],
)
def test_an_unusable_folder_gets_one_clear_error(model, harm, advice):
    harm(model)
    with pytest.raises(ShelftalkError, match=advice):
        shelftalk.load(method=model, encoder=None)


def test_a_model_refuses_another_catalogue_and_new_options(model, small_shop):
    with pytest.raises(ShelftalkError, match="other items"):
        shelftalk.load(small_shop, method=model, encoder=None)
    with pytest.raises(ShelftalkError, match="fixed when it was trained"):
        shelftalk.load(method=model, encoder=None, config={"penalty": 6})


def test_a_model_that_chats_only_ranks_once_its_items_have_changed(fits, planted, tmp_path):
    chatting = "    def reply(self, dialogue): raise AssertionError('its rows are outdated')\n"
    (tmp_path / "chatting.py").write_text(COUNTING + chatting)
    train("chatting:Counting", planted, model := tmp_path / "m", encoder=None)
    titles = [*planted.catalog.titles][1:]
    with pytest.warns(ShelftalkWarning, match="only ranks"):
        loaded = shelftalk.load([{"title": title} for title in titles], method=model, encoder=None)
    items = shelftalk.Conversation(loaded).say("surprise me").items
    assert items and all(item.title in titles for item in items)


def test_a_model_knows_its_encoder_by_its_vectors(fits, planted, tmp_path):
    train("counting:Counting", planted, out := tmp_path / "m", encoder=Constant("a", [1, 0]))
    assert prepare(out, planted, encoder=Constant("moved", [1, 0])).notes == ("Counted.",)
    for other in (None, Constant("b", [0, 1])):
        with pytest.raises(ShelftalkError, match="trained with the encoder a"):
            prepare(out, planted, encoder=other)


def test_a_learner_needs_dialogues(small_shop):
    for catalog in (None, small_shop, [{"title": "Mug"}]):
        with pytest.raises(ShelftalkError, match="learns from dialogues"):
            shelftalk.load(catalog, method="ease")


def test_training_is_repeated_only_when_something_changed(fits, planted, tmp_path):
    def ready(**options):
        prepared = prepare("counting:Counting", planted, **{"encoder": None} | options)
        assert prepared.notes == ("Counted.",)
        return fits()

    assert [ready(), ready(), ready(config={"size": 1})] == [1, 1, 1]
    assert [ready(seed=1), ready(config={"size": 2}), ready()] == [2, 3, 3]
    assert ready(encoder=Constant("a", [1, 0])) == 4
    (tmp_path / "counting.py").write_text(COUNTING + "# edited")
    assert ready() == 5
    for manifest in (tmp_path / "cache" / "models").glob("*/model.json"):
        manifest.write_text("")
    with pytest.warns(ShelftalkWarning, match="damaged"):
        assert [ready(), ready()] == [6, 6]


def test_two_processes_train_once(fits, planted, monkeypatch):
    monkeypatch.setenv("PAUSE", "1")
    command = [sys.executable, "-m", "shelftalk", "chat", planted.folder, "--json"]
    command += ["--method", "counting:Counting", "--encoder", "none"]
    chats = [subprocess.Popen(command, stdin=subprocess.DEVNULL) for _ in range(2)]
    assert [chat.wait() for chat in chats] == [0, 0]
    assert fits() == 1


def test_a_cache_that_cannot_be_written_is_done_without(fits, planted, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.warns(ShelftalkWarning) as caught:
        prepare("counting:Counting", planted, encoder=None)
    assert any("trains counting:Counting again" in str(warning.message) for warning in caught)


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(ShelftalkError, match=r'pip install "\.\[eval\]"'), needs_extra("eval"):
        import no_such_library  # noqa: F401
