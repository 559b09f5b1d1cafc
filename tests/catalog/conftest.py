from textwrap import dedent

import pytest

from shelftalk.catalog import read_catalog


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="data.csv"):
        path = tmp_path / name
        path.write_text(dedent(text).lstrip("\n"), "utf-8")
        return path

    return write_file


@pytest.fixture
def read(write):
    return lambda text, name="data.csv", settings=None: read_catalog(write(text, name), settings)
