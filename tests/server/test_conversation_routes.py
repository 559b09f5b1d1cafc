"""The routes for conversations, as a client meets them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from shelftalk.server import schemas
from shelftalk.server.errors import Error

DRESSES = {"kind": "want", "options": [{"column": "category", "name": "Dresses"}]}


def refused(response, status):
    assert response.status_code == status, response.text
    return Error.model_validate(response.json()).error


def at_once(count, send):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(send, range(count)))


def test_a_conversation_is_held_read_back_and_deleted(running_server):
    chat = running_server.start()
    first = running_server.reply(chat, "a dress under 100")
    second = running_server.reply(chat, events=first["chips"][1]["events"])
    assert {item["id"] for item in first["items"]} == {"A2", "A5", "A6"}
    assert [item["id"] for item in second["items"]] == ["A3"]

    path = f"/api/conversations/{chat}"
    transcript = running_server.client.get(path).json()
    schemas.Transcript.model_validate(transcript, extra="forbid")
    assert transcript["turns"] == [
        {"speaker": "user", "text": "a dress under 100", "events": [], "label": ""},
        {"speaker": "system", **first},
        {
            "speaker": "user",
            "text": "",
            "events": first["chips"][1]["events"],
            "label": 'Drop "under 100"',
        },
        {"speaker": "system", **second},
    ]

    assert running_server.client.delete(path).status_code == 204
    refused(running_server.client.get(path), 404)
    refused(running_server.client.delete(path), 404)
    refused(running_server.say(chat, "more"), 404)


def test_each_opening_example_finds_something(running_server):
    info = running_server.client.get("/api/catalog").json()
    assert (info["items"], info["max_message"]) == (6, 4000)
    assert info["examples"]
    for example in info["examples"]:
        assert running_server.reply(running_server.start(), example)["items"]


def test_the_description_names_events_and_errors_and_no_page_loads_from_elsewhere(running_server):
    description = running_server.client.get("/openapi.json").json()
    route = description["paths"]["/api/conversations/{id}/messages"]["post"]
    for status in ("404", "409", "422", "503"):
        body = route["responses"][status]["content"]["application/json"]["schema"]
        assert body["$ref"].endswith("/Error")
    events = description["components"]["schemas"]["Message"]["properties"]["events"]["items"]
    assert {"mark", "withdraw", "more_like"} <= events["discriminator"]["mapping"].keys()
    assert "HTTPValidationError" not in description["components"]["schemas"]
    refused(running_server.client.get("/docs"), 404)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"kind": "dance"}, "dance"),
        ({"kind": "want", "options": []}, "at least 1"),
        ({"kind": "want", "options": DRESSES["options"] * 501}, "at most 500"),
        ({"kind": "want", "options": [{"column": "colour", "name": "red"}]}, "It has category"),
        ({"kind": "avoid", "value": {"column": "category", "name": "Hats"}}, "'Hats'"),
        ({"kind": "range", "column": "category", "low": 1}, "It has price"),
        ({"kind": "range", "column": "price"}, "needs a bound"),
        ({"kind": "range", "column": "price", "low": 9, "high": 1}, "above its high"),
        ({"kind": "range", "column": "price", "low": float("nan")}, "finite"),
        ({"kind": "range", "column": "price", "low": 10**400}, "low"),
        ({"kind": "order", "column": "description", "descending": True}, "'description'"),
        ({"kind": "topic", "text": " "}, "blank"),
        ({"kind": "topic", "text": "\ud800"}, "unicode"),
        ({"kind": "topic", "text": "wool", "weight": 2}, "weight"),
        ({"kind": "no_preference", "column": "colour"}, "'colour'"),
        ({"kind": "mark", "item": {"id": "Z9"}, "verdict": "liked"}, "'Z9'"),
        ({"kind": "mark", "item": {"id": "A1"}, "verdict": "adored"}, "verdict"),
        ({"kind": "more_like", "item": {"id": "Z9", "key": "f" * 40 + "-1"}}, "'Z9'"),
        ({"kind": "withdraw", "wish": {"kind": "order", "column": "x", "descending": True}}, "'x'"),
    ],
)
def test_a_bad_event_is_refused_with_its_cause_and_nothing_is_stored(running_server, event, cause):
    chat = running_server.start()
    response = running_server.client.post(
        f"/api/conversations/{chat}/messages",
        content=json.dumps({"events": [event]}),
        headers={"Content-Type": "application/json"},
    )
    assert cause in refused(response, 422).message
    assert running_server.turns(chat) == []


@pytest.mark.parametrize(
    "body", ["", "{", "[]", "{}", '{"text": " "}', '{"text": 3}', '{"txt": "a coat"}']
)
def test_a_body_without_a_message_is_refused(running_server, body):
    path = f"/api/conversations/{running_server.start()}/messages"
    headers = {"Content-Type": "application/json"}
    refused(running_server.client.post(path, content=body, headers=headers), 422)


@pytest.mark.parametrize("text", ["a coat\x00", "a coat \ud83d", "x" * 4000])
def test_odd_text_is_answered_and_can_be_read_back(running_server, text):
    chat = running_server.start()
    response = running_server.client.post(
        f"/api/conversations/{chat}/messages",
        content=json.dumps({"text": text}),
        headers={"Content-Type": "application/json"},
    )
    assert response.status_code == 200
    assert running_server.turns(chat)[0]["text"] == text.replace("\ud83d", "\ufffd")


def test_events_and_wishes_are_limited_in_number(running_server):
    chat = running_server.start()
    topics = [{"kind": "topic", "text": f"word{number}"} for number in range(101)]
    refused(running_server.say(chat, events=topics[:51]), 422)
    running_server.reply(chat, events=topics[:50])
    running_server.reply(chat, events=topics[50:100])
    assert "100 wishes" in refused(running_server.say(chat, events=topics[100:]), 422).message


def test_the_limits_on_length_and_turns_can_be_set(app_client):
    server = app_client(max_message=10, max_turns=1)
    chat = server.start()
    assert "to 10" in refused(server.say(chat, "a blue coat"), 422).message
    first = server.reply(chat, "a red coat", key="k")
    assert refused(server.say(chat, "more"), 429).type == "turn_limit"
    assert server.reply(chat, "a red coat", key="k") == first


def test_simultaneous_retries_add_one_turn(running_server):
    chat = running_server.start()
    replies = at_once(8, lambda _: running_server.reply(chat, "a dress", key="once"))
    assert all(reply == replies[0] for reply in replies)
    assert len(running_server.turns(chat)) == 2


def test_a_button_can_be_retried_later_but_its_key_serves_no_other_message(running_server):
    chat = running_server.start()
    running_server.reply(chat, "something for summer")
    button = [{"kind": "more_like", "item": {"id": "A2"}}]
    first = running_server.reply(chat, events=button, key="k")
    running_server.reply(chat, "something for winter")
    assert running_server.reply(chat, events=button, key="k") == first
    refused(running_server.say(chat, events=[DRESSES], key="k"), 422)
    refused(running_server.say(chat, "hello", events=button, key="k"), 422)
    assert len(running_server.turns(chat)) == 6


def test_simultaneous_messages_each_build_on_the_one_before(running_server):
    chat = running_server.start()
    at_once(8, lambda n: running_server.reply(chat, events=[{"kind": "topic", "text": f"t{n}"}]))
    replies = running_server.turns(chat)[1::2]
    assert [len(reply["state"]["topics"]) for reply in replies] == list(range(1, 9))


def test_a_message_that_another_server_overtakes_is_answered_after_it(app_client, monkeypatch):
    one, other = app_client(), app_client()
    chat, store = one.start(), one.client.app.state.conversations.store
    append = store.append

    def overtaken(*arguments):
        other.reply(chat, "a dress", key="overtaking")
        append(*arguments)

    monkeypatch.setattr(store, "append", overtaken)
    assert [chip["label"] for chip in one.reply(chat, "under 100")["chips"]] == [
        "Dresses",
        "under 100",
    ]
    assert len(one.turns(chat)) == 4


def test_a_conversation_keeps_to_its_own_method(app_client, outside_method):
    options = {"dreams.list_size": 1, f"{outside_method}.size": 4}
    server = app_client(methods=("dreams", outside_method), options=options)
    other = server.client.app.state.conversations.store.create(outside_method)
    assert len(server.reply(server.start(), "a dress")["items"]) == 1
    assert len(server.reply(other, "a dress")["items"]) == 4

    assert refused(server.say(other, "refuse"), 503).type == "method_failed"
    assert len(server.turns(other)) == 2
    assert refused(app_client().say(other, "more"), 409).type == "method_gone"


def test_a_turn_that_cannot_be_committed_is_not_acknowledged(app_client):
    server = app_client()
    chat, database = server.start(), server.client.app.state.conversations.store.database
    with database.connect() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER broken BEFORE INSERT ON shelftalk_exchanges "
            "BEGIN SELECT * FROM gone; END"
        )
    assert database.name not in refused(server.say(chat, "a dress"), 503).message
    with database.connect() as connection:
        connection.exec_driver_sql("DROP TRIGGER broken")
    server.reply(chat, "a coat")
    assert [turn["text"] for turn in server.turns(chat)[::2]] == ["a coat"]
