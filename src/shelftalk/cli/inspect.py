"""`shelftalk inspect`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shelftalk.cli import options
from shelftalk.cli.output import printable
from shelftalk.errors import ShelftalkError

if TYPE_CHECKING:
    from shelftalk.catalog import Catalog


def inspect(
    catalog: options.CatalogArgument = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the size, roles and warnings as JSON.")
    ] = False,
    items: Annotated[
        bool, typer.Option("--items", help="Print each item as read, one JSON object a line.")
    ] = False,
    write_settings: Annotated[
        bool,
        typer.Option(
            "--write-settings", help="Write a settings file to edit, beside the catalogue."
        ),
    ] = False,
    publish: Annotated[
        list[str] | None,
        typer.Option(
            "--publish", metavar="COLUMN", help="Let a server show this column. It can be repeated."
        ),
    ] = None,
    settings: options.SettingsOption = None,
) -> None:
    """Show how a catalogue's columns are read.

    \b
    Examples:
      shelftalk inspect shop.csv
      shelftalk inspect shop.csv --items
      shelftalk inspect shop.csv --write-settings
      shelftalk inspect shop.csv --publish fit
      shelftalk inspect shop.csv --settings shop.toml
    """
    if as_json + items + write_settings + bool(publish) > 1:
        raise ShelftalkError(
            "--json, --items, --write-settings and --publish do different things. Give one of them."
        )
    if write_settings:
        _write_settings(catalog, settings)
        return
    from shelftalk.app import open_catalog
    from shelftalk.app.publishing import publish_columns, withheld_note

    if publish:
        path = publish_columns(catalog, settings, publish)
        print(printable(f"Published {', '.join(map(repr, publish))} in {path}."))
        return
    opened = open_catalog(catalog, settings)
    # JSON's ASCII escapes keep control characters from the terminal.
    if as_json:
        roles = dict(opened.roles)
        print(json.dumps({"items": len(opened), "columns": roles, "warnings": opened.warnings}))
    elif items:
        for item in map(opened.item, range(len(opened))):
            print(json.dumps({"id": item.id, "title": item.title, "fields": item.fields}))
    else:
        _show_profile(opened, withheld_note(opened, catalog, settings))


def _write_settings(source: str | None, settings: Path | None) -> None:
    from shelftalk.app import open_catalog
    from shelftalk.catalog.drafting import draft_settings
    from shelftalk.catalog.settings import Settings, read_settings
    from shelftalk.datasets.own import settings_of

    if source is None or not Path(source).exists():
        raise ShelftalkError(
            "--write-settings needs a catalogue to write beside. Give the path of a file or folder."
        )
    path = settings_of(Path(source).absolute())
    given = read_settings(settings) if settings else Settings()
    text = draft_settings(open_catalog(source, given), given)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise ShelftalkError(f"{path} exists already. Edit it, or delete it first.") from None
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {path}: {error.strerror}. Copy the catalogue to a folder of your own."
        ) from None
    print(printable(f"Wrote {path}. It is read whenever this catalogue is."))


def _show_profile(catalog: "Catalog", withheld: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from shelftalk.catalog.summary import summarize_columns, summarize_repeats, summarize_rows

    table = Table("Column", "Role", "Read as", "Filled", "Values", box=None, pad_edge=False)
    table.columns[3].justify = "right"
    for column in summarize_columns(catalog):
        filled = "" if column.filled is None else f"{column.filled * 100 // len(catalog)}%"
        cells = (column.name, column.role, column.reading, filled, column.examples)
        # As `Text`, so that nothing in a cell is read as markup.
        row = (Text(printable(cell), overflow="fold") for cell in cells)
        table.add_row(*row, style="dim" if column.filled is None else None)
    console = Console()
    console.print(Text(printable(summarize_rows(catalog)), style="bold"), "", table, "", sep="\n")
    notes = list(filter(None, [summarize_repeats(catalog), withheld]))
    # A terminal has just shown the warnings, but a saved profile would lack them.
    if not console.is_terminal:
        notes += [f"Warning: {warning}" for warning in catalog.warnings]
    for note in notes:
        console.print(Text(printable(note)), soft_wrap=True)
    console.print(
        "To change a role or a label, add --write-settings and edit that file.", style="dim"
    )
