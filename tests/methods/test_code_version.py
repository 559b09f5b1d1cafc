"""Nothing that other code made is reused: no run, trial or cached model."""

import json
import os
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

from shelftalk.app import prepare
from shelftalk.cli import main
from shelftalk.methods import code_version as versions
from shelftalk.methods.code_version import code_version, running_version
from shelftalk.methods.registry import find_method

SHOP = Path(__file__).parents[2] / "examples" / "shop"
METHOD = "mine.method:Mine"
FILES = {
    "mine/__init__.py": "",
    "mine/method.py": """
from my_base import Base
from .parts.sizes import SIZE

class Mine(Base):
    def later(self):
        import my_helper
""",
    "mine/parts/__init__.py": "",
    "mine/parts/sizes.py": "SIZE = 1",
    "mine/prompts/ask.md": "Ask.",
    "mine/unused.py": "",
    "mine/runs/first/run.json": "{}",
    "my_helper.py": "",
    "my_base.py": """
from pydantic import BaseModel

class Base:
    needs_index = False

    class Config(BaseModel):
        pass

    def __init__(self, index, config, seed): pass
    def rank(self, dialogues, k, allowed=None): return [[] for _ in dialogues]
""",
}
TYPED = """
from pydantic import BaseModel

class Typed:
    needs_index = False

    class Config(BaseModel):
        pass

    def __init__(self, index, config, seed): pass
    def rank(self, dialogues, k, allowed=None): return [[] for _ in dialogues]
    def fit(self, training): self.learnt = LESSON
    def save(self, folder): (folder / "learnt").write_text(self.learnt)
    def load(self, folder): self.learnt = (folder / "learnt").read_text()
"""


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Writes a package of the user's in the current folder, and gives a way to edit its files."""
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copytree(SHOP, tmp_path / "shop")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield lambda name, more="\n# edited": Path(name).write_text(FILES[name] + more)
    for name in [name for name in sys.modules if name.split(".")[0] in ("mine", "my_base")]:
        del sys.modules[name]


@pytest.fixture
def run(capsys):
    return lambda command: (main(command.split()), *capsys.readouterr())


@pytest.mark.parametrize("name", FILES)
def test_the_version_follows_what_a_method_uses(edit, name):
    before = code_version(method := find_method(METHOD))
    edit(name)
    assert (code_version(method) == before) == ("unused" in name or "runs" in name)


def test_a_built_in_method_rests_on_its_own_layers_and_no_rival():
    files = {file.as_posix() for file in versions._files(find_method("dreams"))}
    for part, counts in (("retrieval/", True), ("language/data/", True), ("hybrid/", False)):
        assert any(f"/{part}" in file for file in files) == counts


def test_code_that_was_imported_before_an_edit_never_fills_the_new_codes_cache(edit):
    code_version(stale := find_method(METHOD))
    edit("mine/method.py")
    del sys.modules["mine.method"]
    assert running_version(stale) != running_version(find_method(METHOD))


@pytest.mark.parametrize("command", [f"eval shop --method {METHOD}", "sweep plan.toml"])
def test_results_of_other_code_are_neither_reused_nor_lost(edit, run, command):
    plan = f'protocol = "replay"\n[settings]\ndataset = "shop"\n[[grid]]\nmethod = "{METHOD}"\n'
    Path("plan.toml").write_text(plan)
    status, first, _ = run(command := f"{command} --out out --json")
    assert status == 0
    edit("my_helper.py")
    status, printed, errors = run(command)
    assert (status, printed, "its code has changed" in errors) == (2, "", True)
    edit("my_helper.py", "")
    assert run(command)[:2] == (0, first)


def test_results_of_unknown_code_stand_only_for_a_built_in_method(edit, run):
    run(f"eval shop --method {METHOD} --method naive --out out")
    for path in Path("out").glob("*/method.json"):
        record = json.loads(path.read_text())
        del record["code"]
        path.write_text(json.dumps(record))
    assert run("eval shop --method naive --out out")[0] == 0
    assert "which code made them" in run(f"eval shop --method {METHOD} --out out")[2]


def test_a_class_without_a_file_reuses_nothing(edit, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    for lesson in ("first", "second"):
        exec(TYPED.replace("LESSON", repr(lesson)), vars(notebook))
        assert prepare("notebook:Typed", "shop").method.learnt == lesson
    command = "eval shop --method notebook:Typed --out out"
    assert run(command)[0] == 0
    assert "has no source file" in run(command)[2]
