"""A model server on loopback that answers as it is told, for tests and benchmarks.

with ScriptedServer() as server:
    server.reply_with(lambda request: {"genre": "comedy"})
    llm = connect(LLMSettings(model="any", base_url=server.url))
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An HTTP answer as it stands. A body that is not a string is sent as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop", usage=None, **fields):
    """A reply with quirks. `fields` join the message, as reasoning="..." does."""
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return Raw(200, {"choices": [choice], "usage": usage})


def error(status, message="It went wrong.", headers=None, **fields):
    """An error in OpenAI's shape. `fields` join it, as code="..." and param="..." do."""
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


def schema_name(request):
    """The name of the class that the reply must fit, or None for plain text."""
    return request.get("response_format", {}).get("json_schema", {}).get("name")


class ScriptedServer:
    completion = staticmethod(completion)
    error = staticmethod(error)

    def __init__(self):
        self.requests = []
        """The bodies, oldest first."""
        self.headers = []
        self.paths = []
        self.delay = 0.0
        self.most_at_once = 0
        self._open = 0
        self._script = lambda request: "OK"
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def reply_with(self, script):
        """`script` is a reply, or a function from a request's body to one.

        A reply is a string, a dict to send as JSON content, None for null content, or a `Raw`.
        """
        self._script = script if callable(script) else lambda request: script

    def reply_in_turn(self, *replies):
        """The last reply is repeated."""
        left = list(replies)
        self.reply_with(lambda request: left.pop(0) if len(left) > 1 else left[0])

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, path, headers, request):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
            self._open += 1
            self.most_at_once = max(self.most_at_once, self._open)
        try:
            time.sleep(self.delay)
            reply = self._script(request)
        finally:
            with self._lock:
                self._open -= 1
        if isinstance(reply, Raw):
            return reply
        content = reply if isinstance(reply, str | None) else json.dumps(reply)
        texts = {"prompt_tokens": prompt_of(request), "completion_tokens": content or ""}
        return completion(content, usage={name: len(text) // 3 for name, text in texts.items()})


class _Http(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(self.path, headers, request)
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        described = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        try:
            self.send_response(reply.status)
            for name, value in (described | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            # The client has timed out.
            return

    def log_message(self, *_):
        return
