"""How a request fails: always as {"error": {"message", "type"}}."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from shelftalk.errors import ShelftalkError
from shelftalk.language.wording.terms import shortened
from shelftalk.server.store import Conflict, Missing, Unavailable

CLIENT_LEFT = 499
"""nginx's number for it."""

_log = logging.getLogger(__name__)
_MEANINGS = {
    400: "The body cannot be read.",
    401: "The API key is missing or wrong.",
    403: "This origin or host is not allowed.",
    404: "There is no such conversation.",
    409: "Another message was answered first. Nothing was stored; send it again.",
    413: "The body is too large.",
    422: "The request is not valid. Nothing was stored.",
    429: "Too many requests (see Retry-After), or too many turns in this conversation.",
    503: "The database or the method cannot answer now. Try again.",
}
_LONGEST_MESSAGE = 300


class ErrorDetail(BaseModel):
    message: str = Field(description="The cause and the remedy, for people.")
    type: str = Field(description="The kind of error, for programs.")


class Error(BaseModel):
    error: ErrorDetail


class Refusal(ShelftalkError):
    """Raised anywhere under a route, it becomes the response."""

    def __init__(
        self, status: int, kind: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.kind, self.headers = status, kind, headers


def invalid(message: str) -> Refusal:
    return Refusal(422, "invalid_request", message)


@contextmanager
def reporting_failure(method: str) -> Iterator[None]:
    """A method's error may name a model's server or a key, so it is for the log alone."""
    try:
        yield
    except ShelftalkError as error:
        _log.warning("The method %s could not reply. %s", method, error)
        message = "I cannot answer that just now. Try again in a moment."
        raise Refusal(503, "method_failed", message, {"Retry-After": "5"}) from None


def error_response(
    status: int, kind: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    # Escaped to ASCII, since a message may quote text that is not valid Unicode.
    body = json.dumps({"error": {"message": message, "type": kind}})
    return Response(body, status, headers, media_type="application/json")


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: these errors, and those that any route may give."""
    return {
        status: {"model": Error, "description": _MEANINGS[status]}
        for status in sorted({401, 403, 413, 429, *statuses})
    }


def handle_errors(app: FastAPI) -> None:
    for kind in (Refusal, Missing, Conflict, Unavailable, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _respond)


async def _respond(_: Request, error: Exception) -> Response:
    match error:
        case Refusal():
            return error_response(error.status, error.kind, str(error), error.headers)
        case Missing():
            return error_response(404, "not_found", str(error))
        case Conflict():
            return error_response(409, "conflict", str(error))
        case RequestValidationError():
            return error_response(422, "invalid_request", _first_fault(error))
        case HTTPException():
            kind = HTTPStatus(error.status_code).name.lower()
            return error_response(error.status_code, kind, error.detail, error.headers)
    # The store's own message names the database, which is no business of a client's.
    _log.warning("%s", error)
    message = "The database cannot be used. Try again in a moment."
    return error_response(503, "unavailable", message, {"Retry-After": "2"})


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid" or tuple(fault["loc"]) == ("body",):
        return "The body must be a JSON object, sent with Content-Type: application/json."
    place = ".".join(map(str, fault["loc"][1:]))
    return shortened(f"{place}: {fault['msg']}.", _LONGEST_MESSAGE)
