"""`shelftalk inspect`."""

import json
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
    settings: options.SettingsOption = None,
) -> None:
    """Show how a catalogue's columns are read.

    \b
    Examples:
      shelftalk inspect shop.csv
      shelftalk inspect shop.csv --items
      shelftalk inspect shop.csv --settings shop.toml
    """
    if as_json and items:
        raise ShelftalkError("--json and --items print different things. Give one of them.")
    from shelftalk.app import open_catalog

    opened = open_catalog(catalog, settings)
    # JSON's ASCII escapes keep control characters from the terminal.
    if as_json:
        roles = dict(opened.roles)
        print(json.dumps({"items": len(opened), "columns": roles, "warnings": opened.warnings}))
    elif items:
        for item in map(opened.item, range(len(opened))):
            print(json.dumps({"id": item.id, "title": item.title, "fields": item.fields}))
    else:
        _show_profile(opened)


def _show_profile(catalog: "Catalog") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from shelftalk.catalog import summarize_columns, summarize_rows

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
    console.print("To change a role or a label, pass a TOML file to --settings.", style="dim")
