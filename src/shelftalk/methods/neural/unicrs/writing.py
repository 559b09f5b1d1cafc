"""Writing replies with the same frozen decoder, under a prompt of its own."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from shelftalk.methods.neural.backbones import Past
from shelftalk.methods.neural.batching import padded
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.network import Stage
from shelftalk.methods.neural.scripts import Lesson, Lessons, Script
from shelftalk.methods.neural.speaking import (
    ReplyHead,
    SpeakingNetwork,
    Template,
    as_template,
    continuing,
    write,
)
from shelftalk.methods.neural.training.judges import by_loss
from shelftalk.methods.neural.unicrs.config import UniCrsConfig
from shelftalk.methods.neural.unicrs.network import MOST_LOSSES_JUDGED, PromptedNetwork
from shelftalk.methods.neural.unicrs.prompts import Prompter, Task, joined

# Not `decoding.longest`, which can be changed on a trained model.
_LONGEST_REPLY = 50


class UniCrsNetwork(PromptedNetwork, SpeakingNetwork):
    _config: UniCrsConfig

    def __init__(self, graph: KnowledgeGraph, tokens: Sequence[int], config: UniCrsConfig) -> None:
        super().__init__(graph, config)
        self.writer = Prompter(graph, config, self.decoder, self.reader.encoder.width)
        self.writing_task = Task(config.reply_vectors, self.decoder.width)
        self.head = ReplyHead(self.decoder, tokens)

    def drafts(
        self, script: Script, rows: Sequence[int], must_recommend: bool, chance: torch.Generator
    ) -> list[Template]:
        """A template does not depend on the items that will fill it."""
        decoder, decoding = self.decoder, self._config.decoding
        past, prompted = self._writing_prompt([script])
        tokens, real = padded(self._contexts([script]), self.device)
        real = torch.cat([prompted, real], 1)
        states, advance = continuing(decoder, decoder.embed(tokens), real, decoding.drafts, past)
        return write(decoder, self.head, states, advance, decoding, chance)

    def _after_pretraining(self, lessons: Lessons) -> Iterator[Stage[Any]]:
        self.writer.load_state_dict(self.prompter.state_dict())
        schedule, loss = self._config.generate, self._writing_loss
        learners = (self.writer, self.writing_task, self.head)
        yield Stage(
            "generate",
            schedule,
            _ending_in_a_reply(lessons.train),
            loss,
            by_loss(
                loss, _ending_in_a_reply(lessons.validation), schedule.batch, MOST_LOSSES_JUDGED
            ),
            [one for learner in learners for one in learner.parameters()],
            {self.writer.entities.own: self._config.table_pace},
            lambda script: len(script[-1].text),
        )
        yield from super()._after_pretraining(lessons)

    def _writing_loss(self, scripts: Sequence[Script]) -> Tensor:
        before, decoder = [script[:-1] for script in scripts], self.decoder
        past, prompted = self._writing_prompt(before)
        context, read = padded(self._contexts(before), self.device, left=True)
        replies = [as_template(script[-1], decoder)[:_LONGEST_REPLY] for script in scripts]
        reply, written = padded(replies, self.device)
        vectors = decoder.embed(torch.cat([context, reply[:, :-1]], 1))
        states = decoder(vectors, torch.cat([prompted, read, written[:, :-1]], 1), past=past)
        return self.head.loss(states[:, -reply.shape[1] :][written], reply[written])

    def _writing_prompt(self, scripts: Sequence[Script]) -> tuple[Past, Tensor]:
        _, words = self.writer(self.read(scripts))
        prompt = joined([self.writing_task(len(scripts)), words])
        return self.decoder.past(self.writer.prefix(*prompt)), prompt.real

    def _contexts(self, scripts: Sequence[Script]) -> list[list[int]]:
        return self._tokens(scripts, [True] * len(scripts), self._config.reply_context)


def _ending_in_a_reply(lessons: Sequence[Lesson]) -> list[Script]:
    return [
        lesson.lines[: turn + 1]
        for lesson in lessons
        for turn, line in enumerate(lesson.lines)
        if turn and line.by_system
    ]
