"""What a participant can do, and what they can learn."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from scripted_participant import ANSWERS, ScriptedParticipant

from shelftalk.cli import main
from shelftalk.server.store import open_store
from shelftalk.server.study.export import collect


def exported(client):
    return collect(client.app.state.conversations.store, None)


def test_nothing_sent_names_the_method_or_shows_its_search(study_client, tmp_path):
    client, sent = study_client('name = "dreams-or-not"'), []
    client.event_hooks["response"] = [lambda r: sent.append(f"{r.headers} {r.read().decode()}")]
    for path in ("/study", "/api/study"):
        assert client.get(path).status_code == 200
    person, replies = ScriptedParticipant(client), []
    for position in (1, 2):
        replies += [
            person.say(position, "a dress").json(),
            person.read(position).json()["turns"][1],
        ]
        assert person.say(position, "refuse").status_code == (200, 503)[position - 1]
        person.rate(position)

    with open_store(tmp_path / "app.db") as store:
        stored = list(store.conversations())
    assert all(one.exchanges[0].shown["trace"]["actions"] for one in stored)
    assert all(not any(reply["trace"].values()) for reply in replies)
    assert all(reply["state"] == replies[0]["state"] for reply in replies)
    for secret in ("dreams", "in_order", "InOrder", "I refuse", "targets", *(s.id for s in stored)):
        assert secret not in " ".join(sent)


def test_conversations_come_in_turn_and_the_thanks_last(study_client):
    person = ScriptedParticipant(study_client('thanks = "Your code is 1234."'))
    assert person.read(1).json()["turns"] == []
    assert [person.say(n).status_code for n in (0, 2, 3)] == [409] * 3
    assert [person.rate(1).status_code, person.read(2).status_code] == [409, 409]

    halfway = person.complete(1)
    assert (halfway["position"], halfway["thanks"]) == (2, None)
    assert person.say(1).status_code == 409
    end = person.complete(2)
    assert (end["status"], end["thanks"]) == ("finished", "Your code is 1234.")
    assert person.say(3).status_code == 409


def test_retries_double_nothing_and_the_first_rating_stands(study_client, db_url):
    client = study_client(db=db_url)
    person = ScriptedParticipant(client)
    with ThreadPoolExecutor(4) as pool:
        said = list(pool.map(lambda _: person.say(1, key="one").status_code, range(4)))
        rated = list(pool.map(lambda _: person.rate(1).json()["position"], range(4)))
    assert (said, rated) == ([200] * 4, [2] * 4)
    assert person.rate(1, satisfaction=1).status_code == 409

    ((_, trial),) = exported(client).answered
    assert (len(trial.exchanges), trial.answers) == (1, ANSWERS)
    assert len(list(client.app.state.conversations.store.conversations())) == 1


def test_a_rating_that_does_not_fit_is_refused_by_name(study_client):
    person = ScriptedParticipant(study_client())
    person.say(1)
    wrong = [("found", 1), ("found", None), ("satisfaction", 6), ("satisfaction", True)]
    wrong += [("satisfaction", 2.5), ("comment", "x" * 2_001), ("age", 3), ("chosen", "A3")]
    for name, value in wrong:
        refused = person.rate(1, **{name: value})
        assert refused.status_code == 422
        assert ("answers" if name == "age" else name) in refused.json()["error"]["message"]
    assert person.standing()["position"] == 1


def test_strangers_and_short_keys_are_refused(study_client):
    client = study_client()
    for token in ("0" * 32, "%00", "x"):
        assert client.get(f"/api/study/participants/{token}").status_code == 404
    joined = client.post("/api/study/participants", headers={"Idempotency-Key": "1"})
    assert joined.status_code == 422


def test_withdrawing_erases_words_and_answers_but_frees_no_place(study_client, db_url):
    client = study_client(db=db_url)
    leaver, stayer = ScriptedParticipant(client), ScriptedParticipant(client)
    leaver.complete(1, "a private coat", comment="a private remark")
    stayer.complete(1)
    leaver.withdraw()
    leaver.withdraw()
    assert (leaver.standing()["status"], leaver.say(2).status_code) == ("withdrawn", 409)

    ScriptedParticipant(client)
    people = exported(client).participants
    assert [(one.status, len(one.trials)) for one in people] == [
        ("withdrawn", 0),
        ("unfinished", 1),
        ("unfinished", 0),
    ]
    assert "private" not in repr(list(client.app.state.conversations.store.conversations()))


def test_an_expired_conversation_takes_its_answers_and_is_not_held_again(study_client, db_url):
    client = study_client(db=db_url)
    person = ScriptedParticipant(client)
    person.complete(1)
    assert client.app.state.conversations.store.expire(timedelta(0)) == 1
    assert person.standing()["status"] == "erased"
    assert [person.say(n).status_code for n in (1, 2)] == [409, 409]
    assert exported(client).answered == []


@pytest.mark.filterwarnings("ignore:.*--daily-calls")
def test_no_local_method_stands_in_past_the_daily_cap(study_client, scripted_llm):
    llm = {"model": "m", "base_url": scripted_llm.url, "cache": False, "retries": 0}
    client = study_client(llm=llm, daily_calls=1)
    client.app.state.conversations.store.count_model_call(datetime.now(UTC).date())
    person = ScriptedParticipant(client)
    assert person.say(1).status_code == 503
    assert (person.read(1).json()["turns"], scripted_llm.requests) == ([], [])


@pytest.mark.parametrize("text", ["\0", "\ud800"])
def test_odd_characters_are_refused_or_can_be_exported(study_client, tmp_path, text):
    client = study_client()
    person = ScriptedParticipant(client)
    person.say(1)
    bodies = {
        ("POST", "messages"): {"text": f"a coat {text}"},
        ("PUT", "rating"): {"answers": ANSWERS | {"comment": text}},
    }
    for (verb, route), body in bodies.items():
        sent = {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}
        answered = client.request(verb, f"{person.path}/conversations/1/{route}", **sent)
        assert answered.status_code in (200, 422)
    assert person.read(1).status_code == 200
    out = str(tmp_path / "out")
    assert main(["conversations", "study", "--db", str(tmp_path / "app.db"), "--out", out]) == 0
    assert main(["report", out]) == 0
