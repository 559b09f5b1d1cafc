"""Telling a catalogue's owner which columns a server keeps back, and publishing them."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from shelftalk.app.loading import open_catalog
from shelftalk.catalog import Catalog, Role, Settings, read_settings
from shelftalk.catalog.table import column_name
from shelftalk.datasets.own import settings_of
from shelftalk.errors import ShelftalkError, warn


def withheld_note(catalog: Catalog, source: str | None, settings: Path | None) -> str:
    if not catalog.unvetted:
        return ""
    command = ["shelftalk", "inspect", source or "CATALOG"]
    command += ["--settings", str(settings)] if settings else []
    command += [word for name in catalog.unvetted for word in ("--publish", name)]
    how = "To publish them" if source else "To publish them, serve the catalogue's own file after"
    return (
        "A server keeps back these columns, as they are not known to be public: "
        f"{', '.join(map(repr, catalog.unvetted))}. {how}: {shlex.join(command)}"
    )


def warn_of_withheld(catalog: Catalog, source: str | None, settings: Path | None) -> None:
    if note := withheld_note(catalog, source, settings):
        warn(note)


def publish_columns(source: str | None, settings: Path | None, names: Sequence[str]) -> Path:
    """Add the columns to `publish` in the settings file, and give its path."""
    if settings is None and (source is None or not Path(source).exists()):
        raise ShelftalkError(
            "--publish needs settings to write to. Give the path of a catalogue, or --settings."
        )
    path = settings or settings_of(Path(source or ""))
    roles = open_catalog(source, settings).roles
    names = list(map(column_name, names))
    Settings(publish=tuple(names)).check_columns(roles)
    if ignored := [name for name in names if roles[name] is Role.IGNORED]:
        raise ShelftalkError(
            f"The column {ignored[0]!r} is ignored, as it is private or of no use to a chat. "
            f"To show it all the same, give it a role under [roles] in {path}."
        )
    text, before = "", Settings()
    if path.exists():
        text, before = path.read_text("utf-8-sig"), read_settings(path)
    document = tomlkit.parse(text)
    document["publish"] = list(dict.fromkeys([*before.publish, *names]))
    try:
        path.write_text(tomlkit.dumps(document), "utf-8")
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {path}: {error.strerror}. Give --settings a file that you can write."
        ) from None
    return path
