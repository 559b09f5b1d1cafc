"""A method over the joint network. A subclass only says how items are encoded."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from shelftalk.dialogue import Training
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.config import JointConfig
from shelftalk.methods.neural.joint.items import ItemEncoder
from shelftalk.methods.neural.joint.network import JointNetwork
from shelftalk.methods.neural.joint.streams import MARKERS
from shelftalk.methods.neural.scripts import Lessons
from shelftalk.methods.neural.speaking import (
    NeuralSpeaker,
    SpeakerMaterials,
    plain_words,
    reply_tokens,
)

ConfigT = TypeVar("ConfigT", bound=JointConfig)


class JointMaterials(SpeakerMaterials):
    named: dict[int, int]
    """By row, how many training dialogues name the item, if any does."""


class JointSpeaker(NeuralSpeaker[ConfigT, JointMaterials, JointNetwork]):
    Materials = JointMaterials

    @abstractmethod
    def _item_encoder(self, decoder: Backbone, named: Mapping[int, int]) -> ItemEncoder: ...

    def fit(self, training: Training) -> None:
        super().fit(training)
        self.network.items.forget_readings()

    def _gather(self, lessons: Lessons, training: Training) -> JointMaterials:
        each = ({row for line in lesson.lines for row in line.rows} for lesson in lessons.train)
        return JointMaterials(
            named=Counter(row for rows in each for row in sorted(rows)),
            words=plain_words(lessons.train),
            tokens=reply_tokens(lessons.train, self._decoder(), self._config.reply_tokens),
        )

    def _build(self, materials: JointMaterials) -> JointNetwork:
        if not all(0 <= row < len(self._catalog) for row in materials.named):
            raise ValueError("it names items that its catalogue lacks")
        decoder = self._decoder()
        items = self._item_encoder(decoder, materials.named)
        return JointNetwork(decoder, items, materials.tokens, self._config)

    def _decoder(self) -> Backbone:
        return Backbone(self._config.backbone, ["decoder"], MARKERS)
