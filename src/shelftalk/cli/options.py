"""The arguments and options that choose a catalogue and a method."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from shelftalk.errors import ShelftalkError

CatalogArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="CATALOG",
        help="A file, a folder or a data set's name. Without it, the starter catalogue.",
    ),
]
MethodOption = Annotated[
    str,
    typer.Option(
        "--method",
        metavar="NAME",
        help="A method's name, package.module:Class, or a folder that train wrote.",
    ),
]
SeedOption = Annotated[
    int,
    typer.Option("--seed", metavar="N", help="The same seed and messages give the same replies."),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="NAME",
        help="The sentence encoder, all-MiniLM-L6-v2 by default; 'none' for words and facets only; "
        "api:MODEL@URL for one on a server.",
    ),
]
SettingsOption = Annotated[
    Path | None,
    typer.Option(
        "--settings", metavar="FILE", help="A TOML file that overrides how the columns are read."
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one of the method's options. Keys may be dotted; repeat it for more.",
    ),
]


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    """Read `--set` values."""
    from shelftalk.app.config import option_value

    options: dict[str, object] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise ShelftalkError(f"--set needs KEY=VALUE, as in list_size=5, not {assignment!r}.")
        options[key] = option_value(value)
    return options
