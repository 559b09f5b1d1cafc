"""`shelftalk conversations`, over what a real application stored."""

import csv
import io
import json
import shutil
from collections import Counter
from contextlib import redirect_stdout

import pytest

from shelftalk.cli import main
from shelftalk.cli.db_options import database_for
from shelftalk.datasets.log_format import read_dialogues
from shelftalk.dialogue import Action, Opinion, Turn
from shelftalk.server.store import open_store


@pytest.fixture
def run(capsys):
    def run(*arguments):
        capsys.readouterr()
        return main([*map(str, arguments)]), *capsys.readouterr()

    return run


@pytest.fixture
def shop(tmp_path, small_shop):
    (tmp_path / "shop").mkdir()
    return shutil.copy(small_shop, tmp_path / "shop" / "catalog.csv")


def mark(item, verdict):
    return [{"kind": "mark", "item": {"id": item["id"], "key": item["key"]}, "verdict": verdict}]


def converse(server, *messages):
    conversation = server.start()
    for text in messages:
        server.reply(conversation, text)
    return conversation


def add_dead_end(db, text, labels=None):
    with open_store(db) as store:
        answer = Turn("system", "Sorry, a model worded this.", action=Action.NO_MATCH)
        store.append(store.create("dreams", labels), 0, Turn("user", text), answer, {})


def test_what_was_served_trains_and_scores_a_ranker(app_client, run, shop, db_url, tmp_path):
    server = app_client(catalog=str(shop), db=db_url)
    for _ in range(40):
        conversation = server.start()
        *_, last = server.reply(conversation, "show me dresses")["items"]
        server.reply(conversation, events=mark(last, "accepted"))
    status, out, err = run("conversations", "export", shop, "--db", db_url)
    assert (status, err) == (0, "Exported 40 dialogues with 40 targets.\n")
    lines = out.splitlines(keepends=True)
    (shop.parent / "train.jsonl").write_text("".join(lines[:30]))
    (shop.parent / "test.jsonl").write_text("".join(lines[30:]))

    model, light = tmp_path / "model", ("--encoder", "none")
    assert run("train", "popularity", shop.parent, "--out", model, *light)[0] == 0
    status, out, err = run("eval", shop.parent, "--method", model, "--json", *light)
    assert status == 0, err
    (result,) = json.loads(out)
    # The server put that dress last, and the ranker has learnt to put it first.
    assert (result["n"], result["metrics"]["R@1"]) == (10, 1.0)


def test_export_follows_verdicts_and_a_changed_catalogue(app_client, run, shop, tmp_path):
    db, out = tmp_path / "a.db", shop.with_name("dialogues.jsonl")
    # Without ids an item goes by its row's number, so taking a row out renumbers the rest.
    rows = [line.partition(",")[2] for line in shop.read_text("utf-8").splitlines(keepends=True)]
    shop.write_text("".join(rows), "utf-8")
    server = app_client(catalog=str(shop), db=str(db), watch_seconds=0)
    server.start()
    conversation = server.start()
    gone, spurned, taken = server.reply(conversation, "show me dresses")["items"]
    server.reply(conversation, events=[*mark(gone, "liked"), *mark(spurned, "rejected")])
    server.reply(conversation, events=mark(taken, "accepted"))
    add_dead_end(db, "as my task says", {"study": "trial"})
    rows = [row for row in rows if not row.startswith(gone["title"])]
    shop.write_text("".join(rows), "utf-8")
    ids = {row.partition(",")[0]: str(number) for number, row in enumerate(rows)}

    status, _, err = run("conversations", "export", shop, "--db", db, "--out", out)
    assert status == 0
    assert "Left out 1 mention " in err
    (recording,) = read_dialogues(out)
    assert [item.id for item in recording.turns[1].items] == [ids[taken["title"]]]
    assert not any(turn.items for turn in recording.turns[3::2])
    assert spurned["title"] in recording.turns[2].text
    assert recording.opinions == {
        ids[taken["title"]]: Opinion(liked=True),
        ids[spurned["title"]]: Opinion(liked=False),
    }
    assert conversation not in out.read_text()
    assert run("data", shop.parent)[0] == 0


