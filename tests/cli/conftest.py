import io

import pytest

from shelftalk.cli import main


@pytest.fixture
def chat_arguments(small_shop, outside_method):
    return ["chat", str(small_shop), "--method", outside_method, "--encoder", "none"]


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the program in this process. Gives its status, standard output and standard error."""

    def run(*arguments, typed=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), "utf-8"))
        return main(arguments), *capsys.readouterr()

    return run
