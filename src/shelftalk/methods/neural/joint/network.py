"""One decoder that retrieves items, reranks the best of them, and words the reply."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.config import JointConfig
from shelftalk.methods.neural.joint.items import ItemEncoder
from shelftalk.methods.neural.joint.objective import Step
from shelftalk.methods.neural.joint.reader import Pass, Reader, normed
from shelftalk.methods.neural.joint.streams import REC, Stream, Streams
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.scripts import Lessons, Script
from shelftalk.methods.neural.speaking import (
    ReplyHead,
    SpeakingNetwork,
    Template,
    continuing,
    write,
)
from shelftalk.methods.neural.training.judges import by_recall


class _RelearntHead(ReplyHead):
    """For a decoder that lost its last layers, whose states no longer suit its output vectors."""

    def forward(self, states: Tensor) -> Tensor:
        return super().forward(normed(states))


class JointNetwork(SpeakingNetwork):
    def __init__(
        self, backbone: Backbone, items: ItemEncoder, tokens: Sequence[int], config: JointConfig
    ) -> None:
        super().__init__()
        self._config, self._streams = config, Streams(backbone, config)
        self.reader = Reader(backbone, self._streams.first_item, config)
        self.items = items
        relearnt = tokens and config.backbone.layers
        self.head = (_RelearntHead if relearnt else ReplyHead)(backbone, tokens)

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        config, items = self._config, self.items
        if config.items_read_once:
            items.keep_readings()
        yield Stage(
            "joint",
            config.joint,
            [stream for lesson in lessons.train for stream in self._streams.taught(lesson.lines)],
            self._loss,
            by_recall(self, lessons, config.most_judged),
            paces={items.own_vectors: config.table_pace},
            size=lambda stream: len(stream.tokens),
        )

    def refresh(self) -> None:
        self.items.refresh()

    def scores(self, scripts: Sequence[Script]) -> Tensor:
        table, ask = self.items.table, self.reader.backbone.marker[REC]
        streams = [[*self._streams.context(script), ask] for script in scripts]
        read = self.reader(streams, self._every_row(), table.retrieval)
        places = read.given.real.sum(1) - 1
        queries = self.reader.queries(read, torch.arange(len(scripts), device=self.device), places)
        scores = queries @ table.retrieval.T + table.bias
        return self._reranked(read, places, scores) if self._config.shortlist else scores

    def drafts(
        self, script: Script, rows: Sequence[int], must_recommend: bool, chance: torch.Generator
    ) -> list[Template]:
        """The model recommends if it would write REC. It is then shown the best item."""
        context = self._streams.context(script)
        recommends = must_recommend or bool(
            torch.rand((), generator=chance) < self._chance_of_recommending(context)
        )
        if recommends:
            context += self._streams.recommending(rows[:1])
        backbone, decoding = self.reader.backbone, self._config.decoding
        given = self.reader.embed([context], self._every_row(), self.items.table.retrieval)
        states, advance = continuing(backbone, given.vectors, given.real, decoding.drafts)
        drafts = write(backbone, self.head, states, advance, decoding, chance)
        return [draft for draft in drafts if (len(draft) > 1) == recommends]

    def _loss(self, streams: Sequence[Stream]) -> Tensor:
        return Step(streams, self.reader, self.items, self._config).loss(self.head)

    def _reranked(self, read: Pass, places: Tensor, scores: Tensor) -> Tensor:
        """The shortlist in its new order, above all other items in their old one."""
        # Twins must tie, and fall the same way in any batch.
        order = scores.float().argsort(dim=-1, descending=True, stable=True)
        rows = order[:, : self._config.shortlist]
        retrieved, candidates = scores.gather(1, rows), self.items.table.reranking[rows]
        verdicts = self.reader.rerank(read, places[:, None], candidates[:, None])[:, 0]
        if self._config.corrects:
            verdicts = verdicts + retrieved
        lift = retrieved[:, -1:] + 1 - verdicts.amin(1, keepdim=True)
        return scores.scatter(1, rows, verdicts + lift)

    def _chance_of_recommending(self, context: list[int]) -> float:
        read = self.reader([context], self._every_row(), self.items.table.retrieval)
        chances = self.head(read.states[0, -1]).softmax(-1)
        return float(chances[self.head.tokens == self.reader.backbone.marker[REC]])

    def _every_row(self) -> Tensor:
        return torch.arange(len(self.items.table.bias), device=self.device)