def test_a_failed_export_harms_no_file(run, shop, tmp_path):
    db, out = tmp_path / "a.db", tmp_path / "old.jsonl"
    add_dead_end(db, "hello")
    out.write_text("old")
    with open_store(db) as store, store.database.connect() as connection:
        connection.exec_driver_sql("UPDATE shelftalk_exchanges SET turns = '{\"format\": 2}'")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    for target in (out, shop, db, shop / "under.jsonl"):
        assert run("conversations", "export", shop, "--db", db, "--out", target)[0] == 2
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_the_summary_counts_what_was_not_found(app_client, run, tmp_path):
    db = tmp_path / "a.db"
    server = app_client(db=str(db))
    converse(server, "do you have any snorkels?", "do you have any snorkels?")
    converse(server, "hello", "do you have any snorkels?")
    converse(server, "a coat under 9.50")
    converse(server, "hello", "a coat under 9.50")
    converse(server, "show me coats", "more")
    converse(server, "show me dresses", "I'll take the first one")
    summary = json.loads(run("conversations", "summary", "--db", db, "--json")[1])
    totals = [summary[name] for name in ("conversations", "messages", "accepted", "missed")]
    assert totals == [6, 11, 1, 5]
    assert [(one["conversations"], one["kind"], one["wanted"]) for one in summary["misses"]] == [
        (2, "no match", "Coats under 9.50"),
        (2, "unknown name", "snorkels"),
        (1, "ran out", "Coats"),
    ]


def test_the_summary_is_safe_in_a_terminal_and_a_spreadsheet(run, db_url):
    for text in ["=1+1", "\t@SUM(A1)", "\x1b[2Jred\nline\u202e \ud800"]:
        add_dead_end(db_url, text)
    table = run("conversations", "summary", "--db", db_url)[1]
    assert all(line.isprintable() for line in table.split("\n"))
    assert len(table.splitlines()) == 6
    rows = csv.DictReader(io.StringIO(run("conversations", "summary", "--db", db_url, "--csv")[1]))
    cells = Counter(row[name] for row in rows for name in ("wanted", "example"))
    assert cells == {"'=1+1": 2, "'@SUM(A1)": 2, "[2Jred line": 2}


def test_delete_and_expire_find_the_default_file_of_serve(run, shop, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_dir", lambda _: str(tmp_path / "data"))
    monkeypatch.delenv("SHELFTALK_DB", raising=False)
    assert "There is no" in run("conversations", "summary", shop)[2]
    with open_store(database_for(None, str(shop))) as store:
        doomed, *_ = (store.create("dreams") for _ in range(3))
    assert run("conversations", "delete", shop, "--id", doomed)[0] == 0
    assert run("conversations", "delete", shop, "--id", doomed)[0] == 2
    expire = ("conversations", "expire", shop, "--older-than")
    for unclear in ("30", "-1d", "1 month", "9" * 30 + "d"):
        assert "a number and a unit" in run(*expire, unclear)[2]
    assert run(*expire, "999999w")[1] == "Erased 0 conversations.\n"
    assert run(*expire, "0s")[1] == "Erased 2 conversations.\n"


def test_only_the_owner_can_read_an_export(run, shop, tmp_path):
    add_dead_end(db := tmp_path / "a.db", "a secret")
    files = out, redirected, table = [tmp_path / name for name in ("a.jsonl", "b.jsonl", "c.csv")]
    for file in files:
        file.touch()
        file.chmod(0o644)
    run("conversations", "export", shop, "--db", db, "--out", out)
    for file, command in ((redirected, ["export"]), (table, ["summary", "--csv"])):
        with file.open("w") as stream, redirect_stdout(stream):
            run("conversations", *command, shop, "--db", db)
    assert all("a secret" in file.read_text() for file in files)
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
