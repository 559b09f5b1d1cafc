"""The routes for participants. They exist only on a server that runs a study."""

from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Header, Request

from shelftalk.evaluation.study.definition import StudyFile
from shelftalk.server import schemas
from shelftalk.server.departures import while_connected
from shelftalk.server.errors import documented
from shelftalk.server.routes import IdempotencyKey
from shelftalk.server.study.schemas import Invitation, Rating, Standing
from shelftalk.server.study.service import Study

_router = APIRouter(tags=["study"])
_PARTICIPANT = "/api/study/participants/{id}"
_CONVERSATION = f"{_PARTICIPANT}/conversations/{{position}}"

JoiningKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=16,
        max_length=200,
        pattern="^[ -~]*$",
        description="The same key gives the same participant, so it must be unguessable.",
    ),
]


def add_study(app: FastAPI, file: StudyFile) -> None:
    app.state.study = Study(file, app.state.conversations)
    app.include_router(_router)


def _study(request: Request) -> Study:
    study: Study = request.app.state.study
    return study


@_router.get("/api/study", responses=documented())
async def describe_study(request: Request) -> Invitation:
    return await _study(request).invitation()


@_router.post("/api/study/participants", responses=documented(422, 503))
async def join_study(request: Request, key: JoiningKey = None) -> Standing:
    """Call it once the person has consented."""
    return await _study(request).join(key)


@_router.get(_PARTICIPANT, responses=documented(404, 422, 503))
async def read_standing(request: Request, id: str) -> Standing:
    return await _study(request).standing(id)


@_router.delete(_PARTICIPANT, status_code=204, responses=documented(404, 422, 503))
async def withdraw(request: Request, id: str) -> None:
    """Erase their conversations and answers. Only the fact that someone withdrew is kept."""
    await _study(request).withdraw(id)


@_router.get(
    _CONVERSATION, response_model=schemas.Transcript, responses=documented(404, 409, 422, 503)
)
async def read_study_conversation(request: Request, id: str, position: int) -> dict[str, Any]:
    return await _study(request).transcript(id, position)


@_router.post(
    f"{_CONVERSATION}/messages",
    response_model=schemas.Reply,
    responses=documented(400, 404, 409, 422, 503),
)
async def send_study_message(
    request: Request, id: str, position: int, message: schemas.Message, key: IdempotencyKey = None
) -> dict[str, Any]:
    """The reply's `state` and `trace` are blank, since they would betray the method."""
    turn = _study(request).say(id, position, message.text, message.events, key or None)
    return await while_connected(request, turn)


@_router.put(f"{_CONVERSATION}/rating", responses=documented(400, 404, 409, 422, 503))
async def rate_conversation(request: Request, id: str, position: int, rating: Rating) -> Standing:
    """It is committed before it is answered. Sending it again changes nothing."""
    return await _study(request).rate(id, position, rating)
