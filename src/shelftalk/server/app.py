"""The application: its service, routes and middleware, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from shelftalk import __version__
from shelftalk.llm import connect
from shelftalk.server import operations, routes
from shelftalk.server.allowance import MeteredLLM
from shelftalk.server.conversations import Conversations
from shelftalk.server.engines import Engines
from shelftalk.server.errors import handle_errors
from shelftalk.server.guards.wiring import protect
from shelftalk.server.openai import routes as openai_routes
from shelftalk.server.openai.service import Completions
from shelftalk.server.page import add_page
from shelftalk.server.settings import ServerSettings
from shelftalk.server.store import open_store
from shelftalk.server.study.routes import add_study
from shelftalk.server.upkeep import upkeep


def create_app(settings: ServerSettings) -> FastAPI:
    """Open the database and index the catalogue, and give the ASGI application.

    Raises:
        ShelftalkError: A setting is unusable. The message names the cause and the remedy.
    """
    store = open_store(settings.db)
    llm = MeteredLLM(connect(settings.llm), store, settings.daily_calls) if settings.llm else None
    conversations = Conversations(settings, store, Engines(settings, llm))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with conversations, upkeep(settings, store, conversations.engines):
            yield

    app = FastAPI(
        title="shelftalk",
        version=__version__,
        summary="Find things in a catalogue by talking.",
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # The framework's own pages of docs load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.state.settings, app.state.conversations = settings, conversations
    app.state.completions = Completions(settings, conversations)
    handle_errors(app)

    app.include_router(routes.router)
    app.include_router(openai_routes.router)
    app.include_router(operations.router)
    add_page(app, with_study=settings.study is not None)
    if settings.study:
        add_study(app, settings.study)

    protect(app, settings.guards, settings.host)
    return app
