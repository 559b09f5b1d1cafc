"""Whatever a model sends becomes a valid reply, or a failure of the right kind."""

import json
from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field
from scripted_server import Raw, completion, prompt_of

from shelftalk import ShelftalkWarning
from shelftalk.llm import LLMFailure
from shelftalk.llm.completion import Completion
from shelftalk.llm.schemas import is_strict, json_schema

ASK = [{"role": "user", "content": "Pick one."}]
GOOD = '{"size": "small"}'
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["message", "content", "text", "prompt_tokens"]), inner)
    ),
)


class Pick(BaseModel):
    size: Literal["small", "large"]


class Loose(BaseModel):
    title: str = Field(default="", pattern="^[^#]*$")
    inner: "Loose | None" = None


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f'<think>Perhaps {{"size": "large"}}, or {{</think>{GOOD}',
        f"The opening tag was in the prompt {{</think>\n{GOOD}",
        f'They said "big". A draft: {{"size": "large"}}. No: {GOOD} Hope that helps!',
        completion(None, reasoning=f"So: {GOOD}"),
        completion("", reasoning_content=GOOD),
        completion(GOOD, reasoning='{"size": "large"}'),
        completion([{"type": "thinking", "text": "{"}, {"type": "text", "text": GOOD}]),
    ],
)
def test_the_answer_is_found(scripted_llm, client, reply):
    scripted_llm.reply_with(reply)
    assert client().structured(ASK, Pick) == Pick(size="small")


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ({"size": "medium"}, "unparsable"),
        ("I would go for a small one.", "unparsable"),
        (None, "empty"),
        (Raw(200, {"choices": []}), "empty"),
        (completion(None, reasoning="Let me think."), "empty"),
        (completion(GOOD + " " * 99, "length"), "truncated"),
        (completion(None, "length", reasoning=GOOD), "truncated"),
        (f'{GOOD} Rather: {{"size": "lar', "truncated"),
        (completion(None, refusal="I cannot help."), "refused"),
        (completion(None, "content_filter: PROHIBITED_CONTENT"), "refused"),
    ],
)
def test_a_useless_reply_is_counted_and_not_asked_for_again(scripted_llm, client, reply, kind):
    scripted_llm.reply_with(reply)
    llm = client()
    with pytest.raises(LLMFailure) as failed:
        llm.structured(ASK, Pick)
    assert (failed.value.kind, llm.usage.failures) == (kind, {kind: 1})
    assert len(scripted_llm.requests) == 1


def test_reasoning_never_reaches_a_text(scripted_llm, client):
    llm = client()
    scripted_llm.reply_with("<think>Private.</think> Hello.")
    assert llm.text(ASK) == "Hello."
    for reply in ("<think>Private.", completion(None, reasoning="Private.")):
        scripted_llm.reply_with(reply)
        with pytest.raises(LLMFailure, match="only reasoning"):
            llm.text(ASK)


def test_a_model_that_reasons_gets_room_and_its_starved_reply_is_not_cached(scripted_llm, client):
    usage = {"prompt_tokens": 9, "completion_tokens": 0, "total_tokens": 59}
    scripted_llm.reply_in_turn(completion(None, "length", usage), "Hello.")
    llm = client(cache=True)
    with pytest.raises(LLMFailure, match="on reasoning"):
        llm.text(ASK, max_tokens=50)
    assert llm.usage.tokens_out == 50
    assert llm.text(ASK, max_tokens=50) == "Hello."
    client(reasoning_tokens=100).text(ASK, max_tokens=50)
    assert [request["max_tokens"] for request in scripted_llm.requests] == [50, 4146, 150]


def test_the_schema_is_in_the_prompt_too(scripted_llm, client):
    scripted_llm.reply_with(GOOD)
    client().structured(ASK, Pick)
    (request,) = scripted_llm.requests
    assert '["small","large"]' in prompt_of(request)
    assert request["response_format"]["json_schema"]["strict"]
    assert ASK[0]["content"] == "Pick one."


def test_a_pattern_is_checked_here_and_never_sent():
    schema = json_schema(Loose)
    assert schema["$defs"]["Loose"]["properties"]["title"] == {"type": "string"}
    assert not is_strict(schema)
    for content in ('{"title": "#"}', '{"unknown": 1}'):
        with pytest.raises(LLMFailure):
            Completion(content=content).parsed(Loose)


def test_a_prompt_that_the_server_cut_is_noticed(scripted_llm, client):
    scripted_llm.reply_with(completion("Hello.", usage={"prompt_tokens": 2048}))
    llm = client()
    llm.text([{"role": "user", "content": "word " * 2000}])
    with pytest.warns(ShelftalkWarning, match="only part of a prompt"):
        llm.text([{"role": "user", "content": "word " * 3000}])
    assert llm.usage.cut_prompts == 1


@given(st.text('{}"\\ a\n'), st.data())
def test_whole_json_is_read_and_no_part_of_it_is(title, data):
    whole = json.dumps({"inner": {"title": title}, "title": title})
    assert Completion(content=f"Sure: {whole}").parsed(Loose).inner.title == title
    with pytest.raises(LLMFailure):
        Completion(content=whole[: data.draw(st.integers(0, len(whole) - 1))]).parsed(Loose)


@given(ANY_JSON, ANY_JSON)
def test_an_answer_of_any_shape_gives_nothing_worse_than_a_failure(choices, usage):
    with suppress(LLMFailure):
        Completion.of({"choices": choices, "usage": usage}).parsed(Pick)
