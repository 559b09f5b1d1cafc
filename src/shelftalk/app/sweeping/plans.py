"""Experiments as TOML files: settings for all trials, and grids of what varies among them."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from shelftalk.app.config import combinations, configure, dotted
from shelftalk.app.entrants import split_method
from shelftalk.app.sweeping.settings import PROTOCOLS, Settings
from shelftalk.datasets.loading import find_source
from shelftalk.errors import ShelftalkError
from shelftalk.methods.registry import method_names

_FORMAT = 1
_SHIPPED = Path(__file__).parent / "papers"
_PATHS = ("dataset", "settings", "ratings", "labels", "wikipedia", "encoder", "judge_encoder")


class _Written(BaseModel):
    format: Literal[1] = 1
    protocol: str
    settings: dict[str, Any] = {}
    grid: list[dict[str, Any]] = Field(min_length=1)


@dataclass(frozen=True)
class Cell:
    """One combination of a grid's values."""

    method: str
    options: Mapping[str, object]
    settings: Settings
    own: Mapping[str, object]
    """What sets it apart from the plan's other cells, and so goes into its name."""


def read_plan(source: str, changes: Mapping[str, object]) -> list[Cell]:
    """A file, or a shipped plan by its name. `changes` override it, as settings or METHOD.KEY."""
    path = _find(source)
    written = _read(path, source)
    kind = PROTOCOLS[written.protocol]
    shared = _located(dotted(written.settings), path.parent)
    if stray := [key for key in shared if not kind.takes(key)]:
        # It raises, with the nearest name of a setting.
        configure(kind, {"dataset": "", stray[0]: None}, f"{written.protocol} protocol")
    grids = [_located(dotted(grid), path.parent) for grid in written.grid]
    if any("method" not in grid or [] in {**shared, **grid}.values() for grid in grids):
        raise ShelftalkError(f"Each [[grid]] of {source} needs a method, and no empty list.")
    changes = _located(dotted(changes), Path())
    cells = [cell for grid in grids for cell in _cells(kind, shared, grid, changes)]
    methods = list(dict.fromkeys(Path(cell.method).name for cell in cells))
    for key in changes:
        if not kind.takes(key) and not key.startswith(tuple(f"{name}." for name in methods)):
            raise ShelftalkError(
                f"--set {key} names no setting of the {written.protocol} protocol. For a method's "
                f"option write METHOD.KEY=VALUE, where METHOD is one of {', '.join(methods)}."
            )
    return cells


def shipped_plans() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}


def _find(source: str) -> Path:
    is_file = os.path.isfile(source)  # noqa: PTH113 - unlike Path.is_file, it survives any name
    return Path(source) if is_file else shipped_plans().get(source, Path(source))


def _read(path: Path, source: str) -> _Written:
    try:
        raw = path.read_bytes()
        is_wide = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
        table = tomllib.loads(raw.decode("utf-16" if is_wide else "utf-8-sig"))
    except OSError as error:
        raise ShelftalkError(
            f"Cannot open the plan {source}: {error.strerror}. "
            f"Name a TOML file, or one of {', '.join(shipped_plans())}."
        ) from None
    except ValueError as error:
        raise ShelftalkError(f"The plan {source} is not TOML in UTF-8: {error}. Mend it.") from None
    if table.get("format", _FORMAT) != _FORMAT:
        raise ShelftalkError(
            f"The plan {source} has format {table['format']!r}, and this version reads format "
            f"{_FORMAT}. Upgrade shelftalk."
        )
    if str(table.get("protocol")) not in PROTOCOLS:
        choices = ", ".join(f'"{name}" (as in `{one.COMMAND}`)' for name, one in PROTOCOLS.items())
        raise ShelftalkError(f"The plan {source} must start with protocol = one of {choices}.")
    if loose := sorted(table.keys() - _Written.model_fields.keys()):
        raise ShelftalkError(
            f"The plan {source} has {loose[0]!r} at its top. Put it under [settings] or [[grid]]."
        )
    if not isinstance(table.get("grid"), list) or not isinstance(table.get("settings", {}), dict):
        raise ShelftalkError(
            f"The plan {source} needs a [[grid]], in double brackets. [settings] has single ones."
        )
    return configure(_Written, table, "plan")


def _cells(
    kind: type[Settings],
    shared: Mapping[str, Any],
    grid: Mapping[str, Any],
    changes: Mapping[str, object],
) -> Iterator[Cell]:
    overrides = {key: value for key, value in changes.items() if kind.takes(key)}
    inherited = {key: value for key, value in shared.items() if key not in grid}
    choices = {
        key: kind.choices(key, one) for key, one in {**inherited, **grid, **overrides}.items()
    }
    named = [key for key in {**grid, **choices} if key in grid or len(choices[key]) > 1]
    for values in combinations(choices):
        text = str(values.pop("method"))
        method, inline = split_method(text)
        prefix = f"{Path(method).name}."
        inline |= {k.removeprefix(prefix): v for k, v in changes.items() if k.startswith(prefix)}
        values |= inline
        if "dataset" not in values:
            raise ShelftalkError('The plan names no data set. Add dataset = "NAME" to [settings].')
        given = {key: value for key, value in values.items() if kind.takes(key)}
        options = {key: value for key, value in values.items() if key not in given}
        settings = configure(kind, given, "plan")
        own = {
            key: values[key] for key in (*named, *inline) if key in options or key in kind.OF_A_ROW
        }
        yield Cell(method, options, settings, own)


def _located(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """With whole paths, which mean the same to every worker."""

    def whole(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [whole(key, one) for one in value]
        if not isinstance(value, str) or not value:
            return value
        source = split_method(value)[0] if key == "method" else value
        if (
            source in method_names()
            if key == "method"
            else key == "dataset" and find_source(source)
        ):
            return value
        path = os.path.abspath(folder / os.path.expanduser(source))  # noqa: PTH100, PTH111
        return path + value.removeprefix(source) if os.path.exists(path) else value  # noqa: PTH110

    return {
        key: whole(key, value) if key == "method" or key in _PATHS else value
        for key, value in values.items()
    }
