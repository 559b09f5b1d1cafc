import json

import pytest
import typer
from typer.testing import CliRunner

from shelftalk.catalog import read_settings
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


def test_written_settings_give_the_same_catalogue_and_are_never_overwritten(run, tmp_path):
    before = run("--items").stdout, run("--json").stdout, run().stdout
    assert run("--write-settings").exit_code == 0
    assert (run("--items").stdout, run("--json").stdout, run().stdout) == before
    path = tmp_path / "data.shelftalk.toml"
    assert "\x1b" not in path.read_text()
    path.write_text(
        edited := path.read_text().replace('supplier = "ignored"', 'supplier = "facet"')
    )
    assert "Acme" in run("--items").stdout
    assert "exists already" in str(run("--write-settings").exception)
    assert path.read_text() == edited


def test_written_settings_keep_those_that_were_given(run, write, tmp_path):
    given = write('decimal = ","\nsynonyms = { "a \\"cap\\"" = "a" }', "mine.toml")
    run("--write-settings", "--settings", str(given))
    written = read_settings(tmp_path / "data.shelftalk.toml")
    assert (written.decimal, written.synonyms) == (",", {'a "cap"': "a"})


@pytest.mark.filterwarnings("ignore::shelftalk.errors.ShelftalkWarning")
def test_the_profile_shows_gaps_repeats_and_warnings(run, write):
    write("title,genre,price\nHat,a,5\nHat,a,5\nCap,,6\nBag,b,ask\n")
    profile = run().stdout
    for part in ("75%", "1 row repeats", "(line 5) had no number"):
        assert part in profile
