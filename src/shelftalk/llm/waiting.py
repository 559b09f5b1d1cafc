"""Giving up work that nobody waits for any more."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")

_LEFT: ContextVar[Future[Any]] = ContextVar("left")


class Abandoned(Exception):
    """It is no `ShelftalkError`, which a method would catch and carry on from."""


@contextmanager
def awaited() -> Iterator[None]:
    """Threads that are given a copy of this context are abandoned when the block ends."""
    left: Future[None] = Future()
    token = _LEFT.set(left)
    try:
        yield
    finally:
        left.set_result(None)
        _LEFT.reset(token)


def stop_if_abandoned() -> None:
    if (left := _LEFT.get(None)) and left.done():
        raise Abandoned


def result_within(work: Future[Result], seconds: float) -> Result:
    """Otherwise the work is cancelled, with `TimeoutError` or `Abandoned`."""
    try:
        wait([work, _LEFT.get(work)], seconds, FIRST_COMPLETED)
        stop_if_abandoned()
        return work.result(0)
    finally:
        work.cancel()
