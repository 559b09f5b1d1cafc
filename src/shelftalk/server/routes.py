"""The routes for conversations and the catalogue. They only pass requests to the service."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Request, Response
from pydantic_core import to_json

from shelftalk.server import schemas
from shelftalk.server.conversations import Conversations
from shelftalk.server.departures import while_connected
from shelftalk.server.errors import documented

router = APIRouter(prefix="/api", tags=["conversations"])

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        pattern="^[ -~]*$",
        description="A message that is sent again with the same key gets the stored reply.",
    ),
]


def service(request: Request) -> Conversations:
    conversations: Conversations = request.app.state.conversations
    return conversations


@router.post("/conversations", responses=documented(503))
async def start_conversation(request: Request) -> schemas.Started:
    return schemas.Started(id=await service(request).start())


@router.post(
    "/conversations/{id}/messages",
    response_model=schemas.Reply,
    responses=documented(400, 404, 409, 422, 503),
)
async def send_message(
    request: Request, id: str, message: schemas.Message, key: IdempotencyKey = None
) -> Response:
    """The turn is committed before it is answered."""
    turn = service(request).say(id, message.text, message.events, key or None)
    return _json(await while_connected(request, turn))


@router.get(
    "/conversations/{id}", response_model=schemas.Transcript, responses=documented(404, 422, 503)
)
async def read_conversation(request: Request, id: str) -> Response:
    return _json(await service(request).transcript(id))


@router.delete("/conversations/{id}", status_code=204, responses=documented(404, 422, 503))
async def delete_conversation(request: Request, id: str) -> None:
    await service(request).delete(id)


@router.get("/catalog", responses=documented())
async def describe_catalog(request: Request) -> schemas.CatalogInfo:
    return await service(request).catalog_info()


def _json(body: dict[str, Any]) -> Response:
    """Sent as it was stored. The tests, and not each request, hold it to its schema."""
    return Response(to_json(body), media_type="application/json")
