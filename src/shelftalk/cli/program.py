"""The `shelftalk` program: its commands, and how it reports mistakes."""

import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from shelftalk import __version__
from shelftalk.cli.accept import accept
from shelftalk.cli.agree import agree
from shelftalk.cli.chat import chat
from shelftalk.cli.conversations import conversations
from shelftalk.cli.data import data
from shelftalk.cli.doctor import doctor
from shelftalk.cli.eval import evaluate
from shelftalk.cli.index import index
from shelftalk.cli.inspect import inspect
from shelftalk.cli.output import complain
from shelftalk.cli.report import report
from shelftalk.cli.reprompt import reprompt
from shelftalk.cli.serve import serve
from shelftalk.cli.simulate import simulate
from shelftalk.cli.studies import WithStudy
from shelftalk.cli.sweep import sweep
from shelftalk.cli.train import train
from shelftalk.errors import ShelftalkError, ShelftalkWarning

_USER_MISTAKE = 2

# Help is plain text because importing rich would double the time that it takes.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(chat)
app.command(cls=WithStudy)(serve)
app.command()(accept)
app.command()(inspect)
app.command()(index)
app.command()(train)
app.command()(data)
app.command("eval")(evaluate)
app.command()(simulate)
app.command()(reprompt)
app.command()(sweep)
app.command()(report)
app.command()(agree)
app.command()(doctor)
app.add_typer(conversations, name="conversations")


@app.callback(invoke_without_command=True)
def shelftalk(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Find things in any catalogue by talking. No key, no training.

    \b
    Examples:
      shelftalk chat                 try it on the starter catalogue
      shelftalk chat shop.csv        chat with your own file
      shelftalk serve shop.csv       put it on a web page, with an API
      shelftalk inspect shop.csv     see how its columns are read
      shelftalk eval --help          compare methods
    """
    if version:
        print(f"shelftalk {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status."""
    _tolerate_any_encoding()
    try:
        with _plain_warnings():
            return app(arguments, prog_name="shelftalk", standalone_mode=False) or 0
    except ShelftalkError as error:
        complain("error", error)
    except typer.TyperException as error:
        complain("error", _usage_message(error))
    return _USER_MISTAKE


def _usage_message(error: typer.TyperException) -> str:
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "shelftalk"
    message = error.format_message()
    stop = "" if message.endswith((".", "?")) else "."
    return f"{message}{stop} See '{command} --help'."


def _tolerate_any_encoding() -> None:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Show our own warnings without Python's file and line, whatever filters are set."""
    with warnings.catch_warnings(action="default", category=ShelftalkWarning):
        show_other = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *rest: Any, **named: Any) -> None:
            if issubclass(category, ShelftalkWarning):
                complain("warning", message)
            else:
                show_other(message, category, *rest, **named)

        warnings.showwarning = show
        yield
