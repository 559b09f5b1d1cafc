"""A line in the log and a count for each request. Neither holds anything that the client wrote."""

import logging
import time
import traceback
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shelftalk.server.errors import CLIENT_LEFT, error_response
from shelftalk.server.guards.paths import is_public
from shelftalk.server.metrics import REQUESTS, SECONDS
from shelftalk.storage import digest

_log = logging.getLogger(__name__)
_METHODS = frozenset(HTTPMethod)


def log_to_stderr() -> None:
    """For a process that only serves. A mounted application leaves the logs alone."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    ours = logging.getLogger("shelftalk")
    ours.handlers, ours.propagate = [handler], False
    ours.setLevel(logging.INFO)


class Recorder:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), CLIENT_LEFT

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_noting_status)
        finally:
            _record(scope, status, time.perf_counter() - began)


class Failsafe:
    """Logs where a request failed, without the exception's message, which may quote a user."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun = False

        async def send_noting_start(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await self._app(scope, receive, send_noting_start)
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            _log.error("A request failed with %s at:\n%s", type(error).__name__, frames)
            if not begun:
                message = "Something went wrong on the server. Try again."
                await error_response(500, "internal", message)(scope, receive, send)
        return None


def _record(scope: Scope, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in _METHODS else "OTHER"
    # The path itself holds the conversation's id, which is all that is needed to read it.
    route = getattr(scope.get("route"), "path", "none")
    REQUESTS.labels(method, route, status).inc()
    SECONDS.labels(route).observe(seconds)
    if status < 400 and (route == "/metrics" or is_public(scope["path"])):
        return
    named = scope.get("path_params", {}).get("id")
    mark = f" conversation={digest(named)[:8]}" if named else ""
    _log.info("%s %s %d %.0fms%s", method, route, status, 1000 * seconds, mark)
