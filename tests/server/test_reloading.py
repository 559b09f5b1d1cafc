"""A catalogue that changes under a running server."""

import gc
import json
import logging
import weakref
from functools import partial

import pytest
from server_process import eventually

from shelftalk.catalog import read_catalog
from shelftalk.cli import main
from shelftalk.server.damage import Damage, find_damage
from shelftalk.server.reloading import Reloader

NAMES = "Amber Birch Cedar Delta Ember Fjord Grove Heath Isle Jade Kelp Larch"
BRANDS = ("Norda", "Velto", "Quill")
ROWS = [
    f"{name} {kind},{kind}s,{BRANDS[at % 3]},{price + 7 * at}\n"
    for kind, price in (("Coat", 100), ("Hat", 10), ("Boot", 60))
    for at, name in enumerate(NAMES.split())
]
HEADER = "name,category,brand,price\n"
WHOLE = HEADER + "".join(ROWS)


@pytest.fixture
def open_shop(app_client, tmp_path):
    return partial(served, app_client, tmp_path / "shop.csv")


def served(app_client, file, text, **settings):
    """Its files are checked only when the test says so."""
    file.write_text(text)
    server = app_client(catalog=str(file), watch_seconds=0, **settings)
    state = server.client.app.state
    server.file, server.engines = file, state.conversations.engines
    server.check = Reloader(state.settings, server.engines).check

    def replace(text, path=file):
        path.unlink() if text is None else path.write_text(text)
        for _ in range(4):
            server.check()

    def accept():
        assert main(["accept", str(file)]) == 0
        for _ in range(4):
            server.check()

    server.replace, server.accept = replace, accept
    return server


@pytest.fixture
def shop(open_shop):
    return open_shop(WHOLE)


@pytest.fixture
def log(caplog):
    logger = logging.getLogger("shelftalk.server.reloading")
    logger.addHandler(caplog.handler)
    yield caplog
    logger.removeHandler(caplog.handler)


def refused(server):
    health = server.client.get("/healthz")
    assert health.status_code == 200
    return health.json().get("reload_refused", [])


def with_column(name, cell, rows=ROWS):
    """`cell` gives each row's from its number."""
    lines = (f"{row[:-1]},{cell(at)}\n" for at, row in enumerate(rows))
    return f"{HEADER[:-1]},{name}\n" + "".join(lines)


def priced(price):
    """`price` gives each row's new one from its old one."""
    parts = (row.rpartition(",") for row in ROWS)
    return [f"{start},{price(int(old))}\n" for start, _, old in parts]


def size(server):
    return server.client.get("/api/catalog").json()["items"]


def test_an_edit_is_picked_up_without_a_restart(app_client, tmp_path):
    file = tmp_path / "shop.csv"
    file.write_text(WHOLE)
    server = app_client(catalog=str(file), watch_seconds=0.02)
    file.write_text(WHOLE + "Moss Scarf,Scarves,Norda,15\n")
    eventually(lambda: size(server) == len(ROWS) + 1)
    assert server.reply(server.start(), "scarves")["items"][0]["title"] == "Moss Scarf"


def test_a_settings_file_is_picked_up(shop):
    shop.replace('noun = "garment"\n', shop.file.with_name("shop.shelftalk.toml"))
    assert shop.client.get("/api/catalog").json()["noun"] == "garment"


def test_items_are_found_again_after_rows_move_and_prices_change(shop):
    chat = shop.start()
    shown = shop.reply(chat, "a hat")["items"]
    ref = {"id": shown[0]["id"], "key": shown[0]["key"]}
    liked = shop.reply(chat, events=[{"kind": "mark", "item": ref, "verdict": "liked"}])
    shop.replace(HEADER + "".join(row.replace("\n", ".50\n") for row in reversed(ROWS)))

    reply = shop.reply(chat, events=liked["chips"][-1]["events"])
    assert shown[0]["title"] in reply["said"]
    assert reply["state"]["items"]["liked"] == []
    earlier = {item["title"] for item in shown + liked["items"]}
    assert reply["items"] and earlier.isdisjoint(item["title"] for item in reply["items"])


@pytest.mark.parametrize(
    "edited",
    [
        HEADER + "".join(row for row in ROWS if "Hats" not in row),
        "name,note\n" + "".join(f"{row.split(',')[0]},plain\n" for row in ROWS),
        "name,price,brand,category\n" + "".join(ROWS),
    ],
    ids=["items and a value vanish", "columns vanish", "columns change their kind"],
)
def test_open_conversations_outlive_what_they_spoke_of(shop, edited):
    openings = ("the cheapest hat, no Velto", "under 150", "I liked the Amber Hat")
    follow_ups = ("yes", "no", "more", "why?", "the first one", "cheaper", "what do you know?")
    chats = [(shop.start(), opening, text) for opening in openings for text in follow_ups]
    before = [shop.reply(chat, opening) for chat, opening, _ in chats]
    assert any(reply["asks"] for reply in before)
    old = shop.engines.current
    shop.replace(edited)
    shop.accept()
    assert shop.engines.current is not old
    for chat, _, text in chats:
        reply = shop.reply(chat, text)
        events = [event for chip in reply["chips"] for event in chip["events"]]
        assert shop.reply(chat, "more", events=events)["chips"] == []


