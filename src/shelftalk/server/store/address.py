"""Reading `--db`: a file's path, or a URL."""

import os
import re
from pathlib import Path

import platformdirs
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from shelftalk.errors import ShelftalkError
from shelftalk.storage import digest

_FORMS = "Give the path of a SQLite file, or postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
# A mistyped URL or a libpq string must not become a file that is named after a password.
_NOT_A_PATH = re.compile(r"://|^(postgres|sqlite)[\w+]*:|:.*@|\b(host|dbname|password)\s*=", re.I)


def default_database(catalog: str | None) -> Path:
    """A file for each catalogue, since one's items and wishes mean nothing to another.

    It is named after the real file. A path through a link keeps a note of that name, and so keeps
    its database when the link is pointed at a new version.
    """
    # Not $SHELFTALK_DATA, which may be read-only or shared between people.
    folder = Path(platformdirs.user_data_dir("shelftalk"), "conversations")
    if catalog is None:
        return folder / "starter.db"
    real = os.path.realpath(catalog)
    if not os.path.lexists(catalog):
        return folder / f"{_stem(real)}.db"
    paths = real, _as_written(catalog)
    target, own = (folder / f"{_stem(path)}-{digest(path)[:8]}.db" for path in paths)
    note = own.with_suffix(".link")
    try:
        if own.exists():
            return own
        if note.exists() and (noted := folder / note.read_text("utf-8")).is_file():
            return noted
        if own != target:
            folder.mkdir(parents=True, exist_ok=True)
            note.write_text(target.name, "utf-8")
    except OSError as error:
        raise ShelftalkError(
            f"Cannot use {folder}: {error.strerror}. Give --db a path that you can write to."
        ) from None
    return target


def _stem(path: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(path).stem)[:40]


def _as_written(path: str) -> str:
    """Absolute, with its links. Only the shell knows by which the working folder was entered."""
    entered = Path(os.environ.get("PWD", ""))
    if entered.is_absolute() and os.path.realpath(entered) == os.path.realpath(os.curdir):
        return str(entered / path)
    return str(Path(path).absolute())


def parse_address(address: str | Path) -> URL:
    """No error repeats the address, since a password may be anywhere in one that is malformed."""
    if isinstance(address, Path) or not _NOT_A_PATH.search(address):
        return _file(address)
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        raise ShelftalkError(f"The database's URL cannot be read. {_FORMS}") from None
    backend = url.get_backend_name().lower()
    if backend == "sqlite" and not url.host:
        return _file(url.database or "")
    if backend not in ("postgres", "postgresql"):
        raise ShelftalkError(f"shelftalk cannot use that {backend} URL. {_FORMS}")
    if "@" in f"{url.host}{url.database}":
        raise ShelftalkError("The database's URL has a second @. In a password, write it as %40.")
    return url.set(drivername="postgresql+psycopg")


def public_name(url: URL) -> str:
    """The address without its password, and without its options, which may hold another."""
    if url.get_backend_name() == "sqlite":
        return str(url.database)
    return str(URL.create("postgresql", url.username, None, url.host, url.port, url.database))


def _file(path: str | Path) -> URL:
    if str(path).strip() in ("", ":memory:"):
        raise ShelftalkError(f"Conversations need a database that lasts. {_FORMS}")
    return URL.create("sqlite", database=str(Path(path).expanduser().absolute()))
