"""A key goes to its own server, and nowhere else."""

import logging
import traceback
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted_server import error

from shelftalk import ShelftalkError
from shelftalk.llm import LLMSettings, LLMStop, connect
from shelftalk.llm.address import Address

ASK = [{"role": "user", "content": "Hello."}]
KEY = "sk-made-up-0123456789"


def test_a_providers_key_and_headers_stay_away_from_other_servers(
    scripted_llm, client, monkeypatch
):
    for name in ("OPENAI_API_KEY", "GEMINI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Secret: {KEY}")
    client().text(ASK)
    assert KEY not in str(scripted_llm.headers)
    assert "authorization" not in scripted_llm.headers[0]


def test_the_usual_variables_are_a_pair(scripted_llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("OPENAI_BASE_URL", scripted_llm.url)
    connect(LLMSettings(model="tiny")).text(ASK)
    assert scripted_llm.headers[0]["authorization"] == f"Bearer {KEY}"
    assert Address.of(f"{scripted_llm.url}/other").authorization is None


def test_a_provider_gets_its_own_key(monkeypatch):
    with pytest.raises(LLMStop, match="Set OPENAI_API_KEY"):
        Address.of(None)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    assert Address.of(None).key_source == "OPENAI_API_KEY"
    assert Address.of("https://generativelanguage.googleapis.com").key_source == "GEMINI_API_KEY"
    assert Address.of("https://api.openai.com.example/v1").key_source is None


def test_our_own_key_goes_only_to_a_server_that_was_named(monkeypatch):
    monkeypatch.setenv("SHELFTALK_API_KEY", KEY)
    with pytest.raises(LLMStop, match="Set OPENAI_API_KEY"):
        Address.of(None)
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    assert Address.of(None).authorization == "Bearer another"
    assert Address.of("http://localhost/v1").authorization == f"Bearer {KEY}"
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost/v1")
    assert Address.of(None).authorization == f"Bearer {KEY}"


@pytest.mark.parametrize("form", ["http://{}", f"http://me:{KEY}@{{}}", f"http://{{}}?key={KEY}"])
def test_an_echoed_key_reaches_no_error_log_or_cache(
    scripted_llm, client, monkeypatch, caplog, cache, form
):
    if KEY not in form:
        monkeypatch.setenv("SHELFTALK_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    url = form.format(scripted_llm.url.removeprefix("http://"))
    llm = client(base_url=url, cache=True, quote_errors=True)
    scripted_llm.reply_with(f"Your key is {KEY}.")
    reply = llm.text(ASK)
    sent = scripted_llm.headers[0]["authorization"]
    scripted_llm.reply_with(error(401, f"Bad key {KEY}, or sk-made-****6789, in {sent}"))
    with pytest.raises(LLMStop) as stop:
        llm.text(ASK, sample=1)
    seen = [reply, caplog.text, *traceback.format_exception(stop.value)]
    seen += [repr(LLMSettings(model="tiny", base_url=url)), *scripted_llm.paths]
    seen += [path.read_text() for path in cache.rglob("*.json")]
    assert "sk-made" not in str(seen)
    assert sent.split()[1] not in str(seen)


def test_a_key_that_cannot_be_sent_is_refused_unseen(client, monkeypatch):
    monkeypatch.setenv("SHELFTALK_API_KEY", f"{KEY}\nmore")
    with pytest.raises(LLMStop, match="Copy it again") as stop:
        client()
    assert KEY not in str(stop.value)


@pytest.mark.parametrize("url", [f"me:{KEY}@localhost/v1", f"http://me:{KEY}", "ftp://localhost"])
def test_a_bad_url_is_refused_unseen(url):
    with pytest.raises(LLMStop, match="not an http") as stop:
        Address.of(url)
    assert KEY not in str(stop.value)


@given(st.text(":/@?=&[]%#. a1é"))
def test_any_url_is_read_or_refused(rest):
    with suppress(ShelftalkError):
        assert Address.of(f"http://{rest}").host