def test_a_button_on_a_vanished_item_says_that_it_is_gone(shop):
    chat = shop.start()
    item = shop.reply(chat, "a hat")["items"][0]
    shop.replace(HEADER + "".join(row for row in ROWS if item["title"] not in row))
    ref = {"id": item["id"], "key": item["key"]}
    reply = shop.reply(chat, events=[{"kind": "mark", "item": ref, "verdict": "accepted"}])
    assert "no longer in the catalogue" in reply["text"]


@pytest.mark.parametrize(
    "bad",
    [None, "", HEADER, WHOLE[: len(WHOLE) // 2 + 3], "Bad gateway\nTry later\n"],
    ids=["deleted", "empty", "no rows", "half written", "no table"],
)
@pytest.mark.filterwarnings("error::shelftalk.ShelftalkWarning")
def test_a_bad_file_leaves_the_old_one_serving_with_one_warning(shop, log, bad):
    shop.replace(bad)
    assert len({id(record) for record in log.records if record.levelname == "WARNING"}) == 1
    assert size(shop) == len(ROWS) and refused(shop)
    assert shop.reply(shop.start(), "a hat")["items"]
    shop.replace(HEADER + "".join(ROWS[:30]))
    assert size(shop) == 30 and not refused(shop)


def test_a_file_is_not_read_while_it_grows(shop):
    for count in range(5, 10):
        shop.file.write_text(HEADER + "".join(ROWS[:count]))
        shop.check()
        assert size(shop) == len(ROWS)


def test_the_old_catalogue_is_released(shop):
    shop.reply(shop.start(), "something like the Amber Hat, for rainy walks")
    old = shop.engines.current.catalog
    parts = [weakref.ref(part) for part in (old, *old.facets.values())]
    del old
    gc.disable()
    try:
        shop.replace(HEADER + "".join(ROWS[:30]))
    finally:
        gc.enable()
    assert [part() for part in parts] == [None] * len(parts)


DRAFTS = with_column("status", lambda at: "draft" if at < 2 else "active")
MARKED = with_column("draft", lambda at: "yes" if at < 2 else "")
STOCKED = with_column("stock", lambda at: 0 if at < 2 else 5)
COSTED = with_column("cost", lambda at: 3.25 + at)
ACCIDENTS = {
    "cut in a new row": (DRAFTS, f"{DRAFTS}Moss Hat,Hats,Norda,4", Damage.CUT_SHORT),
    "cut in a new last cell": (DRAFTS, f"{DRAFTS}Moss Hat,Hats,Norda,45,dra", Damage.CUT_SHORT),
    "cut in the last price": (WHOLE[:-1], WHOLE[:-2], Damage.CUT_SHORT),
    "cut in an earlier price": (WHOLE[:-1], WHOLE[: -len(ROWS[-1]) - 2], Damage.CUT_SHORT),
    "a third gone": (WHOLE, HEADER + "".join(ROWS[:24]), Damage.ROWS_LOST),
    "errors": (COSTED, with_column("cost", float, priced(lambda _: "#REF!")), Damage.PRICES_BROKEN),
    "zeros": (WHOLE, HEADER + "".join(priced(lambda p: p * (p > 60))), Damage.PRICES_BROKEN),
    "cents": (WHOLE, HEADER + "".join(priced(lambda p: p * 100)), Damage.PRICES_BROKEN),
    "cost renamed": (COSTED, COSTED.replace("cost", "weight"), Damage.COLUMN_EXPOSED),
    "status lost": (DRAFTS, WHOLE, Damage.ROWS_EXPOSED),
    "status emptied": (DRAFTS, with_column("status", lambda _: ""), Damage.ROWS_EXPOSED),
    "status renamed": (DRAFTS, DRAFTS.replace("status", "zz"), Damage.ROWS_EXPOSED),
    "status reworded": (DRAFTS, DRAFTS.replace("draft", "wip2"), Damage.ROWS_EXPOSED),
    "marks lost": (MARKED, WHOLE, Damage.ROWS_EXPOSED),
    "stock lost": (STOCKED, WHOLE, Damage.ROWS_EXPOSED),
}
EDITS = {
    "a row without a line break": (WHOLE, f"{WHOLE}Moss Hat,Hats,Norda,45"),
    "the last row removed": (WHOLE[:-1], WHOLE[: -len(ROWS[-1]) - 1]),
    "a quarter removed": (WHOLE, HEADER + "".join(ROWS[9:])),
    "half price": (WHOLE, HEADER + "".join(priced(lambda p: p / 2))),
    "one price to come": (WHOLE, WHOLE.replace(",100\n", ",\n")),
    "price renamed": (WHOLE, WHOLE.replace("price", "retail price")),
    "published": (DRAFTS, DRAFTS.replace("draft", "active")),
    "unmarked": (MARKED, MARKED.replace("yes", "")),
    "restocked": (STOCKED, with_column("stock", lambda _: 5)),
    "half sold out": (STOCKED, with_column("stock", lambda at: at % 2 * 5)),
    "a column filled": (
        with_column("colour", lambda _: ""),
        with_column("colour", lambda _: "red"),
    ),
}


@pytest.mark.parametrize(("before", "after", "damage"), ACCIDENTS.values(), ids=ACCIDENTS)
@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_an_accident_is_held_back_until_it_is_accepted(open_shop, log, before, after, damage):
    shop = open_shop(before)
    old = shop.engines.current
    shop.replace(after)
    assert shop.engines.current is old and damage in refused(shop)
    assert damage in log.text and f"shelftalk accept {shop.file}" in log.text
    shop.accept()
    assert shop.engines.current is not old and not refused(shop)


@pytest.mark.parametrize(("before", "after"), EDITS.values(), ids=EDITS)
@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_an_ordinary_edit_goes_live(open_shop, before, after):
    shop = open_shop(before)
    old = shop.engines.current
    shop.replace(after)
    assert refused(shop) == [] and shop.engines.current is not old


def test_an_acceptance_is_for_one_version(shop):
    shop.replace(HEADER + "".join(ROWS[:20]))
    shop.accept()
    shop.replace(HEADER + "".join(ROWS[:5]))
    assert size(shop) == 20


def test_lost_settings_expose_no_column_but_settings_may_ask_for_it(shop, log):
    settings = shop.file.with_name("shop.shelftalk.toml")
    shop.replace('roles = { brand = "ignored" }', settings)
    shop.replace(None, settings)
    assert refused(shop) == [Damage.COLUMN_EXPOSED] and "'brand'" in log.text
    assert "Norda" not in json.dumps(shop.reply(shop.start(), "the cheapest hat"))
    shop.replace('roles = { brand = "facet" }', settings)
    assert "Norda" in json.dumps(shop.reply(shop.start(), "the cheapest hat"))


def numbered(rows):
    return f"id,{HEADER}" + "".join(f"{at},{row}" for at, row in enumerate(rows, 1))


def test_choosing_a_removed_item_chooses_neither_its_namesake_nor_its_number(open_shop):
    rows = ["Moss Hat,Hats,Norda,5\n", "Moss Hat,Hats,Velto,900\n", *ROWS]
    shop = open_shop(numbered(rows))
    taken = [{"kind": "mark", "item": {"id": "1"}, "verdict": "accepted"}]
    choices = [("I'll take the first one", []), ("I'll take the Moss Hat", []), ("", taken)]
    chats = [shop.start() for _ in choices]
    for chat in chats:
        assert shop.reply(chat, "the cheapest hat")["items"][0]["id"] == "1"
    shop.replace(numbered(rows[1:]))
    for chat, (text, events) in zip(chats, choices, strict=True):
        reply = shop.reply(chat, text, events=events)
        assert reply["action"] != "close" and "no longer in the catalogue" in reply["text"]


def test_a_repriced_item_is_not_recommended_and_its_new_price_is_told(shop):
    chat, other = shop.start(), shop.start()
    for one in (chat, other):
        assert shop.reply(one, "the cheapest hats under 40")["items"][0]["title"] == "Amber Hat"
    shop.replace(WHOLE.replace("Norda,10\n", "Norda,77\n"))
    assert shop.reply(chat, "which would you pick?")["items"][0]["title"] != "Amber Hat"
    reply = shop.reply(chat, "I'll take the first one")
    assert reply["action"] == "close" and "Amber Hat now costs 77" in reply["text"]
    assert "costs" not in shop.reply(other, "I'll take the second one")["text"]


@pytest.mark.parametrize(
    ("row", "told"),
    [("Amber Hat,Hats,Norda,77\n", "now costs 77"), ("Amber Hat,Hats,Quill,77\n", "no longer in")],
)
def test_a_client_that_keeps_the_history_is_told_of_changes_too(shop, row, told):
    messages = []

    def say(text):
        messages.append({"role": "user", "content": text})
        body = shop.client.post("/v1/chat/completions", json={"model": "m", "messages": messages})
        messages.append(body.json()["choices"][0]["message"])
        return messages[-1]["content"]

    assert "1. Amber Hat" in say("the cheapest hats under 40")
    shop.replace(WHOLE.replace("Amber Hat,Hats,Norda,10\n", row))
    assert told in say("I'll take the first one")


def test_limits_follow_renamed_columns(shop):
    chat = shop.start()
    chips = shop.reply(chat, "hats under 70, no Velto")["chips"]
    shop.replace(WHOLE.replace("brand,price", "manufacturer,retail price"))
    reply = shop.reply(chat, "more")
    fields = [item["fields"] for item in reply["items"]]
    assert fields and all(f["manufacturer"] != ["Velto"] and f["retail price"] < 70 for f in fields)
    assert shop.reply(chat, events=[e for chip in chips for e in chip["events"]])["chips"] == []


def test_a_limit_on_a_lost_column_is_withdrawn_aloud_once(shop):
    chat = shop.start()
    shop.reply(chat, "hats, no Velto")
    shop.replace('roles = { brand = "ignored" }', shop.file.with_name("shop.shelftalk.toml"))
    reply = shop.reply(chat, "more")
    assert 'dropped "no Velto"' in reply["text"] and reply["state"]["disliked"] == []
    assert "Velto" not in shop.reply(chat, "more")["text"]


def test_preferences_follow_a_renamed_column_and_lapse_with_a_lost_one(shop):
    chat, limit = shop.start(), {"kind": "range", "column": "price", "high": 70}
    brand = {"kind": "want", "options": [{"column": "brand", "name": "Velto"}]}
    shop.reply(chat, events=[{"kind": "prefer", "wish": wish} for wish in (limit, brand)])
    shop.replace(WHOLE.replace("price", "retail price"))
    assert "I now go by retail price" in shop.reply(chat, "more")["text"]
    shop.replace('roles = { brand = "ignored" }', shop.file.with_name("shop.shelftalk.toml"))
    assert 'dropped "ideally Velto"' in shop.reply(chat, "more")["text"]


@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_a_withheld_column_holds_back_neither_an_edit_nor_its_publishing(open_shop):
    text = with_column("bought from", lambda at: ("Zorbex", "Quillon")[at % 2])
    shop = open_shop(text)
    shop.replace(text + "Moss Scarf,Scarves,Norda,15,Zorbex\n")
    assert size(shop) == len(ROWS) + 1
    assert "bought from" not in shop.engines.current.catalog.facets
    shop.replace('publish = ["bought from"]', shop.file.with_name("shop.shelftalk.toml"))
    assert "bought from" in shop.engines.current.catalog.facets


@pytest.mark.parametrize("method", ["ease", "hybrid"])
@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_a_trained_model_follows_items_that_come_go_and_move(open_shop, tmp_path, method):
    """Each coat is liked along with the boot of its name, and ids are row numbers."""
    (log := tmp_path / "log").mkdir()
    (log / "catalog.csv").write_text(WHOLE)
    with (log / "dialogues.jsonl").open("w") as file:
        for at in range(240):
            said = (("user", at % 12 + 1), ("system", at % 12 + 25))
            turns = [{"speaker": who, "text": "Hi", "items": [str(id_)]} for who, id_ in said]
            print(json.dumps({"id": at, "turns": turns}), file=file)
    model = str(tmp_path / "model")
    plain = ["--encoder", "none", *["--set", "most_trees=0"] * (method == "hybrid")]
    assert main(["train", method, str(log), "--out", model, *plain]) == 0
    shop = open_shop(WHOLE, methods=(model,))
    shop.replace(HEADER + "Moss Hat,Hats,Norda,5\n" + "".join(reversed(ROWS[1:])))

    def first(*texts):
        chat = shop.start()
        return [shop.reply(chat, text) for text in texts][-1]["items"][0]["title"]

    assert first("the cheapest hat") == "Moss Hat"
    assert first("the cheapest coat") == "Birch Coat"
    for name in ("Delta", "Kelp"):
        assert first(f"I liked the {name} Coat, show me some boots") == f"{name} Boot"


@pytest.mark.parametrize("part", [0, 1])
@pytest.mark.filterwarnings("ignore::shelftalk.ShelftalkWarning")
def test_a_cut_in_any_file_of_a_folder_is_seen(tmp_path, part):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file, rows in zip(files, (ROWS[:18], ROWS[18:]), strict=True):
        file.write_text(HEADER + "".join(rows))
    old = read_catalog(tmp_path)
    files[part].write_text(f"{files[part].read_text()}Moss Hat,Ha")
    assert Damage.CUT_SHORT in dict(find_damage(old, read_catalog(tmp_path)))
