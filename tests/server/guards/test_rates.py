from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.server.guards.clients import client_of, from_untrusted_proxy
from shelftalk.server.guards.rates import RateLimit, blank_table

SECOND = 10**9
PROXIES = [ip_network("127.0.0.1"), ip_network("10.0.0.0/8")]


def test_a_minutes_requests_pass_at_once_and_are_earned_back_evenly():
    limit = RateLimit(6)
    assert [limit.wait(b"a", SECOND) for _ in range(8)] == [0] * 6 + [10, 10]
    assert limit.wait(b"b", SECOND) == 0
    assert limit.wait(b"a", 10 * SECOND) == 1
    assert [limit.wait(b"a", 11 * SECOND) for _ in range(2)] == [0, 10]


@given(st.integers(1, 30), st.lists(st.integers(0, 5 * SECOND), min_size=1, max_size=120))
def test_no_pattern_of_requests_beats_the_limit(per_minute, pauses):
    limit, now, passed = RateLimit(per_minute), 0, 0
    for pause in pauses:
        now += pause
        passed += not limit.wait(b"a", now)
    assert 1 <= passed <= per_minute * (1 + now / (60 * SECOND)) + 1e-6


def test_a_crowd_neither_frees_a_limited_client_nor_is_limited_itself():
    limit = RateLimit(20)
    while not limit.wait(b"greedy", SECOND):
        pass
    refused = sum(bool(limit.wait(b"%d" % client, SECOND)) for client in range(100_000))
    assert refused == 0
    assert limit.wait(b"greedy", SECOND)


def test_workers_share_one_count(tmp_path):
    (table := tmp_path / "rates").write_bytes(blank_table())
    one, other = RateLimit(2, table), RateLimit(2, table)
    assert [bool(worker.wait(b"a", SECOND)) for worker in (one, other, one)] == [False, False, True]


@pytest.mark.parametrize(
    ("peer", "forwarded", "counted_as"),
    [
        ("127.0.0.1", "192.0.2.1", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.66, 192.0.2.1, 10.1.2.3", "192.0.2.1"),
        ("::ffff:127.0.0.1", "192.0.2.1:4711", "192.0.2.1"),
        ("127.0.0.1", "[2001:db8::1]:4711", "2001:db8::2"),
        ("192.0.2.9", "192.0.2.1", "192.0.2.9"),
        ("127.0.0.1", "192.0.2.1, unknown", "127.0.0.1"),
    ],
)
def test_only_what_a_trusted_proxy_added_is_believed(peer, forwarded, counted_as):
    assert client_of(peer, forwarded, PROXIES) == client_of(counted_as, "", PROXIES) is not None


def test_loopback_is_spared_unless_there_is_a_proxy():
    assert client_of("127.0.0.1", "192.0.2.1", []) is client_of("::1", "", []) is None
    assert client_of("127.0.0.1", "", PROXIES)


def test_a_proxy_that_adds_no_header_is_known_by_its_protocol():
    assert from_untrusted_proxy("127.0.0.1", {"host": "127.0.0.1:8000"}, "1.0", [])
    assert not from_untrusted_proxy("127.0.0.1", {"host": "127.0.0.1:8000"}, "1.1", [])
    assert not from_untrusted_proxy("127.0.0.1", {"via": "a"}, "1.0", PROXIES)


def test_neighbours_are_told_apart():
    peers = "192.0.2.1", "192.0.2.2", "2001:db8:0:1::1", "2001:db8:0:2::1"
    assert len({client_of(peer, "", []) for peer in peers}) == 4


@given(st.text())
def test_no_forwarded_header_escapes_the_count(written):
    assert client_of("127.0.0.1", written, PROXIES)
    honest = client_of("192.0.2.1", "", PROXIES)
    assert client_of("127.0.0.1", f"{written}, 192.0.2.1", PROXIES) == honest
