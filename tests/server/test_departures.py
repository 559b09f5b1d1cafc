"""Work stops when its client has gone."""

import json
import socket
import threading
from urllib.parse import urlsplit

from server_process import eventually


def sent(server, path, body):
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
    data = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    connection.sendall(f"{head}\r\nContent-Length: {len(data)}\r\n\r\n{data}".encode())
    return connection


def test_a_model_call_is_given_up_and_nothing_is_stored(start_server, scripted_llm):
    released = threading.Event()
    scripted_llm.reply_with(
        lambda request: "1. Silk Dress" if "drizzle" in str(request) or released.wait(120) else ""
    )
    model = "--llm", "m", "--base-url", scripted_llm.url, "--llm-set", "concurrency=1"
    server = start_server("--method", "zero-shot", *model, "--llm-set", "timeout=100")
    conversation = server.start()
    try:
        with sent(server, f"/api/conversations/{conversation}/messages", {"text": "a gown"}):
            eventually(lambda: scripted_llm.requests)
        with sent(server, "/v1/chat/completions", {"messages": [{"role": "user", "content": "a"}]}):
            eventually(lambda: len(scripted_llm.requests) == 2)
        # The one slot is free, although the model has answered neither.
        server.reply(conversation, "for drizzle")
    finally:
        released.set()
    assert [turn["text"] for turn in server.turns(conversation)[::2]] == ["for drizzle"]
    assert server.log().count(" 499 ") == 2
    assert "failed" not in server.log()


def test_a_history_is_not_played_to_its_end(start_server, outside_method, tmp_path):
    (gate := tmp_path / "gate").mkdir()
    server = start_server("--method", "troubled:Gated", env={"GATE": str(gate)})
    messages = [{"role": role, "content": "hello"} for role in ("user", "assistant") * 30][:-1]
    with sent(server, "/v1/chat/completions", {"messages": messages}):
        eventually((gate / "1").exists)
    eventually(lambda: " 499 " in server.log())
    (gate / "open").touch()
    server.reply(server.start(), "hello")
    server.stop()
    assert {file.name for file in gate.iterdir()} == {"open", "1"}
