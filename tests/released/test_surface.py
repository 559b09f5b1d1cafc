"""What programs may rely on. `surface.txt` only grows: a line in it is a promise."""

import inspect
from pathlib import Path

import pytest
import typer

import shelftalk
from shelftalk.app.studies import read_study
from shelftalk.app.sweeping.plans import shipped_plans
from shelftalk.app.sweeping.settings import PROTOCOLS
from shelftalk.cli.program import app
from shelftalk.methods.registry import method_names
from shelftalk.server import ServerSettings, create_app

PROMISED = Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()


def commands(command=None, name="shelftalk"):
    command = command or typer.main.get_command(app)
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def command_line():
    for name, command in commands():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        yield from (f"{name} argument {n}: {one.name}" for n, one in enumerate(arguments, 1))
        for option in (one for one in command.params if one not in arguments):
            yield from (f"{name} {flag}{' (required)' * option.required}" for flag in option.opts)


def parameters(name, function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        how = "by name" if one.kind is one.KEYWORD_ONLY else f"at {place}"
        yield f"{name}({one.name}) {how}{', required' * (one.default is one.empty)}"


def python():
    yield from (f"shelftalk.{name}" for name in shelftalk.__all__)
    yield from parameters("load", shelftalk.load)
    yield from parameters("Conversation", shelftalk.Conversation)
    yield from parameters("Conversation.say", shelftalk.Conversation.say)
    yield from (f"Action.{action.name} == {action.value}" for action in shelftalk.Action)
    for name in ("Conversation", "Item", "Reply", "Training", "Turn"):
        yield from (f"{name}.{one}" for one in dir(getattr(shelftalk, name)) if one[0] != "_")


def names():
    yield from (f"method {name}" for name in method_names())
    yield from (f"plan {name}" for name in shipped_plans())
    for protocol, settings in PROTOCOLS.items():
        yield from (f"protocol {protocol}: {key}" for key in settings.model_fields)


def routes(catalog, folder):
    study = {"methods": ("dreams", "greedy"), "study": read_study(None)}
    settings = ServerSettings(catalog=str(catalog), encoder="none", db=f"{folder}/db", **study)
    described = create_app(settings).openapi()
    for path, operations in described["paths"].items():
        yield from (f"{verb.upper()} {path}" for verb in operations)


@pytest.mark.filterwarnings("ignore:.*different tasks")
def test_nothing_is_taken_away_or_exposed_by_accident(small_shop, tmp_path):
    found = {*python(), *command_line(), *names(), *routes(small_shop, tmp_path)}
    assert sorted(set(PROMISED) - found) == [], "programs that use these would break"
    assert sorted(found - set(PROMISED)) == [], "to promise these, add them to surface.txt"


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=[n for n, _ in commands()])
def test_each_help_has_an_example_of_its_command(name, command):
    assert f"  {name} " in command.help.partition("Examples:")[2]
