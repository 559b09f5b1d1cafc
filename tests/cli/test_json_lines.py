import io
import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from shelftalk.app import load, open_catalog
from shelftalk.cli.json_lines import answer_lines
from shelftalk.cli.session import Session

COMMANDS = [b"/new", b"/undo", b"/state", b"/why", b"/help", b"/quit", b"/nope", b"/"]


@pytest.fixture
def replies(run, chat_arguments):
    def replies(*lines):
        status, out, _ = run(*chat_arguments, "--json", typed="\n".join(lines).encode())
        assert status == 0
        return [json.loads(line) for line in out.splitlines()]

    return replies


@pytest.fixture
def process(chat_arguments):
    """A real process whose locale is ASCII, with buffered pipes."""
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with subprocess.Popen(
        [sys.executable, "-m", "shelftalk", *chat_arguments, "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | ascii_only | {"PYTHONUNBUFFERED": ""},
    ) as started:
        yield started


def test_the_reply_has_the_documented_shape(replies):
    (reply,) = replies("wool")
    assert reply.keys() == {
        "text",
        "action",
        "asks",
        "items",
        "suggestions",
        "missing",
        "table",
        "state",
    }
    assert (reply["action"], reply["asks"], reply["suggestions"]) == ("recommend", None, ["Wool"])
    first = reply["items"][0]
    assert first.keys() == {"id", "title", "fields", "reasons"}
    assert (first["id"], first["title"], first["reasons"]) == ("A1", "Café Coat", [])
    assert (first["fields"]["price"], first["fields"]["category"]) == (120, ["Coats"])
    assert "wool" in json.dumps(reply["state"])


def test_nothing_is_printed_before_the_first_line(replies):
    assert replies() == []


def test_new_forgets_everything(replies):
    first, _, new, again = replies("wool", "silk", "/new", "wool")
    assert (new["action"], new["items"]) == ("other", [])
    assert again == first


def test_commands_stay_out_of_the_conversation(replies):
    *_, with_commands = replies("wool", "/why", "/state", "/nope", "silk", "/UNDO", "linen")
    assert with_commands == replies("wool", "linen")[-1]


def test_a_message_may_start_with_a_slash(replies):
    assert replies("/r/fashion says wool")[0]["action"] == "recommend"


def test_a_method_that_prints_or_refuses_keeps_the_lines_in_step(replies):
    _, refused, after = replies("print", "refuse", "wool")
    assert refused["text"] == "I refuse. Say something else."
    assert after["action"] == "recommend"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)
@given(st.lists(st.sampled_from(COMMANDS) | st.binary() | st.text().map(str.encode)))
@example([b"", b"\xff\xfe", "🙂\u2028\x85".encode(), b"a\rb\r", b"word " * 200_000])
def test_every_line_gets_exactly_one_line(small_shop, outside_method, lines):
    catalog = open_catalog(small_shop)
    session = Session(catalog, load(catalog, method=outside_method, encoder="none"))
    typed, output = b"".join(line + b"\n" for line in lines), io.BytesIO()
    answer_lines(session, io.BytesIO(typed), output)
    answers = [json.loads(line) for line in output.getvalue().decode().splitlines()]
    assert len(answers) == typed.count(b"\n")
    assert all(answer["text"] for answer in answers)


def test_replies_are_flushed_and_utf8_in_any_locale(process):
    process.stdin.write("crêpe\n".encode())
    process.stdin.flush()
    reply = json.loads(process.stdout.readline().decode())
    assert "crêpe" in json.dumps(reply["state"], ensure_ascii=False)
    assert process.communicate() == (b"", b"")
    assert process.returncode == 0


def test_a_reader_that_leaves_causes_no_noise(process):
    process.stdout.close()
    process.stdin.write(b"wool\n")
    process.stdin.close()
    assert process.stderr.read() == b""
