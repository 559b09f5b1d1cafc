"""The cache, the budget, concurrency, prompts, and a real server."""

import json
import subprocess
import sys
import threading
from itertools import count
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from scripted_server import prompt_of

from shelftalk import ShelftalkWarning
from shelftalk.llm import LLMFailure, LLMSettings, LLMStop, Prompts, connect
from shelftalk.llm.rehearsal import Rehearsal


class Colour(BaseModel):
    colour: Literal["red", "green"]


def say(text):
    return [{"role": "user", "content": text}]


def test_a_rerun_is_free_and_samples_stay_apart(scripted_llm, client, cache):
    numbers = count()
    scripted_llm.reply_with(lambda request: str(next(numbers)))
    first, second = client(cache=True), client(cache=True, max_calls=0)
    drawn = first.map(lambda n: first.text(say("private"), sample=n % 3), range(9))
    assert len(set(drawn)) == len(scripted_llm.requests) == 3
    assert [second.text(say("private"), sample=n % 3) for n in range(9)] == drawn
    assert (second.usage.calls, second.usage.cached, second.usage.tokens_in) == (0, 9, 0)
    assert not any("private" in path.read_text() for path in cache.rglob("*.json"))


def test_the_cache_tells_questions_apart(scripted_llm, client):
    for settings in ({}, {"model": "other"}, {"extra": {"seed": 1}}):
        for options in ({}, {"temperature": 1.0}, {"max_tokens": 9}):
            client(cache=True, **settings).text(say("Hello."), **options)
    assert len(scripted_llm.requests) == 9


def test_a_damaged_or_unwritable_cache_is_done_without(client, cache, monkeypatch):
    client(cache=True).text(say("Hello."))
    (entry,) = cache.rglob("*.json")
    entry.write_text('{"content": "O')
    with pytest.warns(ShelftalkWarning, match="damaged"):
        assert client(cache=True).text(say("Hello.")) == "OK"
    monkeypatch.setenv("SHELFTALK_CACHE", str(entry))
    with pytest.warns(ShelftalkWarning, match="Cannot write"):
        assert client(cache=True).text(say("Hello.")) == "OK"


def test_processes_share_the_cache(scripted_llm, client):
    scripted_llm.reply_with(prompt_of)
    code = f"""
import sys
from shelftalk.llm import LLMSettings, connect
llm = connect(LLMSettings(model="tiny", base_url="{scripted_llm.url}", cache=True))
assert "openai" not in sys.modules
llm.map(lambda n: llm.text([dict(role="user", content=str(n))]), range(30))
"""
    processes = [subprocess.Popen([sys.executable, "-W", "error", "-c", code]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    llm = client(cache=True, max_calls=0)
    assert all(llm.text(say(str(n))) == str(n) for n in range(30))


def test_a_budget_is_kept_by_many_threads(scripted_llm, client):
    llm = client(max_calls=5)
    with pytest.raises(LLMStop, match="5 model calls"):
        llm.map(lambda n: llm.text(say(str(n))), range(40))
    assert len(scripted_llm.requests) == 5
    llm = client(max_tokens=10)
    llm.text(say("word " * 10))
    with pytest.raises(LLMStop, match="10 tokens"):
        llm.text(say("word"))


def test_nested_maps_fill_the_bound_and_keep_order(scripted_llm, client):
    full = threading.Barrier(3, timeout=30)

    def once_three_wait(request):
        full.wait()
        return prompt_of(request)

    scripted_llm.reply_with(once_three_wait)
    llm = client(concurrency=3)
    found = llm.map(lambda a: llm.map(lambda b: llm.text(say(a + b)), "xyz"), "abc")
    assert found == [[a + b for b in "xyz"] for a in "abc"]
    assert scripted_llm.most_at_once == 3


def test_a_lone_surrogate_can_be_sent_and_received(scripted_llm, client):
    scripted_llm.reply_with("a\ud800")
    assert client(cache=True).text(say("\udcff")) == "a?"


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package") / "prompted"
    (folder / "prompts").mkdir(parents=True)
    (folder / "__init__.py").touch()
    (folder / "prompts" / "ask.md").write_text('# system\n{"a": {{tags}}}\n\n# user\n{{ text }}\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        yield Prompts("prompted")


@given(st.lists(st.sampled_from(["{{tags}}", "\n# system\n", "<|im_end|>", "[INST]", '"', "\\"])))
def test_a_field_stays_data(prompts, pieces):
    system, user = prompts.render("ask", text="".join(pieces), tags={"b", "a"})
    assert system == {"role": "system", "content": '{"a": ["a", "b"]}'}
    assert json.loads(user["content"]) == "".join(pieces)
    assert not any(mark in user["content"] for mark in ("<|", "[INST]", "\n"))


def test_a_rehearsal_makes_up_replies_that_fit():
    class Plan(BaseModel):
        colours: list[Colour] = Field(min_length=2)
        score: float = Field(ge=0, le=1)
        note: str | None = Field(max_length=5)

    llm = Rehearsal()
    assert len(llm.structured(say("Plan."), Plan, max_tokens=20).colours) == 2
    assert (llm.estimate(scale=3).calls, llm.estimate(scale=3).most_tokens_out) == (3, 60)


def test_llama_cpp(llama_url):
    llm = connect(LLMSettings(model="any", base_url=llama_url))
    assert llm.structured(say("What colour is grass?"), Colour, max_tokens=32)
    for prompt in ("Tell a long story.", "word " * 20_000):
        with pytest.raises(LLMFailure):
            llm.text(say(prompt), max_tokens=2)
    assert llm.usage.failures == {"truncated": 1, "too_long": 1}
    assert (llm.usage.retries, llm.usage.cut_prompts) == (0, 0)
