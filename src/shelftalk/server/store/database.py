"""Connections to either database, and what makes them durable and quick to fail."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Executable, Row, create_engine, event, exc

from shelftalk.errors import needs_extra, warn
from shelftalk.server.store.address import public_name
from shelftalk.server.store.failures import Unavailable, not_a_database

Rows = Sequence[Row[*tuple[Any, ...]]]

_WAIT_SECONDS = 5
_CONNECTIONS = 10
_LOCK_NUMBER = int.from_bytes(b"shelftlk")
# The URL's own options win. Without these, a host that has vanished is awaited for minutes.
_POSTGRES_OPTIONS = {
    "application_name": "shelftalk",
    "client_encoding": "utf8",
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "keepalives_count": "3",
    "tcp_user_timeout": "5000",
}


class Database:
    """Each statement commits by itself, which saves two round trips, unless in `transaction`."""

    def __init__(self, url: URL) -> None:
        self.name = public_name(url)
        self.file = Path(self.name) if url.get_backend_name() == "sqlite" else None
        self._password = url.password
        # SQLite's writers poll for their turn, with growing sleeps. Threads can queue instead.
        self._writing: AbstractContextManager[object] = Lock() if self.file else nullcontext()
        if not self.file:
            with needs_extra("postgres"):
                import psycopg  # noqa: F401
            url = url.set(query={**_POSTGRES_OPTIONS, **url.query})
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            pool_reset_on_return=None,
            hide_parameters=True,
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
            connect_args={"timeout": _WAIT_SECONDS} if self.file else {},
        )
        event.listen(self._engine, "connect", _set_up_sqlite if self.file else _set_up_postgres)

    def read(self, query: Executable, values: Mapping[str, Any] | None = None) -> Rows:
        """The rows of one statement. A connection that died while idle is replaced."""
        with self._reported():
            try:
                return self._rows(query, values)
            except exc.DBAPIError as error:
                if not error.connection_invalidated:
                    raise
            try:
                return self._rows(query, values)
            except exc.IntegrityError:
                # It may clash with its own first try, which was committed but not confirmed.
                raise self._unavailable("the connection was lost during a write") from None

    def write(self, change: Executable, values: Mapping[str, Any] | None = None) -> Rows:
        """The same for a statement that changes rows. It is on disk when this returns."""
        self._require_file()
        with self._writing:
            return self.read(change, values)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with self._reported(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def transaction(self, *, patient: bool = False) -> Iterator[Connection]:
        """All or nothing, and one at a time across all processes. `patient` lifts time limits."""
        self._require_file()
        with self._writing, self.connect() as connection:
            run = connection.exec_driver_sql
            try:
                if self.file:
                    _when_free(lambda: run("BEGIN IMMEDIATE"), 600 if patient else 0)
                else:
                    run("BEGIN ISOLATION LEVEL READ COMMITTED")
                    if patient:
                        run("SET LOCAL statement_timeout = 0")
                    run(f"SELECT pg_advisory_xact_lock({_LOCK_NUMBER})")
                yield connection
                run("COMMIT")
            except BaseException:
                with suppress(exc.SQLAlchemyError):
                    run("ROLLBACK")
                raise

    def use_log(self) -> None:
        """Let SQLite's readers and writer work side by side. The file remembers it."""
        if self.file:
            with self.connect() as connection:
                run = connection.exec_driver_sql
                _when_free(lambda: run("PRAGMA journal_mode = WAL").all(), _WAIT_SECONDS)

    def scrub(self) -> None:
        """Empty SQLite's log, which still holds the text of deleted rows."""
        if self.file:
            with self._writing, self.connect() as connection:
                deadline = time.monotonic() + _WAIT_SECONDS
                # It gives up at once, with a 1, while another process makes a checkpoint.
                while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    if time.monotonic() > deadline:
                        warn(
                            f"Another program is reading {self.name}, so erased text stays in its "
                            "log. Close that program; the next erasure then empties the log."
                        )
                        break
                    time.sleep(0.01)

    def close(self) -> None:
        self._engine.dispose()

    def _require_file(self) -> None:
        """SQLite goes on writing to a deleted file, and all of that is lost when it closes."""
        if self.file and not self.file.exists():
            raise self._unavailable("its file was moved or deleted")

    def _rows(self, statement: Executable, values: Mapping[str, Any] | None) -> Rows:
        with self._engine.connect() as connection:
            result = connection.execute(statement, values)
            return result.all() if result.returns_rows else ()

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except exc.IntegrityError:
            raise
        except exc.TimeoutError:
            raise self._unavailable("every connection to it is busy") from None
        except exc.DBAPIError as error:
            if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise not_a_database(self.name) from None
            # Later lines may quote a row.
            raise self._unavailable(str(error.orig).strip().partition("\n")[0]) from None

    def _unavailable(self, cause: str) -> Unavailable:
        cause = cause.replace(self._password, "***") if self._password else cause
        return Unavailable(f"The database {self.name} cannot be used: {cause.rstrip('.')}.")


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _set_up_postgres(connection: Any, _: object) -> None:
    connection.execute(f"SET statement_timeout = '{_WAIT_SECONDS}s'")
    connection.commit()


def _when_free(action: Callable[[], object], seconds: float) -> None:
    """Try again while another process has the file locked."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            action()
            return
        except exc.OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() >= deadline:
                raise
            time.sleep(0.02)
