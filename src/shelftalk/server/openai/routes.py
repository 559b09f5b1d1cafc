"""The routes under /v1."""

from functools import partial

from fastapi import APIRouter, Request, Response

from shelftalk.server.departures import while_connected
from shelftalk.server.errors import documented
from shelftalk.server.guards.gate import charge
from shelftalk.server.openai import schemas
from shelftalk.server.openai.service import Completions
from shelftalk.server.openai.stream import as_events

router = APIRouter(prefix="/v1", tags=["openai"])

_EVENTS = "text/event-stream"
_STREAMED = {
    "description": "The reply. With `stream`, its chunks as events, and then `[DONE]`.",
    "content": {_EVENTS: {}},
}


@router.get("/models", responses=documented())
async def list_models() -> schemas.ModelList:
    return schemas.ModelList(data=[schemas.ModelCard()])


@router.post(
    "/chat/completions",
    response_model=schemas.ChatCompletion,
    responses={200: _STREAMED, **documented(400, 422, 503)},
)
async def complete_chat(request: Request, chat: schemas.ChatRequest) -> Response:
    """Nothing is stored: the conversation is rebuilt from `messages`."""
    completions: Completions = request.app.state.completions
    work = completions.complete(chat.messages, partial(charge, request.scope))
    completion = await while_connected(request, work)
    if not chat.stream:
        return Response(completion.model_dump_json(), media_type="application/json")
    with_usage = bool(chat.stream_options and chat.stream_options.include_usage)
    return Response(as_events(completion, with_usage), media_type=_EVENTS)
