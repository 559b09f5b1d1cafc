"""What the pages name exists, even where it cannot be run here, and what is public is listed."""

import ast
import re

import pytest

import shelftalk

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def flags(command):
    return {"--help", *(name for parameter in command.params for name in parameter.opts)}


def all_flags(command):
    return flags(command).union(*map(all_flags, getattr(command, "commands", {}).values()))


@pytest.fixture(scope="module")
def interface(pages, root):
    return pages[root / "docs/reference/interface.md"]


def test_commands_exist_and_take_their_flags(pages, program):
    uses = [(page, words) for page in pages.values() for words in page.commands("shelftalk")]
    assert uses
    for page, words in uses:
        command = program
        for word in words:
            if word.startswith("-") or not hasattr(command, "commands"):
                break
            assert word in command.commands, f"{page}: {words}"
            command = command.commands[word]
        assert set(FLAG.findall(" ".join(words))) <= flags(command), f"{page}: {words}"


def test_flags_in_sentences_and_tables_exist(pages, program, root):
    benchmarks = "".join(path.read_text("utf-8") for path in (root / "benchmarks").glob("*.py"))
    known = all_flags(program) | set(FLAG.findall(benchmarks))
    named = {
        (str(page), flag)
        for page in pages.values()
        for span in page.spans
        if span.startswith(("--", *program.commands))
        for flag in FLAG.findall(span)
    }
    assert named and not {(page, flag) for page, flag in named if flag not in known}


def test_make_targets_exist(pages, root):
    targets = set(re.findall(r"^([\w-]+):", (root / "Makefile").read_text("utf-8"), re.M))
    named = {words[0] for page in pages.values() for words in page.commands("make")}
    assert {"chat", "serve", "test"} <= named <= targets


def test_examples_import_only_public_names(pages, root):
    sources = [b.text for page in pages.values() for b in page.blocks if b.language == "python"]
    sources += [path.read_text("utf-8") for path in (root / "examples").glob("*/*.py")]
    used = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        match node:
            case ast.Import(names):
                used |= {alias.name for alias in names}
            case ast.ImportFrom(module, names):
                used |= {f"{module}.{alias.name}" for alias in names}
            case ast.Attribute(ast.Name("shelftalk"), name):
                used.add(f"shelftalk.{name}")
    ours = {name.removeprefix("shelftalk.") for name in used if name.startswith("shelftalk.")}
    assert ours and ours <= set(shelftalk.__all__)


def section(page, heading):
    return re.search(rf"^## {heading}\n(.*?)^#", page.prose, re.M | re.S)[1]


def test_the_interface_lists_the_public_names(interface):
    listed = re.findall(r"^\| `(\w+)` \|", section(interface, "Python"), re.M)
    assert sorted(listed) == sorted(shelftalk.__all__)


def test_the_interface_lists_the_commands(interface, program):
    listed = re.findall(r"`(\w+)`", section(interface, "Commands and routes"))
    assert sorted(listed) == sorted(program.commands)


def test_the_interface_lists_the_environment_variables(interface, root):
    source = "".join(path.read_text("utf-8") for path in (root / "src").rglob("*.py"))
    variable = re.compile(r"\bSHELFTALK_[A-Z_]*[A-Z]\b")
    assert set(variable.findall(interface.prose)) == set(variable.findall(source))
