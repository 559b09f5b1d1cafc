import io
from types import SimpleNamespace

import pytest

from shelftalk.cli import main
from shelftalk.llm import LLMSettings, connect


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the client would have waited between tries."""
    taken = []
    monkeypatch.setattr("shelftalk.llm.server.time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def client(scripted_llm):
    def build(**settings):
        return connect(LLMSettings(**{"model": "tiny", "base_url": scripted_llm.url, **settings}))

    return build


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the program in this process. Gives its status, standard output and standard error."""

    def run(*arguments, typed=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), "utf-8"))
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
