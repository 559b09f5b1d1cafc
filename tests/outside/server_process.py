"""The real `shelftalk serve`, in a process of its own on a free loopback port."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import httpx2


def eventually(condition, seconds=60):
    """Wait until the condition gives something true, and give that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Talking:
    """Shortcuts over an HTTP client."""

    def __init__(self, client):
        self.client = client

    def start(self):
        response = self.client.post("/api/conversations")
        assert response.status_code == 200, response.text
        return response.json()["id"]

    def say(self, conversation, text="", *, events=(), key=None):
        return self.client.post(
            f"/api/conversations/{conversation}/messages",
            json={"text": text, "events": list(events)},
            headers={"Idempotency-Key": key} if key else {},
        )

    def reply(self, conversation, text="", **rest):
        response = self.say(conversation, text, **rest)
        assert response.status_code == 200, response.text
        return response.json()

    def turns(self, conversation):
        return self.client.get(f"/api/conversations/{conversation}").json()["turns"]


class ServerProcess(Talking):
    """Flags in `arguments` override the defaults: no encoder, and SQLite in `folder`."""

    def __init__(self, folder, catalog, *arguments, env=None, python=sys.executable):
        folder.mkdir(parents=True, exist_ok=True)
        self._log = folder / "server.log"
        self.db = f"sqlite:///{folder / 'conversations.db'}"
        command = [python, "-m", "shelftalk", "serve", *([catalog] if catalog else [])]
        command += ["--port", "0", "--encoder", "none", "--db", self.db, *arguments]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | (env or {}),
                start_new_session=True,
            )
        try:
            self.url = eventually(self._address, seconds=180)
        except BaseException:
            self.kill()
            raise
        super().__init__(httpx2.Client(base_url=self.url, timeout=60, trust_env=False))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def log(self):
        """All that it has printed."""
        return self._log.read_text(errors="replace")

    def stop(self, how=signal.SIGTERM):
        """Ask it to stop, and give its exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.kill()
            raise
        finally:
            self.client.close()

    def kill(self):
        """End it and its workers with SIGKILL."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _address(self):
        assert self.process.poll() is None, self.log()
        found = re.search(r"^Serving at (http://\S+)\s", self.log(), re.MULTILINE)
        return found and found[1]
