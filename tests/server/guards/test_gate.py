"""The guards around a stand-in application, which answers whatever gets through."""

import logging

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from shelftalk.errors import ShelftalkError, ShelftalkWarning
from shelftalk.server.guards.settings import GuardSettings, proxy_network
from shelftalk.server.guards.wiring import protect

SHOP, OTHER = "https://shop.example", "https://other.example"
KEY = {"Authorization": "Bearer sesame"}
START, CHAT = "/api/conversations", "/v1/chat/completions"
VISITOR = "192.0.2.1"


def guarded(peer="127.0.0.1", host="127.0.0.1", **settings):
    app = FastAPI()
    protect(app, GuardSettings(**settings), host)

    @app.api_route("/{path:path}", methods=["GET", "POST", "DELETE"])
    async def anything(request: Request):
        if (body := await request.body()).startswith(b"crash"):
            raise ValueError(body)
        return len(body)

    return TestClient(app, base_url="http://127.0.0.1:8000", client=(peer, 50_000))


@pytest.mark.parametrize("path", [START, "/api/catalog", "/v1/models", "/metrics", "/openapi.json"])
def test_the_key_guards_a_route(path):
    client = guarded(key="sesame")
    for wrong in ("", "sesame", "Basic sesame", "Bearer", "Bearer sesam", b"Bearer s\xe9same"):
        refused = client.get(path, headers={"Authorization": wrong})
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert refused.json()["error"]["type"] == "unauthorized"
    assert client.get("/metrics", headers={"Authorization": "bearer sesame"}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/embed.js", "/static/a.js", "/healthz", "/study"])
def test_code_and_the_health_check_need_no_key(path):
    assert guarded(key="sesame").get(path).status_code == 200


def test_the_key_comes_from_the_environment_and_is_never_shown(monkeypatch):
    monkeypatch.setenv("SHELFTALK_SERVER_KEY", "sesame\n")
    assert "sesame" not in repr(GuardSettings())
    assert [guarded().post(START, headers=h).status_code for h in ({}, KEY)] == [401, 200]
    monkeypatch.setenv("SHELFTALK_SERVER_KEY", "")
    with pytest.raises(ShelftalkError, match="SHELFTALK_SERVER_KEY is empty"):
        GuardSettings()


def test_an_embed_may_converse_without_the_key_and_do_nothing_else():
    client = guarded(key="sesame", origins=[SHOP])
    client.headers["Origin"] = SHOP
    for path in (START, f"{START}/abc/messages", "/api/catalog"):
        assert client.post(path).status_code == 200
    for path in (CHAT, "/metrics", "/api/conversations-all", "/api/catalog/more"):
        refused = client.post(path)
        assert (refused.status_code, refused.headers["Access-Control-Allow-Origin"]) == (401, SHOP)
    assert client.post(CHAT, headers=KEY).status_code == 200


@pytest.mark.parametrize("origin", [OTHER, "null", f"{SHOP}.other.example", "http://127.0.0.1:81"])
@pytest.mark.parametrize("origins", [[], [SHOP]])
def test_another_site_can_neither_write_nor_read(origin, origins):
    client = guarded(origins=origins)
    answers = [
        client.request(method, START, headers={"Origin": origin})
        for method in ("POST", "DELETE", "OPTIONS", "GET")
    ]
    assert [answer.status_code for answer in answers] == [403, 403, 403, 200]
    assert not any("Access-Control-Allow-Origin" in answer.headers for answer in answers)


def test_the_servers_own_page_may_write_but_needs_the_key():
    own = {"Origin": "http://127.0.0.1:8000"}
    proxied = {"Origin": "https://chat.example", "Sec-Fetch-Site": "same-origin"}
    for headers in (own, proxied):
        assert guarded().post(START, headers=headers).status_code == 200
        assert guarded(key="k", origins=["*"]).post(START, headers=headers).status_code == 401


@pytest.mark.parametrize("allowed", ["*", "HTTPS://Shop.Example:443/"])
def test_a_preflight_from_an_allowed_origin_needs_no_key(allowed):
    asked = {"Origin": SHOP, "Access-Control-Request-Headers": "idempotency-key"}
    answer = guarded(key="sesame", origins=[allowed]).options(CHAT, headers=asked)
    assert (answer.status_code, answer.headers["Vary"]) == (204, "Origin")
    assert answer.headers["Access-Control-Allow-Origin"] == SHOP
    assert answer.headers["Access-Control-Allow-Headers"] == "idempotency-key"
    assert "Access-Control-Allow-Credentials" not in answer.headers


@pytest.mark.parametrize(
    ("name", "settings", "status"),
    [
        ("rebound.example:8000", {}, 403),
        ("127.0.0.1.rebound.example", {}, 403),
        ("localhost:8000", {}, 200),
        ("[::1]:8000", {}, 200),
        ("chat.example", {"host": "0.0.0.0"}, 200),
        ("chat.example", {"proxies": ["127.0.0.1"]}, 200),
        ("Chat.Example:443", {"hosts": ["chat.example"]}, 200),
        ("rebound.example", {"hosts": ["chat.example"], "host": "0.0.0.0"}, 403),
    ],
)
def test_a_foreign_host_is_refused_on_loopback(name, settings, status):
    assert guarded(**settings).get("/", headers={"Host": name}).status_code == status


@pytest.mark.parametrize("pieces", [False, True])
def test_a_body_over_the_limit_is_refused_whether_or_not_it_states_its_length(pieces):
    def post(size):
        body = b"x" * size
        return guarded(max_body=100).post(START, content=iter([body]) if pieces else body)

    assert post(100).json() == 100
    assert (post(101).status_code, post(101).json()["error"]["type"]) == (413, "too_large")


def test_past_the_rate_an_embed_is_told_when_to_return():
    client = guarded(VISITOR, key="sesame", origins=[SHOP], rate_limit=2)
    answers = [client.post(START, headers={"Origin": SHOP}) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 30
    assert answers[-1].headers["Access-Control-Expose-Headers"] == "Retry-After"
    assert client.get("/healthz").status_code == client.get("/").status_code == 200


def test_guessing_the_key_is_limited_too():
    client = guarded(VISITOR, key="sesame", rate_limit=1)
    assert [client.post(START).status_code for _ in range(2)] == [401, 429]


@pytest.mark.parametrize("settings", [{"rate_limit": 1}, {"rate_limit": 0, "peer": VISITOR}])
def test_loopback_is_spared_and_so_is_everyone_without_a_limit(settings):
    client = guarded(**settings)
    assert {client.post(START).status_code for _ in range(3)} == {200}


def test_a_forwarded_address_without_a_trusted_proxy_is_ignored_with_a_warning():
    client = guarded(VISITOR, rate_limit=1)
    with pytest.warns(ShelftalkWarning, match="--trust-proxy"):
        answers = [client.post(START, headers={"X-Forwarded-For": f"10.0.0.{n}"}) for n in (1, 2)]
    assert [answer.status_code for answer in answers] == [200, 429]


@pytest.mark.parametrize(
    "header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "X-Forwarded-Proto", "Via", "Host"]
)
def test_the_visitors_of_an_untrusted_proxy_share_one_allowance(header):
    client = guarded(host="0.0.0.0", rate_limit=2)
    with pytest.warns(ShelftalkWarning, match="--trust-proxy"):
        answers = [client.post(START, headers={header: f"v{n}.example"}) for n in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert client.post(START).status_code == 200


def test_trusting_the_wrong_proxy_is_pointed_out():
    client = guarded(proxies=[proxy_network("10.0.0.1")])
    with pytest.warns(ShelftalkWarning, match="--trust-proxy"):
        client.post(START, headers={"X-Forwarded-For": VISITOR})


def test_every_response_has_the_policy_and_none_but_the_pages_may_be_cached():
    client = guarded(key="sesame")
    page, refusal, answer = client.get("/"), client.get(START), client.get(START, headers=KEY)
    for response in (page, refusal, answer):
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert (page.headers.get("Cache-Control"), answer.headers["Cache-Control"]) == (
        None,
        "no-store",
    )


def test_a_crash_is_logged_by_its_place_and_not_by_its_words(caplog):
    with caplog.at_level(logging.INFO, "shelftalk"):
        answer = guarded(origins=[SHOP]).post(START, content="crash 42a", headers={"Origin": SHOP})
    assert (answer.status_code, answer.json()["error"]["type"]) == (500, "internal")
    assert answer.headers["Access-Control-Allow-Origin"] == SHOP
    assert "ValueError" in caplog.text and "in anything" in caplog.text
    assert "crash 42a" not in caplog.text + answer.text


@pytest.mark.parametrize(
    ("make", "flag"),
    [
        (lambda: GuardSettings(origins=["shop.example"]), "--allow-origin"),
        (lambda: GuardSettings(origins=[f"{SHOP}/page"]), "--allow-origin"),
        (lambda: GuardSettings(origins=["https://*.shop.example"]), "--allow-origin"),
        (lambda: GuardSettings(origins=[f"{SHOP}:port"]), "--allow-origin"),
        (lambda: GuardSettings(hosts=[SHOP]), "--allow-host"),
        (lambda: proxy_network("nginx"), "--trust-proxy"),
    ],
)
def test_a_setting_that_could_never_match_is_refused(make, flag):
    with pytest.raises(ShelftalkError, match=flag):
        make()
