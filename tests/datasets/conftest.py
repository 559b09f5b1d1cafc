import json

import pytest

from shelftalk.cli import main


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty data folder."""
    folder = tmp_path / "data"
    folder.mkdir()
    monkeypatch.setenv("SHELFTALK_DATA", str(folder))
    monkeypatch.delenv("SHELFTALK_MIRROR", raising=False)
    return folder


@pytest.fixture
def write():
    """Writes text, or records as JSON Lines."""

    def write(path, content):
        lines = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lines.encode())

    return write


@pytest.fixture
def data_command(capsys):
    """Runs `shelftalk data`. Gives its status, standard output and standard error."""
    return lambda *arguments: (main(["data", *map(str, arguments)]), *capsys.readouterr())
