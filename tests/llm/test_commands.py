"""Language models and remote encoders, from the commands and from Python."""

import json

import numpy as np
import pytest
from scripted_server import Raw, error, prompt_of

import shelftalk
from shelftalk.evaluation.runs import open_run
from shelftalk.retrieval import load_encoder

KEY = "sk-made-up-0123456789"


@pytest.fixture
def logs(tmp_path):
    """A data set with 40 instances to score."""
    folder = tmp_path / "logs"
    folder.mkdir()
    rows = "".join(f"{number},Thing {number}\n" for number in range(60))
    (folder / "catalog.csv").write_text(f"id,title\n{rows}")
    for split in ("train", "test"):
        lines = [
            {
                "id": f"{split}{number}",
                "turns": [
                    {"speaker": "user", "text": str(number)},
                    {"speaker": "system", "text": "This one.", "items": [str(number)]},
                ],
            }
            for number in range(40)
        ]
        (folder / f"{split}.jsonl").write_text("".join(json.dumps(one) + "\n" for one in lines))
    return folder


@pytest.fixture
def llm(scripted_llm):
    """The options that choose a model which repeats what it is told."""
    scripted_llm.reply_with(prompt_of)
    return ["--llm", "tiny", "--base-url", scripted_llm.url]


def test_a_chat_keeps_what_is_said_off_the_disk(run, llm, scripted_llm, small_shop, cache):
    chat = ["chat", small_shop, "--method", "asking:Asker", "--encoder", "none", "--json"]
    status, out, _ = run(*chat, *llm, "--llm-set", "extra.seed=3", typed=b"private\n")
    assert (status, json.loads(out)["text"]) == (0, "private")
    assert scripted_llm.requests[0]["seed"] == 3
    recommender = shelftalk.load(
        small_shop, method="asking:Asker", encoder=None, llm="tiny", base_url=scripted_llm.url
    )
    assert shelftalk.Conversation(recommender).say("private").text == "private"
    assert not (cache / "llm").exists()


