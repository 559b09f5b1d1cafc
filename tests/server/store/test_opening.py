import socket
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from shelftalk.errors import ShelftalkError
from shelftalk.server.store import Unavailable, default_database, open_store
from shelftalk.server.store.tables import VERSION_TABLE, metadata
from shelftalk.storage import digest

ON_A_SIGNAL = """
import sys
from shelftalk.server.store import open_store
print(flush=True)
sys.stdin.read()
open_store(sys.argv[1]).create("dreams")
"""


def refusal(address, **options):
    with pytest.raises(ShelftalkError) as caught:
        open_store(address, **options)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.fixture
def own_port():
    """A loopback port that is ours, and refuses connections unless told to listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def test_the_migrations_build_the_tables_that_the_code_uses(db_url):
    with open_store(db_url) as store, store.database.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_workers_may_all_start_at_once(db_url):
    command = [sys.executable, "-c", ON_A_SIGNAL, db_url]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    assert [worker.wait(60) for worker in workers] == [0, 0, 0]
    with open_store(db_url) as store:
        assert len(list(store.conversations())) == 3


def test_a_newer_schema_is_refused(db_url):
    with open_store(db_url) as store:
        store.database.write(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    assert "newer shelftalk" in refusal(db_url)


def test_commands_that_only_read_create_nothing(db_url, tmp_path):
    assert "that serve was given" in refusal(db_url, create=False)
    assert not any(tmp_path.iterdir())


def test_other_files_are_refused_and_left_as_they_were(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE orders (id)")
    (tmp_path / "shop.csv").write_text("name,price\ncoat,5\n")
    (tmp_path / "line.txt").write_text("\n")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "another program's" in refusal(tmp_path / "other.db")
    assert "not a SQLite database" in refusal(tmp_path / "shop.csv")
    assert "not a SQLite database" in refusal(tmp_path / "line.txt")
    assert "is a folder" in refusal(tmp_path)
    assert "Cannot create" in refusal(tmp_path / "shop.csv" / "a.db")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_sqlite_is_durable_and_private_under_any_name(tmp_path):
    file = tmp_path / "new folder" / "50% é?#.db"
    with open_store(str(file)) as store:
        store.create("dreams")
        assert store.name == str(file)
        assert store.database.read(text("PRAGMA journal_mode")) == [("wal",)]
        assert store.database.read(text("PRAGMA synchronous")) == [(2,)]
        assert {one.stat().st_mode & 0o777 for one in file.parent.iterdir()} == {0o600}


def test_both_spellings_of_postgres_work(postgres_url):
    with open_store(postgres_url.replace("postgresql://", "postgres://")) as store:
        store.try_writing()


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:s3cret@127.0.0.1:{port}/shop",
        "postgresql://me@127.0.0.1:{port}/shop?password=s3cret",
        "postgresql://me:p@s3cret@127.0.0.1:{port}/shop",
        "postgresql://me:s3cret/shop",
        "postgresql://me:s3cret@127.0.0.1:{port}/shop?no_such_option=1",
        "postgresql:/me:s3cret@127.0.0.1:{port}/shop",
        "me:s3cret@127.0.0.1:{port}/shop",
        "host=127.0.0.1 port={port} password=s3cret",
        "mysql://me:s3cret@127.0.0.1:{port}/shop",
        "sqlite://",
        "sqlite:///:memory:",
        "",
    ],
)
def test_a_bad_address_is_refused_without_its_password(address, own_port, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refusal(address.format(port=own_port.getsockname()[1]))
    assert not any(tmp_path.iterdir())


def test_a_server_that_never_answers_is_given_up_on(own_port):
    own_port.listen()
    with pytest.raises(Unavailable, match="timeout"):
        open_store(f"postgresql://me@127.0.0.1:{own_port.getsockname()[1]}/shop")


def test_a_missing_driver_names_the_extra(monkeypatch, own_port):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "'postgres' extra" in refusal(f"postgres://127.0.0.1:{own_port.getsockname()[1]}/shop")


def test_each_catalogue_has_its_own_default_file(tmp_path, monkeypatch):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "catalog.csv").touch()
    monkeypatch.chdir(tmp_path)
    catalogs = [None, "redial", "a/catalog.csv", "b/catalog.csv"]
    assert len({default_database(catalog) for catalog in catalogs}) == 4
    assert default_database(str(tmp_path / "a/catalog.csv")) == default_database("a/catalog.csv")


@pytest.mark.parametrize("way", ["file", "folder", "entered"])
def test_a_link_finds_its_targets_database_and_keeps_it(tmp_path, monkeypatch, way):
    monkeypatch.setattr("platformdirs.user_data_dir", lambda _: str(tmp_path / "data"))
    for version in ("v1", "v2"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "shop.csv").touch()

    def through_link(version):
        (link := tmp_path / "live").unlink(missing_ok=True)
        link.symlink_to(f"{version}/shop.csv" if way == "file" else version)
        if way != "entered":
            return default_database(str(link if way == "file" else link / "shop.csv"))
        monkeypatch.chdir(link)
        monkeypatch.setenv("PWD", str(link))
        return default_database("shop.csv")

    first = str(tmp_path / "v1/shop.csv")
    released = tmp_path / "data" / "conversations" / f"shop-{digest(first)[:8]}.db"
    open_store(released).close()
    assert through_link("v1") == through_link("v2") == default_database(first) == released
    assert default_database(str(tmp_path / "v2/shop.csv")) != released
