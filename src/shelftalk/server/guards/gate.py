"""The checks that every request passes before it reaches a route."""

import hashlib
import hmac
import math
import time
from functools import partial

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shelftalk.errors import warn
from shelftalk.server.errors import Refusal, error_response
from shelftalk.server.guards import headers as response_headers
from shelftalk.server.guards.clients import (
    client_of,
    from_untrusted_proxy,
    host_name,
    is_local,
    is_loopback,
)
from shelftalk.server.guards.paths import is_for_embeds, is_for_participants, is_public
from shelftalk.server.guards.rates import RateLimit
from shelftalk.server.guards.settings import GuardSettings
from shelftalk.server.guards.sharing import rate_table

Headers = dict[str, str]
_READS = ("GET", "HEAD")
_COUNTER = "shelftalk.count"


class Gate:
    """Plain ASGI middleware. `host` is the address that the server was told to listen on."""

    def __init__(self, app: ASGIApp, settings: GuardSettings, host: str) -> None:
        self._app, self._settings = app, settings
        self._key = _digest(settings.key.get_secret_value()) if settings.key else None
        self._rate = RateLimit(settings.rate_limit, rate_table()) if settings.rate_limit else None
        self._private = is_loopback(host) and not settings.proxies
        self._warned_of_proxy = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = _headers(scope)
        public = scope["method"] in _READS and is_public(scope["path"])
        origin = _foreign_origin(headers)
        welcome = origin is not None and not {origin, "*"}.isdisjoint(self._settings.origins)
        if origin and welcome:
            extra = response_headers.shared_with(origin)
        else:
            extra = response_headers.PRIVATE
        send = response_headers.adding(response_headers.PUBLIC if public else extra, send)

        app = self._app
        try:
            self._check_host(scope, headers)
            if origin is not None and not welcome and scope["method"] not in _READS:
                raise Refusal(403, "forbidden", _UNWELCOME)
            if welcome and scope["method"] == "OPTIONS":
                asked = headers.get("access-control-request-headers", "")
                app = Response(status_code=204, headers=response_headers.preflight(asked))
            elif not public:
                self._check_rate(scope, headers)
                self._check_key(scope["path"], headers, welcome)
                receive = await self._bounded(scope, headers, receive)
        except Refusal as refusal:
            app = error_response(refusal.status, refusal.kind, str(refusal), refusal.headers)
        except ClientDisconnect:
            return None
        return await app(scope, receive, send)

    def _check_host(self, scope: Scope, headers: Headers) -> None:
        """Any site can point its own name at 127.0.0.1, and so pass for the server's own page."""
        listening = (scope.get("server") or [""])[0]
        if not (self._settings.hosts or (self._private and is_loopback(listening))):
            return
        host = headers.get("host", "localhost")
        if not (is_local(host) or host_name(host) in self._settings.hosts):
            raise Refusal(403, "forbidden", _UNKNOWN_HOST)

    def _check_rate(self, scope: Scope, headers: Headers) -> None:
        if self._rate is None:
            return
        peer, proxies = (scope.get("client") or [""])[0], self._settings.proxies
        relayed = from_untrusted_proxy(peer, headers, scope.get("http_version", ""), proxies)
        if relayed and not self._warned_of_proxy:
            self._warned_of_proxy = True
            warn(_UNKNOWN_PROXY)
        if client := client_of(peer, headers.get("x-forwarded-for", ""), proxies, relayed):
            scope[_COUNTER] = partial(_count, self._rate, client)
            charge(scope, 1)

    def _check_key(self, path: str, headers: Headers, welcome: bool) -> None:
        if self._key is None or is_for_participants(path) or (welcome and is_for_embeds(path)):
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            message = "This server needs its key. Send the header Authorization: Bearer KEY."
        elif not hmac.compare_digest(_digest(given.strip()), self._key):
            message = "That is not this server's key."
        else:
            return
        raise Refusal(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})

    async def _bounded(self, scope: Scope, headers: Headers, receive: Receive) -> Receive:
        """A stated length is judged unread. A chunked body is read here, as far as the limit."""
        if "transfer-encoding" not in headers:
            self._check_size(int(headers.get("content-length", 0)))
            return receive
        body = bytearray()
        async for chunk in Request(scope, receive).stream():
            self._check_size(len(body) + len(chunk))
            body += chunk
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return receive_again

    def _check_size(self, size: int) -> None:
        if size > (most := self._settings.max_body):
            raise Refusal(413, "too_large", f"The request is over {most:,} bytes. Send less.")


_UNWELCOME = "Pages on that site may not use this server. Its owner can add --allow-origin."
_UNKNOWN_HOST = (
    "This server does not answer to that name. Its owner can add --allow-host, or --trust-proxy "
    "if it is behind a proxy."
)
_UNKNOWN_PROXY = (
    "A request came through a proxy that is not trusted, so all its visitors share one rate limit. "
    "Have it send X-Forwarded-For, and give its address to --trust-proxy."
)


def charge(scope: Scope, requests: int) -> None:
    """Count against the client's rate limit. A route adds to this for unusual work."""
    if requests and (count := scope.get(_COUNTER)):
        count(requests)


def _count(rate: RateLimit, client: bytes, requests: int) -> None:
    if wait := math.ceil(rate.wait(client, time.monotonic_ns(), requests)):
        message = f"Too many requests. Try again in {wait} second{'s' * (wait > 1)}."
        raise Refusal(429, "rate_limit", message, {"Retry-After": str(wait)})


def _headers(scope: Scope) -> Headers:
    """Repeated ones are joined, since a proxy may add its X-Forwarded-For as a second line."""
    headers: Headers = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        joins = name in headers and name != "content-length"
        headers[name] = f"{headers[name]}, {value}" if joins else value
    return headers


def _foreign_origin(headers: Headers) -> str | None:
    """The site whose page sent the request, unless that is the server's own or there is none."""
    origin = headers.get("origin")
    # Browsers say so themselves on HTTPS and localhost, which holds if a proxy changes Host.
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return None
    return None if origin.partition("://")[2] == headers.get("host", "").lower() else origin


def _digest(key: str) -> bytes:
    """Digests are all of one length, so comparing them does not give away the key's."""
    return hashlib.sha256(key.encode()).digest()