def test_mistakes_are_one_clear_error(run, llm, scripted_llm, logs, small_shop):
    mistakes = {
        "uses no language model": ["chat", small_shop, "--method", "bm25", *llm],
        "needs a language model": ["chat", small_shop, "--method", "asking:Asker"],
        "No language model is used by naive": ["eval", logs, "--method", "naive", *llm],
        "Name one with --llm": ["eval", logs, "--method", "naive", "--dry-run"],
        "need a model": ["chat", small_shop, *llm[2:]],
        "Did you mean 'timeout'": ["doctor", *llm, "--llm-set", "timout=3"],
        "stream cannot be changed": ["doctor", *llm, "--llm-set", "extra.stream=true"],
    }
    for words, arguments in mistakes.items():
        status, out, err = run(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert words in err
    assert not scripted_llm.requests


def test_a_run_stops_at_its_budget_and_resumes(run, llm, scripted_llm, logs, tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFTALK_API_KEY", KEY)
    out = tmp_path / "run"
    command = ["eval", logs, "--method", "asking:Asker", "--method", "naive", "--out", out, *llm]
    for _ in range(3):
        status, _, err = run(*command, "--max-calls", 12)
        assert status == 2
        assert "repeat the command" in err
    status, printed, _ = run(*command, "--max-calls", 12, "--json")
    asker, naive = json.loads(printed)
    assert (status, asker["n"], asker["metrics"]["R@1"]) == (0, 40, 1)
    assert asker["usage"]["calls"] == len(scripted_llm.requests) == 40
    assert "usage" not in naive
    assert "40 calls" in run(*command)[1]
    assert run("report", out, "--out", out / "report.md")[0] == 0
    assert "40 calls" in (out / "report.md").read_text()
    assert not any(KEY in path.read_text() for path in out.rglob("*") if path.is_file())
    assert 'llm was "tiny"' in run(*command, "--llm", "other")[2]


def failing(count):
    """A script that gives an empty reply to so many of the 40 instances."""
    return lambda request: None if int(prompt_of(request)) < count else prompt_of(request)


def test_some_failed_calls_are_reported_with_the_scores(run, llm, scripted_llm, logs):
    scripted_llm.reply_with(failing(20))
    status, _, err = run("eval", logs, "--method", "asking:Asker", *llm)
    assert (status, "failures: 20 empty" in err) == (0, True)


def test_a_run_of_mostly_failed_calls_fails_until_the_server_is_mended(
    run, llm, scripted_llm, logs, tmp_path
):
    out = tmp_path / "run"
    command = ["eval", logs, "--method", "naive", "--method", "asking:Asker", "--out", out, *llm]
    scripted_llm.reply_with(failing(21))
    for _ in range(2):
        status, printed, err = run(*command, "--json")
        assert (status, printed) == (2, "")
        assert "21 of 40 calls to the method's model failed (21 empty)" in err
    with pytest.warns(shelftalk.ShelftalkWarning, match="unfinished"):
        assert [method.name for method in open_run(out).methods] == ["naive"]
    scripted_llm.reply_with(failing(0))
    scripted_llm.requests.clear()
    _, asker = json.loads(run(*command, "--json")[1])
    assert (asker["n"], asker["metrics"]["R@1"], asker["usage"]["failures"]) == (40, 1, {})
    assert len(scripted_llm.requests) == 21, "the usable replies were kept"


def test_nothing_is_learnt_from_mostly_failed_calls(run, llm, scripted_llm, logs, tmp_path):
    scripted_llm.reply_with(lambda request: None if "lesson" in prompt_of(request) else "1")
    model = tmp_path / "model"
    scoring = ["eval", logs, "--method", "asking:Student", *llm]
    for command in (["train", "asking:Student", logs, "--out", model, *llm], scoring, scoring):
        status, _, err = run(*command)
        assert (status, "was not trained: 5 of 5 calls" in err) == (2, True)
    assert not model.exists()


def test_a_dry_run_estimates_and_leaves_no_trace(run, llm, scripted_llm, logs, tmp_path, cache):
    dry = [*llm, "--dry-run", "--out", tmp_path / "out"]
    _, out, _ = run("eval", logs, "--method", "asking:Student", *dry, "--json")
    (estimate,) = json.loads(out)
    assert (estimate["calls"], estimate["most_tokens_out"]) == (45, 450)
    assert "about 5 calls" in run("train", "asking:Student", logs, *dry)[1]
    assert not scripted_llm.requests
    assert not any(path.exists() for path in (tmp_path / "out", cache / "models", cache / "llm"))
    run("eval", logs, "--method", "asking:Student", *llm)
    assert len(scripted_llm.requests) == 45


def test_training_resumes_and_records_its_model(run, llm, scripted_llm, logs, tmp_path):
    command = ["train", "asking:Student", logs, "--out", tmp_path / "model", "--max-calls", 3, *llm]
    assert run(*command)[0] == 2
    assert "Trained with tiny: 2 calls, 3 from the cache" in run(*command)[1]


def test_doctor_says_what_a_server_supports(run, llm, scripted_llm):
    def without_schemas(request):
        if "json_schema" in request.get("response_format", {}):
            return error(400, "response_format is not supported")
        return error(400, param="temperature") if "temperature" in request else {"colour": "green"}

    scripted_llm.reply_with(without_schemas)
    status, out, err = run("doctor", "--encoder", "none", *llm)
    assert (status, err) == (0, "")
    assert "JSON mode is used; the test reply was valid" in out
    assert "refused fields  temperature" in out


def test_doctor_reports_every_problem(run, llm, scripted_llm, cache):
    cache.touch()
    scripted_llm.reply_with(error(401, "Who are you?"))
    status, out, err = run("doctor", "--encoder", "none", *llm)
    assert (status, out.count("failed")) == (2, 2)
    assert "SHELFTALK_CACHE" in err
    assert "Who are you?" in err


def lengths(request):
    data = [{"index": at, "embedding": [len(text), 1]} for at, text in enumerate(request["input"])]
    return Raw(200, {"data": data[::-1]})


def test_a_remote_encoder_gives_unit_vectors_in_order(scripted_llm):
    scripted_llm.reply_with(lengths)
    encoder = load_encoder(f"api:tiny:latest@{scripted_llm.url}?key={KEY}")
    vectors = encoder.encode(["a" * size for size in range(1, 251)])
    assert np.allclose(vectors[:, 0] / vectors[:, 1], range(1, 251))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert max(len(request["input"]) for request in scripted_llm.requests) <= 100
    assert encoder.encode([]).shape == (0, 2)
    assert encoder.name == f"api:tiny:latest@{scripted_llm.url}"


@pytest.mark.parametrize("data", [None, [], [{"embedding": "AAAA"}], [{"embedding": [None]}]])
def test_bad_vectors_are_refused(scripted_llm, data):
    scripted_llm.reply_with(Raw(200, {"data": data}))
    with pytest.raises(shelftalk.ShelftalkError, match="embedding model"):
        load_encoder(f"api:tiny@{scripted_llm.url}").encode(["text"])


def test_a_catalogue_is_embedded_remotely_once(run, scripted_llm, small_shop):
    scripted_llm.reply_with(lengths)
    encoder = ["--encoder", f"api:tiny@{scripted_llm.url}"]
    assert "Newly embedded: 6" in run("index", small_shop, *encoder)[1]
    scripted_llm.requests.clear()
    assert run("chat", small_shop, *encoder, "--json", typed=b"something warm\n")[0] == 0
    assert 0 < sum(len(request["input"]) for request in scripted_llm.requests) < 6
