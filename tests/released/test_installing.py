"""Installs into clean environments outside the checkout, as the README says to."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ray_nodes import PRIVATE, two_nodes
from server_process import ServerProcess
from tiny_neural import tiny

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
PLAIN = ("--encoder", "none")
EXTRA_MODULES = {"eval": "lightgbm", "neural": "torch", "postgres": "psycopg", "ray": "ray"}
PLAN = """
protocol = "replay"
settings = {dataset = "shop", encoder = "none"}
grid = [{method = "ease"}]
"""


class Environment:
    def __init__(self, folder, requirement):
        self.folder, self.python = folder, str(folder / "bin" / "python")
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pins = ("-c", CHECKOUT / "constraints.txt")
        subprocess.run([self.python, "-m", "pip", "install", "-q", *pins, requirement], check=True)

    def shelftalk(self, *arguments, typed=""):
        command = [self.folder / "bin" / "shelftalk", *arguments]
        return subprocess.run(command, input=typed, capture_output=True, text=True)

    def succeeds(self, *arguments, typed=""):
        done = self.shelftalk(*arguments, typed=typed)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def extras(self):
        def has(module):
            command = [self.python, "-c", f"import {module}"]
            return subprocess.run(command, capture_output=True).returncode == 0

        return {extra for extra, module in EXTRA_MODULES.items() if has(module)}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, CHECKOUT]
    subprocess.run(build, check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def install(tmp_path, monkeypatch):
    """In a current folder that has the example shop."""
    shutil.copytree(CHECKOUT / "examples" / "shop", tmp_path / "shop")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    yield lambda requirement: Environment(tmp_path / "venv", requirement)
    shutil.rmtree(tmp_path / "venv", ignore_errors=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_base_chats_and_serves_and_names_the_extra_that_it_lacks(install, wheel, source):
    base = install(wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}")

    reply = json.loads(base.succeeds("chat", "--json", typed="show me a 90s comedy\n"))
    years = [item["fields"]["year"] for item in reply["items"]]
    assert years and all(1990 <= year <= 1999 for year in years)
    with ServerProcess(Path("server"), "shop/catalog.csv", python=base.python) as server:
        assert server.reply(server.start(), "a tent")["items"]
        assert (
            server.client.get("/").status_code == server.client.get("/embed.js").status_code == 200
        )
    Path("plan.toml").write_text(PLAN)
    base.succeeds("sweep", "plan.toml", "--out", "run")
    base.succeeds("report", "run", "--out", "tables.md")

    assert base.extras() == set()
    for extra, command in {
        "eval": ("report", "run"),
        "neural": ("train", "kbrd", "shop", "--out", "model", *PLAIN),
        "postgres": ("conversations", "summary", "--db", "postgresql:///unused"),
        "ray": ("sweep", "plan.toml", "--out", "other", "--ray", "auto"),
    }.items():
        done = base.shelftalk(*command)
        assert done.returncode == 2 and f"[{extra}]" in done.stderr, done.stderr


def test_eval_alone_trains_hybrid_and_draws_a_report(install, wheel):
    own = install(f"{wheel}[eval]")
    own.succeeds("eval", "shop", "--method", "hybrid", *PLAIN, "--out", "run")
    own.succeeds("report", "run")
    assert "<svg" in Path("run/report.html").read_text("utf-8")
    assert own.extras() == {"eval"}


def test_neural_alone_trains_with_adapters_and_chats(install, wheel):
    own = install(f"{wheel}[neural]")
    brief = ("--set", f"backbone.name={tiny('gpt_neox')}", "--set", "joint.most_steps=3")
    own.succeeds("train", "pecrs", "shop", "--out", "model", *PLAIN, *brief)
    reply = own.succeeds("chat", "--method", "model", *PLAIN, "--json", typed="a tent\n")
    assert json.loads(reply)["items"]
    assert own.extras() == {"neural"}


def test_postgres_alone_stores_a_conversation(postgres_url, install, wheel):
    own = install(f"{wheel}[postgres]")
    arguments = ("shop/catalog.csv", "--db", postgres_url)
    with ServerProcess(Path("server"), *arguments, python=own.python) as server:
        server.reply(server.start(), "a tent")
    summary = json.loads(own.succeeds("conversations", "summary", *arguments, "--json"))
    assert summary["conversations"] == 1
    assert own.extras() == {"postgres"}


def test_ray_alone_runs_a_sweep_on_a_cluster(install, wheel, monkeypatch):
    own = install(f"{wheel}[ray]")
    for name, value in PRIVATE.items():
        monkeypatch.setenv(name, value)
    Path("plan.toml").write_text(PLAN)
    with two_nodes(own.python) as address:
        rows = own.succeeds("sweep", "plan.toml", "--out", "run", "--ray", address, "--json")
    assert [row["method"] for row in json.loads(rows)] == ["ease"]
    assert own.extras() == {"ray"}
