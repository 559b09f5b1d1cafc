"""/healthz says whether turns can be stored, and not only read."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import event, text


def database_of(server):
    return server.client.app.state.conversations.store.database


def test_the_check_leaves_nothing_and_callers_share_it(app_client, db_url):
    server, trials = app_client(db=db_url), []
    database = database_of(server)
    event.listen(database._engine, "before_cursor_execute", lambda *call: trials.append(call[2]))
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda _: server.client.get("/healthz").is_success, range(20)))
    assert 1 <= trials.count("COMMIT") < 10
    assert database.read(text("SELECT count(*) FROM shelftalk_conversations")) == [(0,)]


@pytest.mark.parametrize("fault", ["query_only = ON", "max_page_count = 1"])
def test_a_read_only_or_full_database_is_unhealthy_until_mended(app_client, fault):
    server = app_client()
    conversation, engine = server.start(), database_of(server)._engine

    def impair(connection, _):
        connection.execute(f"PRAGMA {fault}")

    event.listen(engine, "connect", impair)
    engine.dispose()
    assert server.turns(conversation) == []
    assert server.client.get("/healthz").status_code == 503
    event.remove(engine, "connect", impair)
    engine.dispose()
    assert server.client.get("/healthz").status_code == 200


def test_a_lost_table_of_turns_is_unhealthy(app_client):
    server = app_client()
    with closing(sqlite3.connect(database_of(server).file)) as other:
        other.execute("DROP TABLE shelftalk_exchanges")
    assert server.client.get("/healthz").status_code == 503


def test_no_turn_is_answered_into_a_deleted_file(app_client):
    server = app_client()
    conversation = server.start()
    database_of(server).file.unlink()
    assert server.say(conversation, "a dress").status_code == 503
    assert server.client.get("/healthz").status_code == 503
