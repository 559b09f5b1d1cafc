"""The store. A turn costs it two statements: `resume` and `append`."""

import json
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from sqlalchemy import bindparam, case, delete, exc, exists, insert, select
from sqlalchemy.dialects import postgresql, sqlite

from shelftalk.dialogue import Turn
from shelftalk.errors import ShelftalkError
from shelftalk.server.store.address import parse_address
from shelftalk.server.store.codec import decode_exchanges, encode_exchange, to_json
from shelftalk.server.store.database import Database, Rows
from shelftalk.server.store.failures import Conflict, Missing, Unavailable, not_a_database
from shelftalk.server.store.records import Exchange, Resumed, Stored
from shelftalk.server.store.schema import upgrade
from shelftalk.server.store.tables import conversations, exchanges, model_calls
from shelftalk.storage import digest

_ID = re.compile("[0-9a-f]{32}")
_BATCH = 200
_TRIAL_CHARACTERS = 16_000
"""About as many as a turn with a list takes."""

# Built once, because building a statement costs more than running it.
_THIS = conversations.c.id == bindparam("id")
_TURNS = (
    select(conversations.c.id, conversations.c.method, exchanges.c.turns)
    .outerjoin(exchanges)
    .order_by(conversations.c.id, exchanges.c.position)
)
_WHOLE = _TURNS.add_columns(conversations.c.labels, exchanges.c.shown)
_READ = _WHOLE.where(_THIS)
_RESUME = _TURNS.add_columns(
    case((exchanges.c.key_digest == bindparam("key"), exchanges.c.shown)).label("shown")
).where(_THIS)
_EXISTS = select(conversations.c.id).where(_THIS)
_CREATE, _APPEND = insert(conversations), insert(exchanges)
_DELETE = delete(conversations).where(_THIS).returning(conversations.c.id)


def open_store(address: str | Path, *, create: bool = True) -> "Store":
    """Open a SQLite file or a PostgreSQL URL, and migrate it."""
    database = Database(parse_address(address))
    try:
        if database.file:
            _prepare(database.file, create)
        upgrade(database, create=create)
        database.use_log()
    except BaseException as error:
        database.close()
        if isinstance(error, Unavailable):
            raise Unavailable(f"{error} Check it, or give another --db.") from None
        raise
    return Store(database)


def _prepare(file: Path, create: bool) -> None:
    try:
        if file.is_dir():
            raise ShelftalkError(f"{file} is a folder. Give --db the path of a file.")
        if file.exists():
            # SQLite takes a file of one byte for an empty database, and would write over it.
            if file.stat().st_size == 1:
                raise not_a_database(file)
            return
        if not create:
            raise ShelftalkError(f"There is no {file}. Give the --db that serve was given.")
        file.parent.mkdir(parents=True, exist_ok=True)
        # People's messages are private. SQLite gives its other files the same mode.
        file.touch(mode=0o600)
    except OSError as error:
        raise ShelftalkError(
            f"Cannot create {file}: {error.strerror}. Give --db a path that you can write to."
        ) from None


