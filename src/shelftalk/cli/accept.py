"""`shelftalk accept`."""

from typing import Annotated

import typer

from shelftalk.cli import options
from shelftalk.cli.output import printable


def accept(
    catalog: Annotated[
        str, typer.Argument(metavar="CATALOG", help="The file or folder that is served.")
    ],
    settings: options.SettingsOption = None,
) -> None:
    """Let running servers take a new catalogue that they held back as damaged.

    It counts for the files as they are now. Give the --settings that serve has.

    \b
    Examples:
      shelftalk accept shop.csv
    """
    from shelftalk.app.loading import open_catalog
    from shelftalk.server import acceptance

    opened = open_catalog(catalog, settings)
    acceptance.accept(catalog, settings)
    print(printable(f"Accepted {opened.name} as it is now. Items: {len(opened):,}."))
