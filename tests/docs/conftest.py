"""The Markdown pages, taken apart. A test that takes `page` runs on each that has code."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import typer

from shelftalk.cli.program import app

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^(?:<!-- file: (\S+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.M | re.S)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    file: str | None
    """The name in a comment above it, `<!-- file: NAME -->`, if the reader is to save it."""

    @property
    def is_shell(self):
        return self.language in ("sh", "")

    @property
    def lines(self):
        return [line for line in self.text.replace("\\\n", " ").splitlines() if line.strip()]


class Page:
    def __init__(self, path):
        self.path = path
        self.text = path.read_text("utf-8")
        self.prose = FENCE.sub("", self.text)
        self.blocks = [
            Block(language, textwrap.dedent(text), file or None)
            for file, language, text in FENCE.findall(self.text)
        ]
        self.spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def __str__(self):
        return self.path.relative_to(ROOT).as_posix()

    def commands(self, program):
        """The arguments of each use of a program, in a block or in a sentence."""
        lines = [line for block in self.blocks if block.is_shell for line in block.lines]
        uses = (line for line in lines + self.spans if line.startswith(f"{program} "))
        return [shlex.split(line, comments=True)[1:] for line in uses]


def read_pages():
    patterns = "README.md", "docs/**/*.md", "examples/*.md"
    return [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        metafunc.parametrize("page", [page for page in read_pages() if page.blocks], ids=str)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def pages():
    return {page.path: page for page in read_pages()}


@pytest.fixture(scope="session")
def program():
    """The command line, as a tree of commands."""
    return typer.main.get_command(app)
