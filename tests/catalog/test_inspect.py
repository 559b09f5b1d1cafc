import json

import pytest
import typer
from typer.testing import CliRunner

from shelftalk.cli.inspect import inspect
from shelftalk.errors import ShelftalkError


@pytest.fixture
def run(write):
    path = write("Name,Tags\x1b[2J,Price,Supplier\n[red]Hat\x1b[31m\x9b,a|b,5,Acme\n")
    app = typer.Typer()
    app.command()(inspect)
    return lambda *options: CliRunner().invoke(app, [str(path), *options])


def test_json_gives_the_roles(run):
    columns = {"name": "title", "tags\x1b[2j": "facet", "price": "number", "supplier": "ignored"}
    assert json.loads(run("--json").stdout) == {"items": 1, "columns": columns, "warnings": []}


def test_items_are_printed_as_read(run):
    item = json.loads(run("--items").stdout)
    assert (item["id"], item["fields"]) == ("1", {"tags\x1b[2j": ["a", "b"], "price": 5})


@pytest.mark.parametrize("options", [(), ("--json",), ("--items",)])
def test_cells_are_shown_and_never_obeyed(run, options):
    result = run(*options)
    assert result.exit_code == 0
    assert not {"\x1b", "\x9b"} & set(result.stdout)
    assert "Acme" not in result.stdout


def test_the_profile_shows_markup_as_text(run):
    assert "[red]Hat" in run().stdout


def test_two_formats_at_once_are_refused(run):
    assert isinstance(run("--json", "--items").exception, ShelftalkError)
