"""Finding out whether turns can be stored, for callers who need no key and have no rate limit."""

import asyncio
import time

from shelftalk.server.store.failures import Unavailable
from shelftalk.server.store.store import Store

_PAUSE_SECONDS = 0.2
_PATIENCE_SECONDS = 10


class WriteCheck:
    """Callers share a trial, and trials are spaced, so that a flood cannot crowd out turns."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._trial: asyncio.Task[None] | None = None
        self._due = 0.0

    async def passed(self) -> None:
        """Raises `Unavailable` if it did not."""
        if self._trial is None or self._trial.done():
            self._trial = asyncio.create_task(self._try())
        try:
            await asyncio.wait_for(asyncio.shield(self._trial), _PATIENCE_SECONDS)
        except TimeoutError:
            raise Unavailable(f"The database {self._store.name} does not answer.") from None

    async def _try(self) -> None:
        await asyncio.sleep(self._due - time.monotonic())
        try:
            await asyncio.to_thread(self._store.try_writing)
        finally:
            self._due = time.monotonic() + _PAUSE_SECONDS
