import io
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rich.console import Console

from shelftalk.cli.terminal import show
from shelftalk.dialogue import Item


@pytest.fixture
def transcript(run, chat_arguments):
    def transcript(*lines):
        status, out, err = run(*chat_arguments, typed="\n".join(lines).encode())
        assert (status, err) == (0, "")
        return out

    return transcript


def shown(text, items=(), colour=None):
    file = io.StringIO()
    console = Console(file=file, width=30, color_system=colour, force_terminal=bool(colour))
    show(console, text, items)
    return file.getvalue()


def test_the_welcome_gives_the_size_and_an_example(transcript):
    welcome = transcript()
    assert "I know 6 " in welcome and "Dresses" in welcome


def test_a_piped_chat_shows_both_sides_until_quit(transcript):
    out = transcript("wool", "/quit", "silk")
    assert "you> wool\n\nHere:\n  1. Café Coat - in stock\n" in out
    assert out.rstrip().endswith("Goodbye.")


def test_why_shows_what_was_weighed(transcript):
    rows = [line.split() for line in transcript("wool", "/why").splitlines()]
    assert ["Prior", "Visits", "Value", "Action"] in rows
    assert ["0.25", "1,200", "0.750", "*", "recommend"] in rows
    assert ["0.75", "80", "0.500", "ask", "category"] in rows
    assert ["0.125", "*", "as", "said"] in rows
    assert ["Nothing", "was", "ruled", "out."] in rows


def test_state_follows_undo(transcript):
    state = transcript("wool", "silk", "/undo", "/state").rpartition("/state")[2]
    assert "wool" in state and "silk" not in state


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("/why", "not decided"),
        ("/undo", "nothing to undo"),
        ("/help", "take back"),
        ("/nope", "/help, /quit"),
    ],
)
def test_commands_work_before_any_message(transcript, command, answer):
    assert answer in " ".join(transcript(command).split())


def test_ctrl_c_at_the_prompt_leaves_quietly(transcript, monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupted)
    assert "I know" in transcript()


def test_list_lines_wrap_under_their_title():
    assert shown("1. Emma - a comedy of manners set in Surrey") == (
        "  1. Emma - a comedy of\n     manners set in Surrey\n\n"
    )


def test_the_whole_title_is_bold():
    out = shown("1. Up - Down - fun", [Item("1", "Up"), Item("2", "Up - Down")], "standard")
    assert "\x1b[1mUp - Down\x1b[0m - fun" in out


def test_markup_stays_text():
    assert shown("[red]x[/] :smile: [/oops]") == "[red]x[/] :smile: [/oops]\n\n"


@given(st.text())
@example("1. \x1b[2J\x9b31m\x1b]0;title\x07\r\b\u202e")
def test_no_control_character_reaches_the_terminal(text):
    out = shown(text, [Item("1", text)]).replace("\n", "")
    assert not any(unicodedata.category(letter) == "Cc" or letter == "\u202e" for letter in out)
