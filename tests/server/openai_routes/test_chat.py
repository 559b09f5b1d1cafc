"""The routes under /v1, through the official client."""

import re
from pathlib import Path

import openai
import pytest
from markdown_it import MarkdownIt

from shelftalk.llm import LLMSettings
from shelftalk.server.guards.settings import GuardSettings
from shelftalk.server.openai.markdown import as_markdown

SHOP = str(Path(__file__).parents[2] / "conversations" / "shop.csv")


def client_of(server, key="none"):
    return openai.OpenAI(
        base_url=str(server.client.base_url.join("/v1")),
        api_key=key,
        http_client=server.client,
        max_retries=0,
    )


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def answer(server, *messages):
    completion = client_of(server).chat.completions.create(model="shelftalk", messages=messages)
    return completion.choices[0].message.content


def forget(server):
    """As if the next request went to another worker."""
    server.client.app.state.completions._history = None


def titles(markdown):
    return re.findall(r"^\d+\. (.+?)(?: - |$)", markdown, re.MULTILINE)


def test_a_stream_adds_up_to_the_plain_answer(running_server):
    client, messages = client_of(running_server), [user("a dress under 50")]
    (model,) = client.models.list()
    plain = client.chat.completions.create(model=model.id, messages=messages)
    assert "Wrap Dress" in titles(plain.choices[0].message.content)
    assert plain.choices[0].finish_reason == "stop"

    usage = {"include_usage": True}
    with client.chat.completions.stream(model="x", messages=messages, stream_options=usage) as live:
        streamed = live.get_final_completion()
    (choice,) = streamed.choices
    assert (choice.message.role, choice.finish_reason) == ("assistant", "stop")
    assert choice.message.content == plain.choices[0].message.content
    assert streamed.usage == plain.usage


def test_what_front_ends_add_changes_nothing(running_server):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,"}}
    messages = [
        {"role": "system", "content": "You only sell coats."},
        {"role": "developer", "content": [{"type": "text", "text": "Coats!"}]},
        assistant("Hello! How can I help?"),
        user("coats " * 1000),
        {**user([{"type": "text", "text": "a dress under 50"}, picture]), "name": "ann"},
        {"role": "assistant", "content": None, "tool_calls": []},
    ]
    completion = client_of(running_server).chat.completions.create(
        model="gpt-4o", messages=messages, temperature=2, user="ann", extra_body={"new": [1]}
    )
    expected = answer(running_server, user("a dress under 50"))
    assert sorted(titles(completion.choices[0].message.content)) == sorted(titles(expected)) != []


@pytest.mark.parametrize(
    ("catalog", "script"),
    [
        (
            None,
            "hi|from the 90s|no|a comedy|more|who directed the second one?|seen it|"
            "like the first one|why?|something newer|a western with Jim Carrey|yes|"
            "I'll take the first one",
        ),
        (SHOP, "a jacket|doesn't matter|cheaper|compare them|under $2|yes|none of those"),
    ],
    ids=["films", "shop"],
)
def test_a_conversation_is_the_same_as_on_the_native_route(app_client, catalog, script):
    server = app_client(catalog=catalog)
    conversation, messages = server.start(), []
    for text in script.split("|"):
        expected = as_markdown(server.reply(conversation, text)["text"])
        messages.append(user(text))
        assert answer(server, *messages) == expected
        forget(server)
        assert answer(server, *messages) == expected
        messages.append(assistant(expected))


def test_a_list_that_this_server_would_not_give_is_read_from_its_text(app_client):
    server = app_client()
    listed = "Try:\n1. **Silk Dress** - lovely\n2. Paper Hat - gone\n3. Wrap Dress - dresses"
    before = user("a dress"), assistant(listed)
    assert "Wrap Dress" in answer(server, *before, user("I'll take the third one"))
    more = answer(server, *before, user("more"))
    assert sorted(titles(more)) == ["Denim Dress", "Linen Dress"]
    assert not titles(answer(server, *before, user("more"), assistant(more), user("more")))


def test_a_long_conversation_repeats_nothing(app_client):
    server, messages, shown = app_client(catalog=None), [user("a drama")], []
    for turn in range(24):
        if turn == 23:
            forget(server)
        reply = answer(server, *messages)
        shown += titles(reply)
        messages += assistant(reply), user("show me more")
    assert titles(reply) and len(shown) == len(set(shown)) > 60


@pytest.mark.parametrize("fillers", [25, 70])
def test_what_was_agreed_long_ago_holds_after_a_restart(app_client, fillers):
    server, messages = app_client(), []
    conversation = server.start()
    for text in ["a dress under 2", "yes", *["why?"] * fillers]:
        messages += user(text), assistant(as_markdown(server.reply(conversation, text)["text"]))
    expected = as_markdown(server.reply(conversation, "more")["text"])
    assert titles(expected)
    assert answer(server, *messages, user("more")) == expected


