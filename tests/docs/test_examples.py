"""Follows each page as a reader would, in a new folder with `examples/` and `shop.csv`.

Shell and Python blocks are run in order. A `text` block right after one is what it must print,
where `...` stands for anything and a line after `you> ` is typed. The sentence encoder is a
download, so everything runs without it.
"""

import io
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest
from server_process import ServerProcess

import shelftalk
from shelftalk.cli import main

ADDRESS = "127.0.0.1:8000"
GUIDES = {"catalogs.md", "serving.md", "llm.md", "evaluating.md", "adding-a-method.md"}
PROMPT = "you> "
# The only data that is here. A command on anything else needs a download, or the reader's own file.
AT_HAND = ("shop.csv", "examples/", "runs/", "models/", "plan.toml")
NEEDS_MORE = re.compile(r"--(\w+-)?llm (?!.*--dry-run)|--fetch|api:|conversations study")


class Reader:
    def __init__(self, program, monkeypatch, capsys, servers):
        self.program, self.patch, self.capsys, self.servers = program, monkeypatch, capsys, servers
        self.served, self.server = None, None
        self.unwritten = set()
        self.examples_run = 0

    def follow(self, block, typed):
        """What the block printed."""
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "python":
            exec(self.addressed(block.text), {})
            self.examples_run += 1
        elif block.language == "toml":
            tomllib.loads(block.text)
        elif block.is_shell and ADDRESS in block.text:
            self.shell(self.addressed(block.text))
        elif block.is_shell:
            for line in block.lines:
                self.enter(line, typed)
        return self.capsys.readouterr().out

    def enter(self, line, typed):
        match shlex.split(line, comments=True):
            case ["shelftalk", "serve", *arguments]:
                self.served = arguments
            case ["shelftalk", *arguments]:
                self.shelftalk(arguments, typed)
            case ["cp" | "mkdir", *_]:
                self.shell(line)
            case ["export", setting] if setting.startswith("PYTHONPATH="):
                self.patch.syspath_prepend(Path(setting.partition("=")[2]).resolve())
            case ["pip", "install", package] if package.startswith("./examples/"):
                offline = "--no-index --no-deps --no-build-isolation --disable-pip-version-check"
                pip = f"{shlex.quote(sys.executable)} -m pip"
                self.shell(f"{pip} install -q {offline} --target installed {package}")
                self.patch.syspath_prepend(Path("installed").resolve())

    def shelftalk(self, arguments, typed):
        outputs = {word for flag, word in pairwise(arguments) if flag == "--out"}
        inputs = set(arguments) - outputs
        has_data = any(word.startswith(AT_HAND) for word in inputs)
        if not has_data or NEEDS_MORE.search(" ".join(arguments)) or self.unwritten & inputs:
            self.unwritten |= outputs
            return
        if any("--encoder" in option.opts for option in self.program.commands[arguments[0]].params):
            arguments += ["--encoder", "none"]
        self.patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode()), "utf-8"))
        assert main(arguments) == 0, f"{shlex.join(arguments)}\n{self.capsys.readouterr().err}"
        assert all(Path(output).exists() for output in outputs)
        self.examples_run += 1

    def shell(self, script):
        done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        print(done.stdout)

    def addressed(self, text):
        """A server takes seconds to start, so the page's last one starts only if it is called."""
        if ADDRESS not in text:
            return text
        if self.server is None:
            self.server = self.servers.enter_context(ServerProcess(Path.cwd(), *self.served))
            self.patch.setenv("SHELFTALK_DB", self.server.db)
        return text.replace(f"{ADDRESS}/", f"{self.server.url.removeprefix('http://')}/")


@pytest.fixture
def reader(root, program, tmp_path, monkeypatch, capsys):
    shutil.copytree(root / "examples", tmp_path / "examples")
    shutil.copy(root / "examples/shop/catalog.csv", tmp_path / "shop.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SHELFTALK_DATA", raising=False)
    monkeypatch.setenv("SHELFTALK_DB", str(tmp_path / "conversations.db"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(shelftalk, "load", partial(shelftalk.load, encoder=None))
    with ExitStack() as servers:
        yield Reader(program, monkeypatch, capsys, servers)


def assert_printed(expected, printed):
    """The lines come in this order, with any others between them. Spacing may differ."""
    rest = " ".join(printed.split())
    for line in expected:
        for part in filter(None, (" ".join(part.split()) for part in line.split("..."))):
            _, found, rest = rest.partition(part)
            assert found, f"{line!r} is not in:\n{printed}"


def test_the_examples_work(page, reader):
    for block, following in zip(page.blocks, [*page.blocks[1:], None], strict=False):
        is_output = following and f"```\n\n```text\n{following.text}" in page.text
        expected = following.lines if is_output else []
        typed = [line.removeprefix(PROMPT) for line in expected if line.startswith(PROMPT)]
        assert_printed(expected, reader.follow(block, "".join(f"{line}\n" for line in typed)))
    if page.path.name in GUIDES:
        assert reader.examples_run
