"""From a user's options to a method's typed config."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import product
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from shelftalk.errors import ShelftalkError

Config = TypeVar("Config", bound=BaseModel)


def configure(model: type[Config], options: Mapping[str, object], owner: str = "method") -> Config:
    """The model's defaults with these options changed. Keys may be nested or dotted."""
    values = _section_defaults(model)
    for path, value in _leaves(options):
        _place(values, path, value)
    try:
        return model.model_validate(values, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise ShelftalkError(_unknown(owner, key, list(_keys(model)))) from None
        if first["type"] == "missing":
            raise ShelftalkError(f"The {owner}'s option {key!r} has no default. Set it.") from None
        subject = f"option {key!r}" if key else "options"
        raise ShelftalkError(f"Cannot use the {owner}'s {subject}. {first['msg']}.") from None


def option_value(text: str) -> object:
    """Most values stay text, since the config knows their types."""
    if text != "null" and not text.startswith(("[", "{")):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def dotted(options: Mapping[str, object]) -> dict[str, Any]:
    """Without sections: `{"a": {"b": 1}}` gives `{"a.b": 1}`."""
    return {".".join(path): value for path, value in _leaves(options)}


def combinations(grid: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every choice from the values that are lists. The last key varies fastest."""
    choices = (values if isinstance(values, list) else [values] for values in grid.values())
    return (dict(zip(grid, chosen, strict=True)) for chosen in product(*choices))


def _section_defaults(model: type[BaseModel]) -> dict[str, Any]:
    """Changing one key of a section must not reset the others to the section's own defaults."""
    return {
        name: field.default.model_dump()
        for name, field in model.model_fields.items()
        if isinstance(field.default, BaseModel)
    }


def _leaves(options: Mapping[str, object]) -> Iterator[tuple[list[str], object]]:
    for key, value in options.items():
        if isinstance(value, Mapping) and value:
            yield from ((key.split(".") + path, leaf) for path, leaf in _leaves(value))
        else:
            yield key.split("."), value


def _place(values: dict[str, Any], path: list[str], value: object) -> None:
    *sections, name = path
    for section in sections:
        if not isinstance(values.get(section), dict):
            values[section] = {}
        values = values[section]
    values[name] = value


def _keys(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from (f"{name}.{key}" for key in _keys(field.annotation))
        else:
            yield name


def _unknown(owner: str, key: str, known: list[str]) -> str:
    if close := get_close_matches(key, known, n=1, cutoff=0.75):
        remedy = f"Did you mean {close[0]!r}?"
    else:
        remedy = f"Its options are {', '.join(known)}." if known else "It takes none."
    return f"The {owner} has no option {key!r}. {remedy}"
