"""`shelftalk serve` as a process: starting, waiting on a model, and stopping."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from server_process import eventually

from shelftalk.cli import main


def is_closed(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) != 0


@pytest.fixture
def held_model(scripted_llm):
    """A model that answers nothing until it is released."""
    scripted_llm.release, scripted_llm.waiting = Event(), []

    def wait(request):
        scripted_llm.waiting.append(request)
        scripted_llm.release.wait(60)
        return "{}"

    scripted_llm.reply_with(wait)
    yield scripted_llm
    scripted_llm.release.set()


def test_it_listens_on_loopback_and_says_where(running_server):
    assert running_server.url.startswith("http://127.0.0.1:")
    assert "conversations.db" in running_server.log()


def test_a_busy_port_is_reported_before_the_catalogue_is_read(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "missing.csv", "--port", port, "--db", str(tmp_path / "a.db")]) == 2
    assert f"Port {port} is in use" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--method", "nonesuch"], "nonesuch"),
        (["--method", "dreams", "--method", "bm25", "--set", "list_size=2"], "which method"),
        (["--expire-after", "soon"], "--expire-after"),
        (["--expire-after", "0d"], "--expire-after"),
        (["--workers", "0"], "--workers"),
    ],
)
def test_a_mistake_gets_one_message(small_shop, tmp_path, capsys, flags, cause):
    usual = ["--port", "0", "--encoder", "none", "--db", str(tmp_path / "a.db")]
    assert main(["serve", str(small_shop), *usual, *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_other_commands_import_neither_the_servers_libraries_nor_evaluation(small_shop):
    script = (
        "import sys; from shelftalk.cli import main; main(['--help']); main(['serve', '--help']);"
        f"main(['chat', {str(small_shop)!r}, '--encoder', 'none', '--json']);"
        "heavy = {'fastapi', 'starlette', 'uvicorn', 'sqlalchemy', 'alembic', 'prometheus_client'};"
        "heavy.add('shelftalk.evaluation');"
        "sys.exit(' '.join(heavy & sys.modules.keys()) or None)"
    )
    run = subprocess.run([sys.executable, "-c", script], input=b"a coat\n", capture_output=True)
    assert run.returncode == 0, run.stderr
    assert b"Rain Jacket" in run.stdout


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_slow_turns_block_nobody_and_are_finished_at_a_shutdown(start_server, held_model, how):
    server = start_server("--llm", "slow", "--base-url", held_model.url)
    chats = [server.start() for _ in range(12)]
    with ThreadPoolExecutor(len(chats)) as users:
        turns = [users.submit(server.reply, chat, "a coat") for chat in chats]
        eventually(lambda: len(held_model.waiting) == len(chats))
        assert server.client.get("/healthz").status_code == 200
        assert server.turns(server.start()) == []

        server.process.send_signal(how)
        eventually(lambda: is_closed(server.url))
        held_model.release.set()
        assert all(turn.result()["items"] for turn in turns)
    assert server.process.wait(30) == 0
    assert "Traceback" not in server.log()


def test_workers_share_conversations_and_end_with_their_supervisor(start_server):
    server = start_server("--workers", "2")
    chat = server.start()

    def send(number):
        topic = {"kind": "topic", "text": f"t{number // 2}"}
        return server.say(chat, events=[topic], key=str(number // 2))

    with ThreadPoolExecutor(16) as users:
        responses = list(users.map(send, range(16)))
    assert {response.status_code for response in responses} <= {200, 409}
    answered = {f"t{at // 2}" for at, response in enumerate(responses) if response.is_success}
    turns = server.turns(chat)
    assert len(turns) == 2 * len(answered)
    assert set(turns[-1]["state"]["topics"]) == answered

    os.kill(server.process.pid, signal.SIGKILL)
    eventually(lambda: is_closed(server.url))


def test_idle_conversations_expire(app_client):
    server = app_client(expire_after=timedelta(seconds=1))
    path = f"/api/conversations/{server.start()}"
    eventually(lambda: server.client.get(path).status_code == 404)
