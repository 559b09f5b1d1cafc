"""Measures of one ranking, given the places (from 1, ascending) at which it has a target."""

from collections.abc import Collection, Sequence
from math import log2


def hit_places(ranking: Sequence[str], targets: Collection[str]) -> list[int]:
    return [place for place, item in enumerate(ranking, 1) if item in targets]


def recall(places: Sequence[int], targets: int, k: int) -> float:
    return sum(place <= k for place in places) / targets


def reciprocal_rank(places: Sequence[int]) -> float:
    return 1 / places[0] if places else 0.0


def ndcg(places: Sequence[int], targets: int, k: int) -> float:
    gain = sum(1 / log2(place + 1) for place in places if place <= k)
    return gain / sum(1 / log2(place + 1) for place in range(1, min(targets, k) + 1))
