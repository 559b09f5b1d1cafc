"""Putting the guards around an application."""

from typing import Any

from fastapi import FastAPI

from shelftalk.server.guards.gate import Gate
from shelftalk.server.guards.paths import is_for_participants, is_public
from shelftalk.server.guards.record import Failsafe, Recorder
from shelftalk.server.guards.settings import GuardSettings


def protect(app: FastAPI, settings: GuardSettings, host: str) -> None:
    # The last one added is the first to see a request.
    app.add_middleware(Failsafe)
    app.add_middleware(Gate, settings, host)
    app.add_middleware(Recorder)
    if settings.key:
        _describe_key(app)


def _describe_key(app: FastAPI) -> None:
    """The framework knows only of the keys that it checks itself."""
    describe = app.openapi

    def describe_with_key() -> dict[str, Any]:
        description = describe()
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in description["paths"].items():
            if not (is_public(path) or is_for_participants(path)):
                for operation in operations.values():
                    operation["security"] = [{"key": []}]
        return description

    app.openapi = describe_with_key  # type: ignore[method-assign]
