"""`shelftalk simulate`, and training on simulated users."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from scripted_dreams import ScriptedMind
from scripted_server import ScriptedServer, error

from shelftalk.evaluation.runs import open_run
from shelftalk.evaluation.simulation.transcripts import read_episodes

SHOP = str(Path(__file__).parents[1] / "conversations" / "shop.csv")
SIMULATE = ("simulate", SHOP, "--encoder", "none")
VERDICT = {"evidence": "", "ignored_feedback": True, "missed_despite_knowing": False, "found": True}


@pytest.fixture
def simulate(run, outside_method):
    return lambda *arguments: run(*SIMULATE, *map(str, arguments))


def untimed(folder):
    """All that a run holds of its one method, but for the seconds."""
    (method,) = open_run(folder).methods
    (transcripts,) = folder.glob("*/conversations.jsonl")
    results = [replace(one, values={**one.values, "seconds": 0}) for one in method.results]
    return results, [
        replace(episode, steps=[replace(step, seconds=0) for step in episode.steps])
        for episode in read_episodes(transcripts.parent)
    ]


def test_methods_meet_the_same_users_and_are_compared(simulate, tmp_path):
    methods = ("--method", "in_order:InOrder", "--method", "bm25", "--method", "dreams")
    options = (*methods, "--users", 6, "--list-size", 1, "--turns", 4, "--out", tmp_path)
    status, out, _ = simulate(*options, "--json")
    rows = json.loads(out)
    assert (status, [(row["method"], row["n"]) for row in rows]) == (
        0,
        [("in_order:InOrder", 6), ("bm25", 6), ("dreams", 6)],
    )
    assert {"SR", "R@1", "R@5", "R@10", "CGE2", "FGE2", "PE2"} <= rows[2]["metrics"].keys()
    assert rows[2]["tests"]["cost"]["against"] == "in_order:InOrder"
    assert [row["metrics"]["errors"] for row in rows] == [0, 0, 0]
    assert rows[0]["metrics"]["broken"] > rows[2]["metrics"]["broken"]
    folders = [path.parent for path in tmp_path.glob("*/conversations.jsonl")]
    episodes = [list(read_episodes(folder)) for folder in folders]
    assert len({tuple((one.task, one.steps[0].said) for one in each) for each in episodes}) == 1
    steps = [step for each in episodes for one in each for step in one.steps]
    assert max(len(step.items) for step in steps) == 1
    assert [one.config["list_size"] for one in open_run(tmp_path).methods[1:]] == [1, 1]
    assert "p (Holm)" in simulate(*options)[1]


def test_each_seed_meets_the_users_of_the_first(simulate):
    _, out, _ = simulate("--method", "random", "--users", 3, "--seed", 4, "--seed", 5, "--json")
    (row,) = json.loads(out)
    assert (row["n"], row["seeds"], row["settings"]["user_seed"]) == (3, [4, 5], 4)


def test_processes_give_what_a_serial_run_gives(simulate, tmp_path):
    for workers in (1, 2):
        out = tmp_path / str(workers)
        assert (
            simulate("--method", "dreams", "--users", 12, "--workers", workers, "--out", out)[0]
            == 0
        )
    assert untimed(tmp_path / "1") == untimed(tmp_path / "2")


@pytest.mark.parametrize("workers", [1, 2])
def test_failing_conversations_are_counted_and_the_run_goes_on(simulate, workers):
    status, out, err = simulate(
        "--method", "troubled:Flaky", "--users", 16, "--workers", workers, "--json"
    )
    (row,) = json.loads(out)
    failed = round(row["metrics"]["errors"] * row["n"])
    assert (status, row["n"], 0 < failed < 16) == (0, 16, True)
    assert f"{failed} of troubled:Flaky's 16 conversations broke off" in err
    assert "KeyError: 'odd'" in err
    assert err.count("Flaky is unwell.") == 1


def test_a_method_whose_conversations_mostly_break_off_gets_no_scores(simulate):
    status, out, err = simulate("--method", "troubled:Broken", "--users", 3)
    assert (status, out) == (2, "")
    assert "3 of 3 conversations broke off" in err and "unwell" in err


@pytest.mark.parametrize("role", ["method", "user", "judge"])
def test_a_run_fails_if_most_calls_of_any_role_do(simulate, scripted_llm, role):
    scripted_llm.reply_with(lambda request: None if request["model"] == role else VERDICT)
    models = ("--llm", "method", "--user-llm", "user", "--judge-llm", "judge")
    status, out, err = simulate(
        *("--method", "asking:Asker", "--users", 3, "--turns", 2, *models),
        *("--base-url", scripted_llm.url),
    )
    assert (status, out) == (2, "")
    assert f"calls to the {role}'s model failed" in err


def test_practice_users_never_score_a_method_that_learns_from_them(simulate, scripted_llm):
    model = ("--llm", "m", "--base-url", scripted_llm.url)
    status, _, err = simulate("--method", "t-epl", "--practice", *model)
    assert (status, scripted_llm.requests) == (2, [])
    assert "learns from the practice users" in err


def test_a_dead_worker_is_one_clear_error(simulate):
    status, _, err = simulate("--method", "troubled:Dying", "--users", 16, "--workers", 2)
    assert (status, "fewer --workers" in err) == (2, True)


def test_a_killed_run_resumes_and_leaves_no_worker_behind(simulate, tmp_path):
    options = ("--method", "troubled:Stalling", "--users", "32", "--out")
    stalled, killed = tmp_path / "stalled", tmp_path / "killed"
    stalled.mkdir()
    command = [sys.executable, "-m", "shelftalk", *SIMULATE, "--workers", "2", *options, killed]
    environment = {**os.environ, "STALL": str(stalled)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
        try:
            while process.poll() is None and not (
                any(stalled.iterdir()) and any(killed.glob("*/conversations.jsonl"))
            ):
                time.sleep(0.05)
        finally:
            process.kill()
        # The workers hold the pipe too, so it closes only when they have all gone.
        process.communicate(timeout=60)
    (results,) = killed.glob("*/results.jsonl")
    assert 0 < len(results.read_text().splitlines()) < 32
    assert simulate(*options, killed)[0] == simulate(*options, tmp_path / "whole")[0] == 0
    assert untimed(killed) == untimed(tmp_path / "whole")


def test_mistakes_are_one_clear_error(simulate, scripted_llm, tmp_path):
    plain, url = ("--method", "in_order:InOrder", "--users", 2), scripted_llm.url
    assert simulate(*plain, "--out", tmp_path)[0] == 0
    mistakes = {
        "turns was 10 and is now 5": [*plain, "--out", tmp_path, "--turns", 5],
        "one of paper, groups, vague": [*plain, "--tasks", "hard"],
        "Use 1 to 10": [*plain, "--list-size", 11],
        "Give --list-size": ["--method", "dreams", "--set", "list_size=5"],
        "has no option 'sise'": [*plain, "--set", "sise=5"],
        "cannot talk": ["--method", "mine.jsonl"],
        "learns from dialogues": [*plain, "--method", "ease"],
        "needs a language model": ["--method", "asking:Asker"],
        "No language model is used": [*plain, "--llm", "tiny", "--base-url", url],
        "Give --judge-llm": [*plain, "--judge-base-url", url],
        "need a model": [*plain, "--base-url", url],
        "Name one with --llm": [*plain, "--dry-run"],
    }
    for words, arguments in mistakes.items():
        status, out, err = simulate(*arguments)
        assert (status, out, err.count("\n")) == (2, "", 1), words
        assert words in err
    assert not scripted_llm.requests


def test_each_role_has_its_own_server_and_key(simulate, scripted_llm, monkeypatch):
    monkeypatch.setenv("SHELFTALK_API_KEY", "of-the-method")
    monkeypatch.setenv("SHELFTALK_USER_API_KEY", "of-the-user")
    with ScriptedServer() as user, ScriptedServer() as judge:
        judge.reply_with(VERDICT)
        status, out, err = simulate(
            *("--method", "asking:Asker", "--users", 4, "--turns", 2, "--json"),
            *("--llm", "m", "--base-url", scripted_llm.url, "--llm-set", "judge.extra.seed=7"),
            *("--user-llm", "u", "--user-base-url", user.url),
            *("--judge-llm", "j", "--judge-base-url", judge.url),
        )
    servers = (scripted_llm, user, judge)
    assert [{one.get("authorization") for one in server.headers} for server in servers] == [
        {"Bearer of-the-method"},
        {"Bearer of-the-user"},
        {None},
    ]
    assert [server.requests[0].get("seed") for server in servers] == [None, None, 7]
    metrics = json.loads(out)[0]["metrics"]
    assert (status, metrics["calls"], metrics["FGE2"], "broken" in metrics) == (0, 1, 1, False)
    assert "The user's model" in err


def test_a_role_without_a_server_shares_the_methods(simulate, scripted_llm, monkeypatch):
    monkeypatch.setenv("SHELFTALK_API_KEY", "of-the-method")
    monkeypatch.setenv("SHELFTALK_JUDGE_API_KEY", "of-another-server")
    judge = ("--judge-llm", "j", "--base-url", scripted_llm.url)
    scripted_llm.reply_in_turn("No verdict.", VERDICT)
    status, _, err = simulate("--method", "in_order:InOrder", "--users", 2, *judge)
    assert {one["authorization"] for one in scripted_llm.headers} == {"Bearer of-the-method"}
    assert (status, "no verdict on 1 of" in err) == (0, True)


def test_a_spent_budget_or_a_dead_server_stops_a_run_that_resumes(simulate, scripted_llm, tmp_path):
    options = ("--method", "asking:Asker", "--users", 12, "--turns", 2, "--workers", 2, "--json")
    llm = ("--llm", "m", "--base-url", scripted_llm.url, "--out", tmp_path)
    settings = ("--llm-set", "cache=false", "--llm-set", "retries=0")
    status, _, err = simulate(*options, *llm, *settings, "--max-calls", 10)
    assert (status, "repeat the command" in err) == (2, True)
    scripted_llm.reply_with(error(500))
    assert simulate(*options, *llm, *settings)[0] == 2
    scripted_llm.reply_with("OK")
    before = len(scripted_llm.requests)
    (row,) = json.loads(simulate(*options, *llm, *settings)[1])
    assert (row["n"], row["metrics"]["errors"], len(scripted_llm.requests) - before) == (12, 0, 16)


def test_a_dry_run_counts_each_role_and_calls_nothing(simulate, scripted_llm):
    models = ("--llm", "m", "--user-llm", "u", "--judge-llm", "j", "--base-url", scripted_llm.url)
    _, out, _ = simulate(
        "--method", "asking:Asker", "--users", 20, "--turns", 2, *models, "--dry-run", "--json"
    )
    calls = {row["method"]: row["calls"] for row in json.loads(out)}
    assert calls == {"asking:Asker": 40, "asking:Asker (user)": 140, "asking:Asker (judge)": 20}
    assert not scripted_llm.requests


def test_a_dry_run_does_not_train_a_method_that_calls_no_model(run, monkeypatch):
    monkeypatch.setattr("shelftalk.app.recipe.load_or_fit", lambda *_: pytest.fail("It trained."))
    options = ("--users", "4", "--user-llm", "u", "--encoder", "none", "--dry-run", "--json")
    with_dialogues = Path(__file__).parents[2] / "examples" / "shop"
    _, out, _ = run("simulate", str(with_dialogues), "--method", "ease", *options)
    calls = {row["method"]: row["calls"] for row in json.loads(out)}
    assert calls["ease"] == 0 < calls["ease (user)"]


def test_dreams_ea_practises_on_any_catalogue_and_then_takes_part(
    run, encoder, scripted_llm, tmp_path, monkeypatch
):
    monkeypatch.setattr("shelftalk.app.audience._PRACTICE_USERS", 1)
    monkeypatch.setattr("shelftalk.methods.dreams_ea.practice._MOST_TURNS", 3)
    scripted_llm.reply_with(ScriptedMind())
    model, llm = str(tmp_path / "ea"), ("--llm", "m", "--base-url", scripted_llm.url)
    training = ("train", "dreams-ea", SHOP, "--out", model, *llm)
    _, out, _ = run(*training, "--user-llm", "u", "--dry-run")
    assert ("dreams-ea (user): about" in out, scripted_llm.requests) == (True, [])
    assert run(*training)[0] == 0
    (experience,) = Path(model).rglob("experience.json")
    assert json.loads(experience.read_text())["cases"]
    _, out, _ = run("simulate", "--method", model, *llm, "--users", "2", "--turns", "2", "--json")
    metrics = json.loads(out)[0]["metrics"]
    assert (metrics["errors"], metrics["calls"] > 0) == (0, True)
