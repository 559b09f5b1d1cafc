"""The chat as a person sees it."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from shelftalk.cli.output import printable
from shelftalk.cli.session import Session
from shelftalk.dialogue import Item

_PROMPT = "you> "
_WIDEST = 100
_NARROWEST = 20
_NUMBER = re.compile(r"\d+\. ")
_LABELS = re.compile(r" +\S.*  (?=\S)")
"""The columns of an indented table row, up to its last."""


def converse(session: Session) -> None:
    """Chat until the user quits, presses Ctrl-C or ends the input."""
    console = Console()
    if sys.stdin.isatty():
        _edit_lines(session.commands)
    show(console, session.welcome())
    try:
        while not session.has_quit:
            reply = session.answer(_read_line())
            console.print()
            show(console, reply.text, reply.items)
    except (EOFError, KeyboardInterrupt):
        console.print()


def show(console: Console, text: str, items: Sequence[Item] = ()) -> None:
    """Print a reply, wrapped. It is passed as `Text`, so nothing in it is read as markup."""
    for line in text.split("\n"):
        margin, body = _layout(printable(line), items)
        width = max(min(console.width, _WIDEST) - margin.cell_len, _NARROWEST)
        for piece in body.wrap(console, width):
            piece.rstrip()
            console.print(margin + piece, soft_wrap=True)
            margin = Text(" " * margin.cell_len)
    console.print()


def _layout(line: str, items: Sequence[Item]) -> tuple[Text, Text]:
    """Split a line into a margin and the body that wraps beside it."""
    if number := _NUMBER.match(line):
        body = Text(line[number.end() :])
        titles = (printable(item.title) for item in items)
        body.stylize(
            "bold", 0, max((len(t) for t in titles if body.plain.startswith(t)), default=0)
        )
        return Text.assemble("  ", (number[0], "cyan")), body
    if labels := _LABELS.match(line):
        return Text(labels[0]), Text(line[labels.end() :])
    return Text(), Text(line)


def _read_line() -> str:
    if sys.stdin.isatty():
        return input(_PROMPT)
    # No terminal echoes piped input, and the transcript should show both sides.
    line = input()
    print(_PROMPT + printable(line))
    return line


def _edit_lines(commands: Iterable[str]) -> None:
    """Give `input` editing, history and completion of commands, where readline exists."""
    with suppress(ImportError):
        import readline

        def complete(start: str, position: int) -> str | None:
            matches = [command for command in commands if command.startswith(start)]
            return matches[position] if position < len(matches) else None

        readline.set_completer(complete)
        readline.set_completer_delims("")
        is_libedit = "libedit" in (readline.__doc__ or "")
        readline.parse_and_bind("bind ^I rl_complete" if is_libedit else "tab: complete")
