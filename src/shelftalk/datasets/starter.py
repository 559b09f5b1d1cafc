"""The starter catalogue: well-known films that ship with the package. It is model-written."""

from pathlib import Path


def starter_catalog() -> Path:
    return Path(__file__).parent / "data" / "starter_films.csv"
