"""One pass of the encoder, from which the decoder both classifies and writes."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.methods.neural.backbones.encoder_decoder import Encoded, EncoderDecoder
from shelftalk.methods.neural.barcor.classes import Classifier
from shelftalk.methods.neural.barcor.config import BarcorConfig
from shelftalk.methods.neural.barcor.reader import Context, Reader
from shelftalk.methods.neural.batching import padded, target_loss
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.scripts import Lesson, Lessons, Line, Script, examples
from shelftalk.methods.neural.speaking import (
    MARKERS,
    ReplyHead,
    SpeakingNetwork,
    Template,
    as_template,
    write,
)
from shelftalk.methods.neural.training.judges import by_recall, spread

# A reply is `_REPLY`, whether it offers an item, and its words. So an offer can be demanded.
_REPLY, _OFFER, _TALK = _OPENINGS = ("reply", "offer", "talk")


class Case(NamedTuple):
    """A recorded line, with something to classify, to write, or both."""

    context: Context
    targets: tuple[int, ...]
    reply: list[int]


class BarcorNetwork(SpeakingNetwork):
    entity_vectors: Tensor

    def __init__(self, graph: KnowledgeGraph, tokens: Sequence[int], config: BarcorConfig) -> None:
        super().__init__()
        self._config, self._items = config, graph.items
        self.backbone = EncoderDecoder(config.backbone, (*MARKERS, *_OPENINGS), config.width)
        self.reader = Reader(self.backbone, graph, config)
        self.classifier = Classifier(graph, self.backbone.width, config)
        self.head = ReplyHead(self.backbone, tokens)
        self.register_buffer("entity_vectors", torch.zeros(graph.size, config.entity_size))

    def stages(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        config, cases = self._config, self._cases(lessons.train)
        if config.popularity:
            bias, rows = self.classifier.bias, [row for case in cases for row in case.targets]
            bias.detach().copy_((torch.tensor(rows).bincount(minlength=len(bias)) + 0.5).log())
        yield Stage(
            "joint",
            config.joint,
            cases,
            self._loss,
            by_recall(self, lessons),
            paces=dict.fromkeys(self._tables(), config.table_pace),
            size=lambda case: case.context.length,
        )

    def refresh(self) -> None:
        self.entity_vectors.copy_(self.classifier.entities())

    def scores(self, scripts: Sequence[Script]) -> Tensor:
        contexts, entities = list(map(self.reader.context, scripts)), self.entity_vectors
        states = self._summaries(contexts, self._encoded(contexts, entities))
        scores: Tensor = self.classifier(states, entities[: self._items])
        return scores

    def drafts(
        self, script: Script, rows: Sequence[int], must_recommend: bool, chance: torch.Generator
    ) -> list[Template]:
        """A template does not depend on the items that will fill it."""
        backbone, decoding = self.backbone, self._config.decoding
        encoded = self._encoded([self.reader.context(script)], self.entity_vectors)
        start, offer, talk = (backbone.marker[name] for name in _OPENINGS)
        written = torch.tensor([[start]], device=self.device)
        logits = self.head(self._writing(encoded, written))[0, -1]
        offers = bool(logits[self.head.tokens == offer] >= logits[self.head.tokens == talk])
        written, encoded = written.expand(decoding.drafts, -1), encoded.only([0] * decoding.drafts)

        def advance(tokens: Tensor) -> Tensor:
            nonlocal written
            written = torch.cat([written, tokens[:, None]], 1)[:, -backbone.longest :]
            return self._writing(encoded, written)[:, -1]

        opening = written.new_full([decoding.drafts], offer if offers or must_recommend else talk)
        return write(backbone, self.head, advance(opening), advance, decoding, chance)

    def _cases(self, lessons: Sequence[Lesson]) -> list[Case]:
        config = self._config
        found = examples(lessons, repeats=config.repeats, both_sides=config.both_sides)
        # A log whose system only ever repeats the user has no other targets.
        targets = {(one.lesson, one.turn): one.targets for one in found or examples(lessons)}
        lines = [(one, turn) for one in lessons for turn in range(1, len(one.lines))]
        replies = [(lesson, turn) for lesson, turn in lines if lesson.lines[turn].by_system]
        written = set(spread(replies, config.most_replies))
        return [
            Case(
                self.reader.context(lesson.lines[:turn], lesson.lines[turn].by_system),
                targets.get((lesson, turn), ()),
                self._reply(lesson.lines[turn]) if (lesson, turn) in written else [],
            )
            for lesson, turn in lines
            if (lesson, turn) in targets or (lesson, turn) in written
        ]

    def _reply(self, line: Line) -> list[int]:
        backbone = self.backbone
        opening = [backbone.marker[_REPLY], backbone.marker[_OFFER if line.rows else _TALK]]
        words = as_template(line, backbone)[: self._config.reply_length]
        return [*opening, *words][: backbone.longest]

    def _tables(self) -> list[nn.Parameter]:
        words = self.backbone.model.get_input_embeddings().weight
        tables = [words, self.backbone.marker_vectors, *self.head.parameters()]
        return [*tables, *self.classifier.entities.parameters()]

    def _loss(self, cases: Sequence[Case]) -> Tensor:
        entities = self.classifier.entities()
        encoded = self._encoded([case.context for case in cases], entities)
        loss: Tensor = entities.new_zeros(())
        if lines := [line for line, case in enumerate(cases) if case.targets]:
            states = self._summaries([cases[line].context for line in lines], encoded.only(lines))
            rivals = entities[: self._items] if self._config.against == "items" else entities
            scores = self.classifier(states, rivals)
            loss = loss + target_loss(scores, [cases[line].targets for line in lines])
        if lines := [line for line, case in enumerate(cases) if case.reply]:
            tokens, real = padded([cases[line].reply for line in lines], self.device)
            states, real = self._writing(encoded.only(lines), tokens[:, :-1]), real[:, 1:]
            wording = self.head.loss(states[real], tokens[:, 1:][real])
            loss = loss + self._config.reply_weight * wording
        return loss

    def _encoded(self, contexts: Sequence[Context], entities: Tensor) -> Encoded:
        return self.backbone.read(*self.reader(contexts, entities))

    def _summaries(self, contexts: Sequence[Context], encoded: Encoded) -> Tensor:
        """The decoder's state at the last token of each context."""
        ends = [context.tokens[-self._config.reread :] for context in contexts]
        tokens, real = padded(ends, self.device)
        states = self.backbone.follow(encoded, tokens)
        return states[torch.arange(len(ends), device=self.device), real.sum(1) - 1]

    def _writing(self, encoded: Encoded, tokens: Tensor) -> Tensor:
        return self.backbone.output_scale * self.backbone.follow(encoded, tokens)
