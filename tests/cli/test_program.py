import subprocess
import sys

import pytest

import shelftalk
from shelftalk.cli.options import parse_assignments


@pytest.mark.parametrize("arguments", [(), ("--help",), ("-h",), ("chat", "--help")])
def test_help_has_examples(run, arguments):
    status, out, err = run(*arguments)
    assert (status, err) == (0, "")
    assert "Examples:\n" in out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "shelftalk", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "rich"}


def test_version(run):
    assert run("--version") == (0, f"shelftalk {shelftalk.__version__}\n", "")


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--colour"], "--colour"),
        (["--seed", "x"], "--seed"),
        (["--seed", "-1"], "seed"),
        (["--method", "nope"], "nope"),
        (["--set", "size"], "KEY=VALUE"),
        (["--set", "sise=3"], "'size'"),
        (["--settings", "missing.toml"], "missing.toml"),
        (["second.csv"], "second.csv"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run, chat_arguments, extra, cause):
    status, out, err = run(*chat_arguments, *extra)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("error: ") and cause in err


@pytest.mark.parametrize("arguments", [("chat", "no\x1b[31m.csv"), ("chat", ""), ("no\x1b[31m",)])
def test_a_missing_file_or_command_is_one_plain_line(run, arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert "\x1b" not in err


def test_a_warning_is_one_plain_line(run, outside_method, tmp_path):
    path = tmp_path / "ragged.csv"
    path.write_text("title,year\nEmma,1815\nDracula\n")
    status, out, err = run(
        "chat", str(path), "--method", outside_method, "--encoder", "none", "--json"
    )
    assert (status, out, err.count("\n")) == (0, "", 1)
    assert err.startswith("warning: ")


def test_ctrl_c_while_indexing_leaves_quietly(run, chat_arguments, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("shelftalk.app.loading.Index", interrupted)
    assert run(*chat_arguments) == (130, "", "")


def test_set_values_stay_text_unless_they_are_json_structures():
    given = ["a.b = 007", "c=x=y", 'd=["x"]', "e=null", "f=[draft", "g="]
    expected = {"a.b": "007", "c": "x=y", "d": ["x"], "e": None, "f": "[draft", "g": ""}
    assert parse_assignments(given) == expected
