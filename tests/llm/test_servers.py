"""Servers refuse different things, and say so in different ways."""

import socket
import threading
import time
from contextlib import suppress

import pytest
from pydantic import BaseModel
from scripted_server import Raw, error

from shelftalk import ShelftalkWarning
from shelftalk.llm import LLMFailure, LLMStop

ASK = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Ready?"}]
BILLING = "You exceeded your current quota, please check your plan and billing details."


class Answer(BaseModel):
    ready: bool


def gemini(status, message, *details):
    return Raw(status, [{"error": {"code": status, "message": message, "details": details}}])


def quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return gemini(429, BILLING, {"violations": [violation]}, {"retryDelay": "36.5s"})


def format_of(request):
    return request.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Invalid parameter.", param="response_format"),
        error(500, 'Either "json_schema" or "grammar" can be specified, but not both'),
        Raw(422, "Unprocessable"),
    ],
)
@pytest.mark.parametrize(
    "tried", [["json_schema", "json_object"], ["json_schema", "json_object", None]]
)
def test_it_steps_down_and_remembers(scripted_llm, client, refusal, tried):
    scripted_llm.reply_with(lambda r: {"ready": True} if format_of(r) == tried[-1] else refusal)
    llm = client()
    with pytest.warns(ShelftalkWarning, match="refuses JSON schemas"):
        assert llm.structured(ASK, Answer).ready
    llm.structured(ASK, Answer)
    assert list(map(format_of, scripted_llm.requests)) == [*tried, tried[-1]]
    assert llm.usage.calls == 2


def test_a_step_down_that_did_not_help_is_forgotten(scripted_llm, client):
    scripted_llm.reply_in_turn(*[error(400, "No.")] * 3, {"ready": True})
    llm = client(quote_errors=True)
    with pytest.raises(LLMFailure, match='400: "No'):
        llm.structured(ASK, Answer)
    llm.structured(ASK, Answer)
    assert format_of(scripted_llm.requests[-1]) == "json_schema"


def reasoning_model(request):
    if "max_tokens" in request:
        return error(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
    if "temperature" in request:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    return "Yes."


def test_refused_parameters_are_switched_or_dropped_once(scripted_llm, client):
    scripted_llm.reply_with(reasoning_model)
    llm = client()
    with pytest.warns(ShelftalkWarning, match="temperature"):
        assert llm.text(ASK) == llm.text(ASK) == "Yes."
    assert len(scripted_llm.requests) == 4
    assert scripted_llm.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_an_experiment_stops_rather_than_lose_its_temperature(scripted_llm, client):
    scripted_llm.reply_with(reasoning_model)
    with pytest.raises(LLMStop, match="refuses the temperature 1"):
        client(strict=True).text(ASK, temperature=1)


def test_fields_can_be_added_and_removed(scripted_llm, client):
    scripted_llm.reply_in_turn(gemini(400, 'Unknown name "seed": Cannot find field.'), "Yes.")
    with pytest.warns(ShelftalkWarning, match="seed"):
        client(extra={"seed": 1, "top_p": 0.5, "temperature": None}).text(ASK)
    assert scripted_llm.requests[-1].keys() == {"model", "messages", "max_tokens", "top_p"}


def test_a_refused_system_message_joins_the_users(scripted_llm, client):
    scripted_llm.reply_in_turn(Raw(400, {"message": "System role not supported"}), "Yes.")
    client().text(ASK)
    joined = {"role": "user", "content": "Be brief.\n\nReady?"}
    assert scripted_llm.requests[-1]["messages"] == [joined]


@pytest.mark.parametrize(
    ("limit", "seconds"),
    [
        (error(429, headers={"Retry-After": "7"}), 7),
        (error(429, headers={"Retry-After-Ms": "250", "Retry-After": "1"}), 0.25),
        (error(429, "Please try again in 1m2.5s.", code="rate_limit_exceeded"), 62.5),
        (quota("Minute"), 36.5),
    ],
)
def test_a_rate_limit_is_waited_out(scripted_llm, client, pauses, limit, seconds):
    scripted_llm.reply_in_turn(limit, "Yes.")
    assert client().text(ASK) == "Yes."
    assert pauses == [seconds]


@pytest.mark.parametrize(
    ("reply", "kind", "requests"),
    [
        (error(429, headers={"Retry-After": "50"}), "rate_limit", 3),
        (error(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "rate_limit", 1),
        (Raw(503, "<html>Busy</html>"), "server", 4),
        (Raw(200, {"error": {"code": 502, "message": "Upstream failed."}}), "server", 4),
        (error(400, type="exceed_context_size_error"), "too_long", 1),
        (error(400, "'max_tokens' is too large: the maximum context length is 9."), "too_long", 1),
        (error(400, code="content_filter"), "refused", 1),
        (Raw(307, "", {"Location": "/elsewhere"}), "rejected", 1),
    ],
)
def test_tries_and_waits_are_bounded(scripted_llm, client, pauses, reply, kind, requests):
    scripted_llm.reply_with(reply)
    with pytest.raises(LLMFailure) as failed:
        client(retries=3, max_wait=120).structured(ASK, Answer)
    assert (failed.value.kind, len(scripted_llm.requests)) == (kind, requests)
    assert sum(pauses) <= 120


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (quota("Day"), "quota is spent"),
        (error(429, BILLING, code="insufficient_quota"), "quota is spent"),
        (error(401), "Put its key in SHELFTALK_API_KEY"),
        (gemini(400, "API key not valid. Please pass a valid API key."), "denied"),
        (Raw(404, {"error": "model 'tiny' not found"}), "tiny was not found"),
        (Raw(200, "<html>Welcome</html>"), "ends in /v1"),
    ],
)
def test_what_cannot_pass_stops_at_once(scripted_llm, client, reply, words):
    scripted_llm.reply_with(reply)
    with pytest.raises(LLMStop, match=words):
        client().text(ASK)
    assert len(scripted_llm.requests) == 1


def test_a_slow_server_times_out(scripted_llm, client):
    released = threading.Event()
    scripted_llm.reply_with(lambda request: str(released.wait(30)))
    with pytest.raises(LLMFailure) as failed:
        client(timeout=0.05, retries=0).text(ASK)
    released.set()
    assert failed.value.kind == "timeout"


@pytest.mark.parametrize(
    "start", [b"X-Slow:", b"Content-Length: 9999\r\n\r\n"], ids=["head", "body"]
)
def test_trickled_bytes_do_not_outlast_the_timeout(client, start):
    hung_up = threading.Event()

    def trickle():
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\n" + start)
            with suppress(ConnectionError):
                for _ in range(600):
                    connection.sendall(b" ")
                    time.sleep(0.05)
                return
        hung_up.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        llm = client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1", timeout=2)
        with pytest.raises(LLMFailure) as failed:
            llm.text(ASK)
    assert (failed.value.kind, llm.usage.retries) == ("timeout", 0)
    assert hung_up.wait(10)


def test_the_tries_of_one_call_share_its_timeout(scripted_llm, client):
    scripted_llm.delay = 0.4
    scripted_llm.reply_with(error(400, "No."))
    with pytest.raises(LLMFailure) as failed:
        client(timeout=1).structured(ASK, Answer)
    assert failed.value.kind == "timeout"


def test_a_server_that_stays_down_stops_the_run(client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        llm = client(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", retries=0)
        for _ in range(7):
            with pytest.raises(LLMFailure, match="Cannot reach"):
                llm.text(ASK)
        with pytest.raises(LLMStop, match="keep failing"):
            llm.text(ASK)
    assert llm.usage.failures == {"unreachable": 8}
