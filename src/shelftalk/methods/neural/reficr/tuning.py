"""Instruction tuning: two contrastive losses and three language losses, in every step."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from shelftalk.methods.neural.batching import padded, target_loss
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.reficr.precedents import moments
from shelftalk.methods.neural.reficr.prompts import ACTIONS, NUMBERS, Task, action_of
from shelftalk.methods.neural.scripts import Example, Lessons, Line, Script, examples
from shelftalk.methods.neural.speaking import as_template
from shelftalk.methods.neural.training.judges import by_recall

if TYPE_CHECKING:
    from shelftalk.methods.neural.reficr.network import ReFicrNetwork

One = TypeVar("One")

_RENEWED = 64
# Not `decoding.longest`, which can be changed on a trained model.
_LONGEST_REPLY = 40


class Tuning:
    """It holds the training dialogues, so that the network need not."""

    def __init__(self, network: "ReFicrNetwork", lessons: Lessons) -> None:
        self._network, self._model, self._prompts = network, network.model, network.prompts
        self._config = config = network.config
        self._lessons = lessons
        cases = examples(lessons.train, repeats=config.repeats, both_sides=config.both_sides)
        # A log whose system only ever repeats the user has no other targets.
        self._cases = cases or examples(lessons.train)
        self._replies = [
            (lesson.lines[:turn], line)
            for lesson in lessons.train
            for turn, line in enumerate(lesson.lines)
            if turn and line.by_system
        ]
        self._moments = moments(lessons.train, config.precedents)
        self._by_row, self._by_lesson = defaultdict(list), defaultdict(list)
        for place, moment in enumerate(self._moments):
            self._by_lesson[moment.lesson].append(place)
            for row in moment.targets:
                self._by_row[row].append(place)
        if network.extras is not None:
            rows = [row for case in self._cases for row in case.targets]
            network.extras.count(torch.tensor(rows, device=network.device))

    def stage(self) -> Stage[Example]:
        network, config = self._network, self._config
        tables = [self._model.word_vectors, *([network.extras.own] if network.extras else [])]
        return Stage(
            "tune",
            config.tune,
            self._cases,
            self._loss,
            by_recall(network, self._lessons),
            paces=dict.fromkeys(tables, config.table_pace),
            size=lambda case: len(self._prompts.query(case.context)),
        )

    def renew_precedents(self) -> None:
        network = self._network
        network.fill(network.precedent_vectors, self._encode_precedents)

    def _loss(self, cases: Sequence[Example]) -> Tensor:
        network, config = self._network, self._config
        items = self._items()
        speakers = [case.lesson.lines[case.turn].by_system for case in cases]
        matters = list(map(self._prompts.query, (case.context for case in cases), speakers))
        queries = self._model.embed(Task.RETRIEVE, matters, items)
        logits, targets = network.logits(queries, items), [case.targets for case in cases]
        if config.negatives is None:
            retrieving = target_loss(logits, targets)
        else:
            retrieving = self._against_rivals(queries, targets, len(items), network.encode_items)
        count, items = math.ceil(config.side_share * len(cases)), items.detach()
        lists = logits.detach().topk(min(len(NUMBERS), len(items))).indices.tolist()
        # A list can be put right only if it holds a target, so such cases are practised first.
        order = torch.randperm(len(cases)).tolist()
        order.sort(key=lambda place: set(targets[place]).isdisjoint(lists[place]))
        sample, lists = [cases[at] for at in order[:count]], [lists[at] for at in order[:count]]
        matching, likeness = self._matching(sample, items)
        replies = _drawn(self._replies, math.ceil(config.reply_share * len(cases)))
        sides = matching + self._ranking(sample, likeness, lists, items)
        sides = sides + self._acting(replies, items) + self._replying(replies, items)
        return retrieving + config.side_weight * sides

    def _items(self) -> Tensor:
        """The vectors of all items, of which a random slice is encoded afresh."""
        network = self._network
        rows = torch.randperm(len(network.encoded))[: self._renewed]
        with torch.set_grad_enabled(self._config.negatives is None):
            fresh = network.encode_items(rows.tolist()).to(network.encoded.dtype)
        encoded = network.encoded.index_copy(0, rows.to(fresh.device), fresh)
        items = network.with_extras(encoded)
        network.encoded.copy_(encoded.detach())
        network.item_vectors.copy_(items.detach())
        return items

    @property
    def _renewed(self) -> int:
        return min(_RENEWED, self._config.tune.batch)

    def _matching(self, cases: Sequence[Example], items: Tensor) -> tuple[Tensor, Tensor]:
        """Other dialogues are similar if they led to the same item. Gives the likeness too."""
        network, config, known = self._network, self._config, self._network.precedent_vectors
        with torch.no_grad():
            places = torch.randperm(len(known))[: len(cases)].tolist()
            known[places] = self._encode_precedents(places).to(known.dtype)
        queries = network.embed(Task.MATCH, [case.context for case in cases], items)
        own = torch.zeros(len(cases), len(known), dtype=torch.bool, device=known.device)
        similar = torch.zeros_like(own)
        for line, case in enumerate(cases):
            own[line, self._by_lesson[case.lesson]] = True
            similar[line, [place for row in case.targets for place in self._by_row[row]]] = True
        similar &= ~own
        likeness = (queries @ known.T / config.temperature).masked_fill(own, -torch.inf)
        if not (fit := similar.any(1)).any():
            return likeness.new_zeros(()), likeness
        targets = [line.nonzero()[:, 0].tolist() for line in similar[fit]]
        if config.negatives is None:
            return target_loss(likeness[fit], [_drawn(one, 1) for one in targets]), likeness
        loss = self._against_rivals(queries[fit], targets, len(known), self._encode_precedents)
        return loss, likeness

    def _against_rivals(
        self,
        queries: Tensor,
        targets: Sequence[Sequence[int]],
        total: int,
        encode: Callable[[Sequence[int]], Tensor],
    ) -> Tensor:
        """Each query meets one of its targets and random others, all encoded afresh."""
        losses = []
        for query, wanted in zip(queries, targets, strict=True):
            drawn = torch.randperm(total)[: len(wanted) + (self._config.negatives or 0)].tolist()
            rivals = [one for one in drawn if one not in wanted][: self._config.negatives]
            likeness = encode([*_drawn(wanted, 1), *rivals]) @ query
            losses.append(-(likeness / self._config.temperature).log_softmax(0)[0])
        return torch.stack(losses).mean()

    def _ranking(
        self, cases: Sequence[Example], likeness: Tensor, lists: list[list[int]], items: Tensor
    ) -> Tensor:
        """The answer has the targets first, and then the others as they were retrieved."""
        model, numbers = self._model, NUMBERS[: len(lists[0])]
        prompts = self._network.ranking_prompts([case.context for case in cases], likeness, lists)
        misses = [
            [row not in case.targets for row in rows]
            for case, rows in zip(cases, lists, strict=True)
        ]
        places = items.new_tensor(misses).argsort(dim=1, stable=True)
        states = model.foresee(prompts, model.markers(numbers)[places], items)
        written = functional.one_hot(places, len(numbers))
        logits = model.choices(states, numbers).masked_fill(written.cumsum(1) > written, -torch.inf)
        return functional.cross_entropy(logits.transpose(1, 2), places)

    def _acting(self, replies: Sequence[tuple[Script, Line]], items: Tensor) -> Tensor:
        model = self._model
        prompts = [self._prompts.acting(script) for script, _ in replies]
        logits = model.choices(model.backbone(*model.read(prompts, items))[:, -1], ACTIONS)
        return target_loss(logits, [[ACTIONS.index(_action(line))] for _, line in replies])

    def _replying(self, replies: Sequence[tuple[Script, Line]], items: Tensor) -> Tensor:
        model = self._model
        prompts = [self._prompts.replying(one, _action(line), line.rows) for one, line in replies]
        templates = [as_template(line, model.backbone)[:_LONGEST_REPLY] for _, line in replies]
        tokens, real = padded(templates, items.device)
        return model.head.loss(model.foresee(prompts, tokens, items)[real], tokens[real])

    def _encode_precedents(self, places: Sequence[int]) -> Tensor:
        scripts = [self._moments[place].context for place in places]
        return self._network.embed(Task.MATCH, scripts, self._network.item_vectors)


def _action(line: Line) -> str:
    return action_of(bool(line.rows), line.text)


def _drawn(pool: Sequence[One], count: int) -> list[One]:
    return [pool[place] for place in torch.randint(len(pool), (count,)).tolist()]
