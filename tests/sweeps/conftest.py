import json
import shutil
from pathlib import Path

import pytest

from shelftalk.cli import main

SHOP = Path(__file__).parents[2] / "examples" / "shop"


@pytest.fixture
def run(capsys):
    """Run the program in this process. Gives its status, standard output and standard error."""
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def plan(tmp_path, monkeypatch, outside_method):
    """Writes a plan for the example shop in the current folder, from the text of its grids."""
    shutil.copytree(SHOP, tmp_path / "shop")
    monkeypatch.chdir(tmp_path)

    def write(grids, protocol="replay", settings='dataset = "shop"'):
        head = f'protocol = "{protocol}"\n[settings]\nencoder = "none"\n{settings}\n'
        Path("plan.toml").write_text(f"{head}[[grid]]\n{grids}\n")
        return "plan.toml"

    return write


@pytest.fixture
def diarist(tmp_path):
    """The start of a grid for a method that notes each of its starts."""
    return f'method = "rankers:Diarist"\ndiary = {json.dumps(str(tmp_path / "diary"))}\n'


@pytest.fixture
def starts(tmp_path):
    """Gives how often that method has started, by salt and seed."""
    return lambda: {one.name: len(list(one.iterdir())) for one in tmp_path.glob("diary/*")}


@pytest.fixture
def scores(run):
    """Gives the figures of a command that must succeed, by row."""

    def scored(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return {row["method"]: row for row in json.loads(out)}

    return scored
