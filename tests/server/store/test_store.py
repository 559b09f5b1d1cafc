import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from sqlalchemy import event, func, select, text

from shelftalk.dialogue import Turn
from shelftalk.preferences import Preferences, Topic
from shelftalk.server.store import Conflict, Missing, open_store
from shelftalk.server.store.tables import exchanges, model_calls

AWKWARD = [
    "a\0b",
    "\ud83d alone",
    "\udc00",
    "🎬 é 映画",
    "'); DROP TABLE x; -- %s %(id)s :id \\u0000",
]


@pytest.fixture
def store(db_url):
    with open_store(db_url) as store:
        yield store


def add(store, id_, position, words="hello", key=None):
    answer = Turn("system", f"re: {words}", state=Preferences((Topic(words),)))
    store.append(id_, position, Turn("user", words), answer, {"text": answer.text}, key)


def stored_exchanges(store):
    return store.database.read(select(func.count()).select_from(exchanges))[0][0]


def test_any_text_comes_back_through_another_connection(store, db_url):
    id_ = store.create("dreams", {"notes": AWKWARD})
    for position, words in enumerate(AWKWARD):
        add(store, id_, position, words, key=words)
    with open_store(db_url) as other:
        stored = other.read(id_)
        assert (stored.id, stored.method, stored.labels) == (id_, "dreams", {"notes": AWKWARD})
        for words, exchange in zip(AWKWARD, stored.exchanges, strict=True):
            assert exchange.said == Turn("user", words)
            assert exchange.answer.state == Preferences((Topic(words),))
            assert exchange.shown == other.resume(id_, words).repeated == {"text": f"re: {words}"}
        assert other.resume(id_).turns == stored.turns


def test_an_unknown_id_is_missing_whatever_it_holds(store):
    for id_ in ["0" * 32, "", *AWKWARD]:
        for use in (store.read, store.resume, store.delete, lambda id_: add(store, id_, 0)):
            with pytest.raises(Missing):
                use(id_)


def test_a_key_is_used_once_in_each_conversation(store):
    one, other = store.create("dreams"), store.create("dreams")
    add(store, one, 0, "plain")
    add(store, one, 1, "keyed", key="k")
    add(store, one, 2, "plain")
    with pytest.raises(Conflict):
        add(store, one, 3, "again", key="k")
    resumed = store.resume(one, "k")
    assert (resumed.position, resumed.turns[resumed.repeated_at].text) == (3, "keyed")
    assert store.resume(one).repeated is store.resume(one, "new").repeated is None
    assert store.resume(other, "k").repeated is None
    add(store, other, 0, key="k")


def test_of_writers_that_race_for_a_position_exactly_one_wins(store, db_url):
    id_ = store.create("dreams")

    def write(number):
        try:
            add((store, other)[number % 2], id_, 0, str(number))
        except Conflict:
            return None
        return str(number)

    with open_store(db_url) as other, ThreadPoolExecutor(12) as pool:
        winners = list(filter(None, pool.map(write, range(12))))
    assert [one.said.text for one in store.read(id_).exchanges] == winners


def test_a_turn_takes_two_statements(store):
    id_, statements = store.create("dreams"), []
    with store.database.connect() as connection:
        event.listen(connection.engine, "before_execute", lambda *what: statements.append(what))
    add(store, id_, store.resume(id_, "k").position, key="k")
    assert len(statements) == 2


def test_deleting_takes_the_turns_and_spares_other_conversations(store):
    doomed, kept = store.create("dreams"), store.create("dreams")
    add(store, doomed, 0)
    add(store, kept, 0)
    store.delete(doomed)
    assert [one.id for one in store.conversations()] == [kept]
    assert stored_exchanges(store) == 1


@pytest.mark.parametrize("how", ["delete", "expire"])
def test_erased_text_is_in_none_of_sqlites_files(tmp_path, how):
    def on_disk():
        return b"my secret" in b"".join(file.read_bytes() for file in tmp_path.iterdir())

    with open_store(tmp_path / "a.db") as store, open_store(tmp_path / "a.db") as worker:
        id_ = worker.create("dreams")
        add(worker, id_, 0, "my secret")
        add(worker, id_, 1, "my secret " * 900)
        assert on_disk()
        store.delete(id_) if how == "delete" else store.expire(timedelta(0))
        assert not on_disk()


def test_expiry_goes_by_the_last_message(store, monkeypatch):
    monkeypatch.setattr("shelftalk.server.store.store._BATCH", 2)
    long_ago = time.time() - timedelta(days=40).total_seconds()
    with monkeypatch.context() as past:
        past.setattr("time.time", lambda: long_ago)
        revived, idle, *_never_used = (store.create("dreams") for _ in range(6))
        add(store, revived, 0)
        add(store, idle, 0)
    add(store, revived, 1)
    fresh = store.create("dreams")
    assert len(list(store.conversations())) == 7
    assert [one.id for one in store.conversations(timedelta(days=30))] == [fresh]
    assert store.expire(timedelta(days=30)) == 5
    assert {one.id for one in store.conversations()} == {revived, fresh}
    assert stored_exchanges(store) == 2


def test_model_calls_are_counted_by_day_across_workers(store, db_url):
    day = date(2030, 1, 1)
    with open_store(db_url) as other, ThreadPoolExecutor(8) as pool:
        totals = pool.map(lambda one: one.count_model_call(day), [store, other] * 10)
        assert sorted(totals) == list(range(1, 21))
    assert store.count_model_call(day + timedelta(days=1)) == 1


def test_a_transaction_that_fails_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.database.transaction() as connection:
        connection.execute(model_calls.insert().values(day=date(2030, 1, 1), calls=5))
        raise ZeroDivisionError
    assert store.count_model_call(date(2030, 1, 1)) == 1


def test_connections_that_were_cut_while_idle_cost_no_error(postgres_url):
    cut = text(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    with open_store(postgres_url) as store, open_store(postgres_url) as admin:
        id_ = store.create("dreams")
        assert admin.database.read(cut)
        add(store, id_, 0)
        assert admin.database.read(cut)
        assert store.resume(id_).position == 1
