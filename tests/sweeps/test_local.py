import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scripted_server import completion

FIGURES = ("n", "metrics", "intervals", "spread", "tests")
RATED = "users = 4\nsplits = 1\nmin_ratings = 20\nmin_dislikes = 3\njudge = 'nmf'"


def figures(rows):
    timeless = (
        {name: value for name, value in row["metrics"].items() if "second" not in name}
        for row in rows.values()
    )
    return list(zip(timeless, (row["n"] for row in rows.values()), strict=True))


def test_a_sweep_scores_as_eval_does_and_can_be_reported(plan, scores, run):
    grid = plan('method = ["popularity", "random"]', settings='dataset = "shop"\nseed = [0, 1]')
    swept = scores("sweep", grid, "--out", "out")
    methods = ("--method", "popularity", "--method", "random", "--seed", 0, "--seed", 1)
    direct = scores("eval", "shop", *methods, "--encoder", "none")

    assert list(swept) == ["popularity", "random"]
    assert swept["random"]["spread"]["R@10"] > 0
    for name, row in swept.items():
        assert [row[key] for key in FIGURES] == [direct[name][key] for key in FIGURES]
    assert run("report", "out", "--out", "tables.md")[0] == 0
    assert f"{swept['random']['metrics']['R@10']:.3f}"[1:] in Path("tables.md").read_text()


@pytest.mark.parametrize(
    ("protocol", "settings", "method", "command"),
    [
        ("simulation", "users = 4", "greedy", "simulate shop/catalog.csv --users 4"),
        (
            "reprompting",
            f"ratings = 'shop/ratings.csv'\n{RATED}",
            "ease",
            "reprompt shop/catalog.csv --ratings shop/ratings.csv --users 4 --splits 1 "
            "--min-ratings 20 --min-dislikes 3 --judge nmf",
        ),
    ],
)
def test_the_other_protocols_score_as_their_commands_do(
    plan, scores, protocol, settings, method, command
):
    grid = plan(f'method = "{method}"', protocol, f'dataset = "shop/catalog.csv"\n{settings}')
    direct = scores(*command.split(), "--method", method, "--encoder", "none")
    assert figures(scores("sweep", grid, "--out", "out")) == figures(direct)


def test_a_grown_plan_runs_only_its_new_trials(plan, diarist, starts, scores):
    first = scores("sweep", plan(f"{diarist}salt = [1]"), "--out", "out")
    second = scores("sweep", plan(f"{diarist}salt = [1, 2]"), "--out", "out")

    assert starts() == {"1-0": 1, "2-0": 1}
    assert figures(second)[0] == figures(first)[0] != figures(second)[1]
    assert scores("sweep", "plan.toml", "--out", "out") == second
    assert starts() == {"1-0": 1, "2-0": 1}


def test_results_of_other_data_are_neither_reused_nor_lost(plan, scores, run):
    grid = plan('method = "popularity"')
    before = scores("sweep", grid, "--out", "out")
    log = Path("shop/dialogues.jsonl")
    whole = log.read_text()
    log.write_text(whole.split("\n", 1)[1])

    status, _, err = run("sweep", grid, "--out", "out")

    assert status == 2 and "already holds" in err
    log.write_text(whole)
    assert scores("sweep", grid, "--out", "out") == before


def test_a_change_to_a_published_data_set_is_noticed(plan, run, data_dir, monkeypatch):
    shutil.copytree(data_dir / "opendialkg", "data/opendialkg", copy_function=shutil.copyfile)
    monkeypatch.setenv("SHELFTALK_DATA", str(Path("data").resolve()))
    grid = plan('method = "naive"', settings='dataset = "opendialkg"\nlimit = 5')
    assert run("sweep", grid, "--out", "out")[0] == 0
    with Path("data/opendialkg/test_data_processed.jsonl").open("a") as file:
        file.write("\n")
    status, _, err = run("sweep", grid, "--out", "out")
    assert status == 2 and "published.test_data_processed.jsonl" in err


def test_a_killed_trial_is_retried_and_a_failing_one_stops_no_other(plan, diarist, starts, run):
    grids = ("salt = 1\ndeaths = 1", "salt = 2\nfault = 'raises'", "salt = 3\ndeaths = 9")
    grid = plan("\n[[grid]]\n".join(diarist + one for one in grids))

    status, out, err = run("sweep", grid, "--out", "out", "--json")

    assert status == 1
    assert starts() == {"1-0": 2, "2-0": 1, "3-0": 3}
    assert ["salt=1" in row["method"] for row in json.loads(out)] == [True]
    assert "unwell" in err and "It was tried 3 times" in err


def test_after_ctrl_c_the_finished_trials_stand_and_no_worker_is_left(plan, diarist, starts, run):
    grid = plan(f"{diarist}salt = 1\n[[grid]]\n{diarist}salt = 2\nwaits_for = 3")
    command = [sys.executable, "-m", "shelftalk", "sweep", grid, "--out", "out", "--workers", "1"]
    # A test runner in the background hands down an ignored SIGINT.
    heed = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as sweep:
        assert any(line.startswith("Finished") for line in sweep.stderr)
        while not starts().get("2-0"):
            assert sweep.poll() is None
            time.sleep(0.05)
        sweep.send_signal(signal.SIGINT)
        assert sweep.wait(60) == 130

    (worker,) = Path("diary/2-0").iterdir()
    assert subprocess.run(["kill", "-0", worker.name], capture_output=True).returncode != 0
    assert run("report", "out", "--out", "tables.md")[0] == 0
    assert "Trials to run: 1 of 2" in run("sweep", grid, "--out", "out", "--dry-run")[1]


def test_a_dry_run_counts_the_calls_that_are_then_made(plan, run, scores, scripted_llm):
    scripted_llm.reply_with(completion("1. Nothing"))
    grid = plan('method = ["zero-shot", "popularity"]', settings='dataset = "shop"\nlimit = 5')
    model = ("--llm", "any", "--base-url", scripted_llm.url)

    status, out, _ = run("sweep", grid, *model, "--out", "out", "--dry-run", "--json")

    estimate = json.loads(out)
    assert (status, estimate["trials"], estimate["to_run"]) == (0, 2, 2)
    assert not scripted_llm.requests and not Path("out").exists()
    rows = scores("sweep", grid, *model, "--out", "out")
    assert any(note.endswith("5 matched no item.") for note in rows["zero-shot"]["notes"])
    assert sum(one["calls"] for one in estimate["calls"]) == len(scripted_llm.requests) > 0
    stored = (one.read_text() for one in Path("out").rglob("*.json"))
    assert not any(scripted_llm.url in text for text in stored)


def test_a_trial_that_needs_a_missing_gpu_says_so(plan, run, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    status, _, err = run("sweep", plan('method = "random"\ngpus = 1'), "--out", "out")
    assert status == 1 and "this machine has 0" in err


def test_a_folder_of_other_files_is_left_alone(plan, run):
    status, _, err = run("sweep", plan('method = "random"'), "--out", "shop")
    assert status == 2 and "is not a sweep" in err
    assert len(list(Path("shop").iterdir())) == 3
