import json
import os
import signal
import subprocess
import sys

import pytest

from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.evaluation.runs import open_run

SHUFFLER = ("--method", "rankers:Shuffler")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def start(logs, out, outside_method):
    def start(*arguments, **environment):
        command = [sys.executable, "-m", "shelftalk", "eval", logs, *arguments, "--out", out]
        return subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)

    return start


def lines_of(run):
    return {path.relative_to(run): path.read_bytes() for path in run.glob("*/*.jsonl")}


def test_a_killed_run_resumes_to_the_same_bytes(scores, start, calls, out, tmp_path):
    options = (*SHUFFLER, "--seed", "0", "--seed", "1")
    whole = scores(*options, "--out", tmp_path / "whole")
    total = len(calls)
    assert start(*options, DIE_AT_CALL="6").wait() == -signal.SIGKILL
    for name in ("results.jsonl", "predictions.jsonl", "predictions.seed-1.jsonl"):
        with (out / "rankers_Shuffler" / name).open("a") as file:
            file.write('{"key": "torn')
    with pytest.warns(ShelftalkWarning, match="unfinished"):
        assert open_run(out).methods == ()
    calls.clear()
    assert scores(*options, "--out", out) == whole
    assert lines_of(out) == lines_of(tmp_path / "whole")
    assert len(calls) == total - 4, "the first batch, of four calls, was kept"


def test_two_processes_share_a_run(scores, start, out, tmp_path):
    naive = ("--method", "naive")
    processes = [start(*SHUFFLER, *naive), start(*naive, *SHUFFLER)]
    assert [process.wait() for process in processes] == [0, 0]
    scores(*SHUFFLER, *naive, "--out", tmp_path / "alone")
    assert lines_of(out) == lines_of(tmp_path / "alone")


def test_finished_methods_are_kept_and_others_can_join(scores, calls, out):
    scores(*SHUFFLER, "--out", out)
    calls.clear()
    scores("--method", "naive", *SHUFFLER, "--set", "rankers:Shuffler.salt=0", "--out", out)
    run = open_run(out)
    assert not calls
    assert [method.name for method in run.methods] == ["rankers:Shuffler", "naive"]
    assert run.methods[0].config == {"salt": 0, "fault": ""}
    assert run.methods[0].seconds["inference"] > 0
    assert "test.jsonl" in run.fingerprints
    assert {"shelftalk", "python"} <= run.versions.keys()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("--keep-repeats",), "keep_repeats was false and is now true"),
        (("--limit", 5), "limit was null"),
        (("--set", "salt=2"), "config.salt was 0 and is now 2"),
        (("--seed", 1), "seeds was [0]"),
    ],
)
def test_a_run_refuses_other_settings(scores, refusal, out, change, words):
    scores(*SHUFFLER, "--out", out)
    before = lines_of(out)
    assert words in refusal(*SHUFFLER, *change, "--out", out)
    assert lines_of(out) == before


def test_a_run_refuses_other_data(scores, refusal, logs, out):
    scores("--method", "naive", "--out", out)
    with (logs / "catalog.csv").open("a") as file:
        file.write("80,Another\n")
    assert "fingerprints.catalog.csv" in refusal("--method", "naive", "--out", out)


def test_what_is_not_a_run_is_left_alone(refusal, logs):
    before = sorted(logs.iterdir())
    for path in (logs, logs / "catalog.csv"):
        assert "is not a run" in refusal("--method", "naive", "--out", path)
    assert "Cannot write" in refusal("--method", "naive", "--out", logs / "catalog.csv" / "run")
    assert sorted(logs.iterdir()) == before


def test_results_that_were_cut_short_are_never_used(scores, out):
    whole = scores("--method", "naive", "--out", out)
    os.truncate(out / "naive/results.jsonl", 5000)
    with pytest.raises(ShelftalkError, match="cut short"):
        open_run(out)
    assert scores("--method", "naive", "--out", out) == whole


def test_a_later_format_is_refused(scores, refusal, out):
    scores("--method", "naive", "--out", out)
    header = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps(header | {"format": 2}))
    assert "has format 2" in refusal("--method", "naive", "--out", out)
