"""Prometheus metrics. No label takes its value from a request, so the series are bounded."""

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from shelftalk.server.guards.sharing import shared_folder

_OWN = CollectorRegistry()
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

REQUESTS = Counter(
    "shelftalk_requests", "Requests answered.", ["method", "route", "status"], registry=_OWN
)
SECONDS = Histogram(
    "shelftalk_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=_OWN
)
TURNS = Counter("shelftalk_turns", "Replies made, by action.", ["action"], registry=_OWN)
MODEL_CALLS = Counter("shelftalk_model_calls", "Calls to the language model.", registry=_OWN)
CAPPED_TURNS = Counter(
    "shelftalk_capped_turns", "Turns finished locally, past the daily cap.", registry=_OWN
)


def exposition() -> bytes:
    registry = _OWN
    if folder := shared_folder():
        registry = CollectorRegistry()
        MultiProcessCollector(registry, str(folder))  # type: ignore[no-untyped-call]
    return generate_latest(registry)