def test_rebuilding_counts_against_the_rate_once(app_client):
    server = app_client(guards=GuardSettings(rate_limit=4, proxies=["127.0.0.1"]))
    body = {"messages": [user("hi"), assistant("Hello")] * 40 + [user("a dress")]}

    def statuses(visitor):
        sent = {"json": body, "headers": {"X-Forwarded-For": visitor}}
        return [server.client.post("/v1/chat/completions", **sent).status_code for _ in range(2)]

    assert statuses("192.0.2.1") == [200, 429]
    assert statuses("192.0.2.2") == [200, 200]


def test_the_text_of_a_history_is_limited_in_all(app_client):
    messages = [user("dress " * 600), assistant("Hello")] * 7
    with pytest.raises(openai.UnprocessableEntityError, match="24,000 characters in all"):
        answer(app_client(), *messages, user("more"))


@pytest.mark.parametrize("method", ["dreams", "zero-shot"])
@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_message_that_a_model_quotes_is_not_logged(
    app_client, scripted_llm, caplog, recwarn, method, status
):
    scripted_llm.reply_with(lambda request: scripted_llm.error(status, "No: aunt Philippa"))
    model = LLMSettings(model="scripted", base_url=scripted_llm.url, retries=0)
    server = app_client(llm=model, methods=(method,))
    server.say(server.start(), "something for my aunt Philippa")
    logged = caplog.text + str([str(warning.message) for warning in recwarn])
    assert f"answered {status}" in logged
    assert "Philippa" not in logged


def test_markup_in_the_catalogue_stays_text_and_is_found_again(app_client, tmp_path):
    names = ["Mug <1@a.example> [b](c)", "![a](http://a.example/b) - *new*", "`Tea_` ~~& #1~~"]
    catalog = tmp_path / "hostile.csv"
    rows = (f"{name},mugs,{price}\n" for price, name in enumerate(names, 5))
    catalog.write_text(f"name,category,price\n{''.join(rows)}Plate,plates,9\n")
    server = app_client(catalog=str(catalog))
    reply = answer(server, user("mugs"))
    inline = [child for token in MarkdownIt().parse(reply) for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert all(any(child.content.startswith(name) for child in inline) for name in names)

    entries = re.findall(r"^\d\. (.*)", reply, re.MULTILINE)[::-1]
    turned = "\n".join(f"{place}. {entry}" for place, entry in enumerate(entries, 1))
    for place, entry in zip(("first", "second", "third"), entries, strict=True):
        taken = answer(server, user("mugs"), assistant(turned), user(f"I'll take the {place} one"))
        assert entry.rpartition(" - mugs")[0] in taken


def test_rebuilding_calls_no_model(app_client, scripted_llm):
    scripted_llm.reply_with("1. Silk Dress\n2. Rain Jacket")
    model = LLMSettings(model="scripted", base_url=scripted_llm.url)
    server, messages = app_client(llm=model, methods=("zero-shot",)), [user("something nice")]
    messages += assistant(answer(server, *messages)), user("more")
    forget(server)
    assert "Silk Dress" not in answer(server, *messages)
    assert len(scripted_llm.requests) == 2


@pytest.mark.parametrize("stream", [False, True])
def test_errors_reach_the_client_as_its_own_exceptions(app_client, stream):
    server = app_client(max_turns=1, guards=GuardSettings(key="sesame"))
    with pytest.raises(openai.AuthenticationError, match="not this server's key"):
        client_of(server).models.list()
    create = client_of(server, "sesame").chat.completions.create
    for messages, fault in [
        ([], "messages"),
        ([user(" ")], "nothing to reply to"),
        ([user("hi"), assistant("Hello")], "nothing to reply to"),
        ([user("x" * 4001)], "4,000"),
        ([user("hi"), assistant("Hello"), user("hi")], "limit of 1"),
    ]:
        with pytest.raises(openai.UnprocessableEntityError) as raised:
            create(model="shelftalk", messages=messages, stream=stream)
        assert raised.value.type == "invalid_request"
        assert fault in raised.value.body["message"]


def test_a_method_that_fails_on_an_earlier_turn_gives_the_usual_error(app_client, outside_method):
    server = app_client(methods=(outside_method,))
    with pytest.raises(openai.InternalServerError) as raised:
        answer(server, user("refuse"), assistant("1. Silk Dress"), user("more"))
    assert (raised.value.status_code, raised.value.type) == (503, "method_failed")


def test_half_an_emoji_is_no_crash(running_server):
    body = r'{"messages": [{"role": "user", "content": "a dress like \"\ud83d Zq\""}]}'
    headers = {"Content-Type": "application/json"}
    reply = running_server.client.post("/v1/chat/completions", content=body, headers=headers)
    assert reply.status_code == 200
