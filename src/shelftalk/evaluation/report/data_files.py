"""The files that hold the figures of published papers."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def read_figures(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"data/{name}.toml").read_text("utf-8"))
