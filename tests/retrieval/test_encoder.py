import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest

import shelftalk
from shelftalk.cli import main
from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.retrieval import load_encoder
from shelftalk.retrieval.encoder import DEFAULT_SOURCE
from shelftalk.retrieval.hub import MODEL_FILE, TOKENIZER_FILE, HubModel, fetch

TEXTS = ["a dog", "a puppy that plays in the park all day", "tax law", "", "\ud800 🙂", "x " * 9999]


@pytest.fixture
def offline(tmp_path, monkeypatch):
    def refuse(*args, **kwargs):
        raise ConnectionError("no network")

    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *args, **kwargs: None)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", refuse)


def test_vectors_are_unit_length_and_follow_meaning(encoder):
    vectors = encoder.encode(TEXTS)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert encoder.encode([]).shape == (0, vectors.shape[1])


def test_a_batch_equals_single_texts_from_many_threads(encoder):
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda text: encoder.encode([text])[0], TEXTS))
    np.testing.assert_allclose(encoder.encode(TEXTS), singles, atol=1e-5)


def test_a_warm_start_does_not_import_the_hub_client(encoder):
    code = (
        "import sys; from shelftalk.retrieval import load_encoder\n"
        "assert load_encoder() and 'huggingface_hub' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_folder_can_be_named(encoder):
    local = load_encoder(str(fetch(DEFAULT_SOURCE)))
    np.testing.assert_allclose(local.encode(["a dog"]), encoder.encode(["a dog"]), atol=1e-6)


def test_none_means_no_encoder():
    assert load_encoder("none") is None


def test_ones_own_chat_does_without_the_default_when_offline(offline, small_shop):
    with pytest.warns(ShelftalkWarning, match="no network.*Going on with words and facets only"):
        assert shelftalk.load(small_shop)


@pytest.mark.parametrize(
    "command",
    [
        "serve SHOP/catalog.csv --port 0 --db a.db",
        "eval SHOP --method dreams",
        "simulate SHOP/catalog.csv --method dreams",
        "reprompt SHOP/catalog.csv --ratings SHOP/ratings.csv --method dreams"
        " --users 2 --min-ratings 10 --min-dislikes 1",
        "train hybrid SHOP --out model",
    ],
)
def test_nothing_is_served_or_scored_without_it(offline, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("shelftalk.server.workers.log_to_stderr", lambda: None)
    shop = str(Path(__file__).parents[2] / "examples" / "shop")
    assert main([word.replace("SHOP", shop) for word in command.split()]) == 2
    error = capsys.readouterr().err
    assert "no network" in error
    assert ("--judge nmf" if "judge" in error else "--encoder none") in error


def test_a_pinned_file_is_checked_again_when_it_changes(offline, tmp_path, monkeypatch):
    (tmp_path / "onnx").mkdir()
    for name in (MODEL_FILE, TOKENIZER_FILE):
        (tmp_path / name).write_bytes(b"sound")

    def cached(repository, name, revision):
        return str(tmp_path / name) if revision == "pinned" else None

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", cached)
    model = HubModel("someone/model", "pinned", {MODEL_FILE: sha256(b"sound").hexdigest()})
    assert fetch(model) == tmp_path
    (tmp_path / MODEL_FILE).write_bytes(b"swapped")
    with pytest.raises(ShelftalkError, match="wrong checksum"):
        fetch(model)


def test_a_named_encoder_must_be_there(offline):
    with pytest.raises(ShelftalkError, match="someone/model"):
        load_encoder("someone/model")


def test_a_folder_must_hold_a_readable_model(tmp_path):
    with pytest.raises(ShelftalkError, match="no ONNX model"):
        load_encoder(str(tmp_path))
    (tmp_path / "model.onnx").write_text("rubbish")
    with pytest.raises(ShelftalkError, match="unreadable"):
        load_encoder(str(tmp_path))


def test_an_interrupted_import_is_not_taken_for_a_broken_model(tmp_path, monkeypatch):
    def interrupted(path):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    (tmp_path / "model.onnx").touch()
    monkeypatch.setattr("shelftalk.retrieval.encoder._open_tokenizer", interrupted)
    with pytest.raises(KeyboardInterrupt):
        load_encoder(str(tmp_path))
