"""The routes for those who run the server: the health check and the metrics."""

from typing import Literal

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel

from shelftalk.server.errors import documented
from shelftalk.server.metrics import exposition
from shelftalk.server.routes import service

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    reload_refused: list[str] | None = None
    """Why the catalogue's new version is not served. The old one is, so the server is healthy."""


@router.get("/healthz", responses=documented(503), response_model_exclude_none=True)
async def check_health(request: Request) -> Health:
    """It gives 503 while turns cannot be stored. Being open to all, it says no more."""
    await service(request).write_check.passed()
    return Health(reload_refused=[*map(str, service(request).engines.refused)] or None)


@router.get("/metrics", response_class=PlainTextResponse, responses=documented())
def metrics() -> PlainTextResponse:
    """Counts and timings in Prometheus's text format, summed over this server's workers."""
    return PlainTextResponse(exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
