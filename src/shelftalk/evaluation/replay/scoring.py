"""From the rankings of a dialogue to its results."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from shelftalk.dialogue import Opinion, Recording
from shelftalk.evaluation.metrics import hit_places, ndcg, recall, reciprocal_rank
from shelftalk.evaluation.replay.instances import Case, Instance, scored
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.runs import Result

RECALLS = {"R@1": 1, "R@10": 10, "R@50": 50}
_NDCGS = {"nDCG@10": 10, "nDCG@50": 50}
METRICS = (*RECALLS, "MRR", *_NDCGS, "SR", "RDL", "popularity_bias")
SHOWN = 10
"""How much of a ranking counts towards coverage and popularity bias."""

_READINGS = {True: " with repeats", False: " without repeats"}

Rankings = Mapping[str, Sequence[str]]
"""By the instance's key."""
Values = dict[str, float]


class Scorer:
    def __init__(self, cases: Sequence[Case], rules: Rules, mentions: Mapping[str, int]) -> None:
        self._rules = rules
        self._mentions = mentions
        self._has_opinions = any(case[0].recording.opinions for case in cases)
        self._usual_popularity = fmean(
            self._popularity(instance.targets(rules.keep_repeats))
            for instance in scored(cases, rules)
        )

    def results(self, case: Case, rankings: Rankings, seed: int, both: bool) -> list[Result]:
        """Score under the run's reading of repeats, and if `both`, under the other one too."""
        own = self._rules.keep_repeats
        values: dict[str, Values] = {instance.key: {} for instance in case}
        weights: dict[str, Values] = {instance.key: {} for instance in case}
        for keep_repeats in (own, not own) if both else (own,):
            suffixes = ["", _READINGS[own]] if keep_repeats == own else [_READINGS[keep_repeats]]
            for instance, measured in self._measure(case, rankings, keep_repeats):
                targets = len(instance.targets(keep_repeats))
                for suffix in suffixes:
                    values[instance.key] |= {name + suffix: measured[name] for name in measured}
                    if self._rules.per_target:
                        weights[instance.key] |= {name + suffix: targets for name in RECALLS}
        return [
            Result(
                one.key, one.recording.id, seed, values[one.key], self._tags(one), weights[one.key]
            )
            for one in case
            if values[one.key]
        ]

    def _measure(
        self, case: Case, rankings: Rankings, keep_repeats: bool
    ) -> list[tuple[Instance, Values]]:
        """The dialogue's own metrics go on its last instance, so that each dialogue counts once."""
        measured, hits = [], []
        for instance in case:
            if targets := instance.targets(keep_repeats):
                ranking = rankings[instance.key]
                measured.append((instance, self._ranking_values(ranking, targets)))
                if ranking and ranking[0] in (targets[:1] if self._rules.compatible else targets):
                    hits.append(ranking[0])
        if measured:
            measured[-1][1].update(self._dialogue_values(case[0].recording, hits))
        return measured

    def _ranking_values(self, ranking: Sequence[str], targets: Sequence[str]) -> Values:
        places = hit_places(ranking, targets)
        values = {name: recall(places, len(targets), k) for name, k in RECALLS.items()}
        values["MRR"] = reciprocal_rank(places)
        values |= {name: ndcg(places, len(targets), k) for name, k in _NDCGS.items()}
        if ranking and self._usual_popularity:
            values["popularity_bias"] = self._popularity(ranking[:SHOWN]) / self._usual_popularity
        return values

    def _dialogue_values(self, recording: Recording, hits: Sequence[str]) -> Values:
        values = {"SR": float(bool(hits))}
        if self._has_opinions:
            reward = sum(_reward(recording.opinions.get(item, Opinion())) for item in hits)
            values["RDL"] = reward / len(recording.turns)
        return values

    def _tags(self, instance: Instance) -> dict[str, str | int | float]:
        targets = instance.targets(self._rules.keep_repeats) or instance.mentions
        return {"turn": instance.turn, "target_popularity": self._popularity(targets)}

    def _popularity(self, items: Sequence[str]) -> float:
        return sum(self._mentions.get(item, 0) for item in items) / len(items)


def _reward(opinion: Opinion) -> float:
    return 1.0 if opinion.liked else 0.5 if opinion.seen else 0.0
