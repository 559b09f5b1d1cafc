"""What a user may say about a catalogue, where inference is wrong or cannot know."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, StringConstraints, ValidationError

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.formats import FileOptions, Limits, short_name
from shelftalk.catalog.table import column_name
from shelftalk.errors import ShelftalkError

SUFFIX = ".shelftalk.toml"

ColumnName = Annotated[str, AfterValidator(column_name)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Settings(FileOptions):
    """Everything is optional; what is left out is inferred."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    noun: Phrase | None = None
    plural: Phrase | None = None
    currency: Phrase | None = None
    link: Phrase | None = None
    """A template for each item's link, such as `https://shop.example/products/{handle}`."""
    group_by: ColumnName | Literal[False] | None = None
    """The column that an item's variant rows share. False makes an item of every row."""
    show_unavailable: bool = False
    """Whether drafts and archived or sold-out rows are shown."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as 1.234 that do not show it."""
    publish: tuple[ColumnName, ...] = ()
    """Columns that a server shows, though their names do not say that they are public."""
    roles: dict[ColumnName, Role] = {}
    labels: dict[ColumnName, Phrase] = {}
    measures: dict[ColumnName, Measure] = {}
    separators: dict[ColumnName, str] = {}
    """What splits a facet's cells. The empty string keeps them whole."""
    synonyms: dict[Phrase, Phrase] = {}
    """From a phrase that users say to the facet value that it means."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is named. To name one is to vouch for it, unless it is ignored."""
        return (*self.publish, *self.roles, *self.labels, *self.measures, *self.separators)

    def check_columns(self, columns: Collection[str]) -> None:
        for name in self.columns:
            if name not in columns:
                raise ShelftalkError(
                    f"The settings name a column {name!r} that the catalogue does not have. "
                    f"Use one of: {', '.join(map(repr, columns))}."
                )

    def check_roles(self) -> None:
        for role in (Role.ID, Role.TITLE, Role.POPULARITY):
            names = [repr(name) for name, given in self.roles.items() if given is role]
            if len(names) > 1:
                raise ShelftalkError(
                    f"The settings give the role {role} to {' and '.join(names)}. Give it to one."
                )


def settings_beside(catalog: Path) -> Path:
    """A link without settings of its own has those of the file that it leads to."""
    folder = catalog.resolve().parent if catalog.is_dir() else catalog.parent
    own = folder / f"{short_name(catalog)}{SUFFIX}"
    if catalog.is_symlink() and catalog.is_file() and not own.exists():
        targets = settings_beside(catalog.parent / catalog.readlink())
        return targets if targets.exists() else own
    return own


def read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise ShelftalkError(
            f"Cannot read the settings file {path}: {error.strerror}. Check the path."
        ) from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ShelftalkError(f"{path} is not valid TOML: {error}. Correct it there.") from None
    except ValidationError as error:
        raise ShelftalkError(f"{path}: {_first_fault(error)}") from None


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        known = Limits if key.startswith("limits.") else Settings
        return f"{key!r} is not a setting. Use one of: {', '.join(known.model_fields)}."
    return f"{key!r} cannot be {fault['input']!r}. {fault['msg']}."
