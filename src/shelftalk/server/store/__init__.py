"""Conversations, kept in SQLite or PostgreSQL."""

from shelftalk.server.store.address import default_database
from shelftalk.server.store.failures import Conflict, Missing, Unavailable
from shelftalk.server.store.records import Exchange, Resumed, Stored
from shelftalk.server.store.store import Store, open_store

__all__ = [
    "Conflict",
    "Exchange",
    "Missing",
    "Resumed",
    "Store",
    "Stored",
    "Unavailable",
    "default_database",
    "open_store",
]