class Store:
    """Safe to share between threads. Every method may raise `Unavailable`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.name = database.name
        """Where it is, without any password."""

    def create(self, method: str, labels: Mapping[str, Any] | None = None) -> str:
        """Start a conversation. Its id is 128 random bits, since knowing it gives access."""
        id_ = secrets.token_hex(16)
        row = {"id": id_, "method": method, "labels": to_json(dict(labels or {}))}
        self.database.write(_CREATE, {**row, "created": time.time()})
        return id_

    def read(self, id_: str) -> Stored:
        if not (rows := self.database.read(_READ, {"id": _checked(id_)})):
            raise Missing
        return _stored(rows)

    def resume(self, id_: str, key: str | None = None) -> Resumed:
        """The turns so far, and the reply to any message that came with this idempotency key."""
        if not (rows := self.database.read(_RESUME, {"id": _checked(id_), "key": _digest(key)})):
            raise Missing
        turns: list[Turn] = []
        repeated, repeated_at = None, 0
        pairs = decode_exchanges(row.turns for row in rows if row.turns)
        for row, pair in zip(rows, pairs, strict=False):
            turns += pair
            if row.shown is not None:
                repeated, repeated_at = json.loads(row.shown), len(turns) - 2
        return Resumed(rows[0].method, tuple(turns), repeated, repeated_at)

    def append(
        self,
        id_: str,
        position: int,
        said: Turn,
        answer: Turn,
        shown: Mapping[str, Any],
        key: str | None = None,
    ) -> None:
        """Commit an exchange. On `Conflict` its position or its key is taken: `resume` again."""
        row = {
            "conversation": _checked(id_),
            "position": position,
            "key_digest": _digest(key),
            "created": time.time(),
            "turns": encode_exchange(said, answer),
            "shown": to_json(shown),
        }
        try:
            self.database.write(_APPEND, row)
        except exc.IntegrityError:
            raise (Conflict if self.database.read(_EXISTS, {"id": id_}) else Missing) from None

    def delete(self, id_: str) -> None:
        if not self.database.write(_DELETE, {"id": _checked(id_)}):
            raise Missing
        self.database.scrub()

    def expire(self, age: timedelta) -> int:
        """Delete the conversations with no message for this long, and count them."""
        cutoff = time.time() - age.total_seconds()
        old = conversations.alias("old")
        active = exists().where(exchanges.c.conversation == old.c.id, exchanges.c.created >= cutoff)
        # In batches, so that turns never wait long for the lock.
        idle = select(old.c.id).where(old.c.created < cutoff, ~active).limit(_BATCH)
        erase = delete(conversations).where(conversations.c.id.in_(idle))
        count = 0
        while rows := self.database.write(erase.returning(conversations.c.id)):
            count += len(rows)
        if count:
            self.database.scrub()
        return count

    def conversations(self, within: timedelta | None = None) -> Iterator[Stored]:
        """All of them, or those begun within this time, by id. Few are in memory at once."""
        start = time.time() - within.total_seconds() if within is not None else 0.0
        begun = select(conversations.c.id).where(conversations.c.created >= start)
        page, last = begun.order_by(conversations.c.id).limit(_BATCH), ""
        while ids := [row.id for row in self.database.read(page.where(conversations.c.id > last))]:
            rows = self.database.read(_WHOLE.where(conversations.c.id.in_(ids)))
            for _, group in groupby(rows, lambda row: row.id):
                yield _stored(list(group))
            last = ids[-1]

    def count_model_call(self, day: date) -> int:
        """Add one to the count that all workers share, and give the total of the day."""
        upsert = (sqlite.insert if self.database.file else postgresql.insert)(model_calls)
        change = (
            upsert.values(day=day, calls=1)
            .on_conflict_do_update(
                index_elements=[model_calls.c.day], set_={"calls": model_calls.c.calls + 1}
            )
            .returning(model_calls.c.calls)
        )
        return int(self.database.write(change)[0].calls)

    def try_writing(self) -> None:
        """Commit what a turn does, and leave nothing. A full or read-only database still reads."""
        # Unlike a transaction, a read replaces connections that died while idle.
        self.database.read(_EXISTS, {"id": ""})
        id_, padding = secrets.token_hex(16), " " * _TRIAL_CHARACTERS
        turn = {"conversation": id_, "position": 0, "turns": "", "shown": padding}
        try:
            with self.database.transaction() as connection:
                connection.execute(_CREATE, {"id": id_, "method": "", "labels": "", "created": 0})
                connection.execute(_APPEND, {**turn, "created": 0})
                connection.execute(_DELETE, {"id": id_}).all()
        except exc.IntegrityError:
            raise Unavailable(f"The database {self.name} refuses new turns.") from None

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _checked(id_: str) -> str:
    """Anything can arrive as an id, and some text cannot even be sent to a database."""
    if not _ID.fullmatch(id_):
        raise Missing
    return id_


def _digest(key: str | None) -> str | None:
    return None if key is None else digest(key)


def _stored(rows: Rows) -> Stored:
    pairs = decode_exchanges(row.turns for row in rows if row.turns)
    found = (Exchange(*pair, row.shown) for row, pair in zip(rows, pairs, strict=False))
    return Stored(rows[0].id, rows[0].method, json.loads(rows[0].labels), tuple(found))
