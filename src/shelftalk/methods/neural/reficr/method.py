"""ReFICR as a method."""

from collections.abc import Sequence

from shelftalk.catalog import Mask
from shelftalk.dialogue import Dialogue, Training
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.reficr.config import ReFicrConfig
from shelftalk.methods.neural.reficr.network import ReFicrMaterials, ReFicrNetwork
from shelftalk.methods.neural.reficr.precedents import Precedent, moments
from shelftalk.methods.neural.reficr.prompts import NUMBERS
from shelftalk.methods.neural.reficr.small_talk import small_talk
from shelftalk.methods.neural.scripts import Lessons, examples, script
from shelftalk.methods.neural.speaking import MARKERS, NeuralSpeaker, plain_words, reply_tokens
from shelftalk.preferences import ItemRef


class ReFicr(NeuralSpeaker[ReFicrConfig, ReFicrMaterials, ReFicrNetwork]):
    """One decoder, tuned with an instruction for each task, retrieves, ranks, plans and replies.

    Yang and Chen, "Unleashing the Retrieval Potential of Large Language Models in Conversational
    Recommender Systems", RecSys 2024.
    """

    name = "reficr"
    Config = ReFicrConfig
    Materials = ReFicrMaterials

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """With `rerank`, the model orders the ten best of the items that are allowed."""
        if not self._config.rerank or k < 1:
            return super().rank(dialogues, k, allowed)
        rankings = super().rank(dialogues, max(k, len(NUMBERS)), allowed)
        batch = self.network.scoring_batch
        for start in range(0, len(rankings), batch):
            self._reorder(dialogues[start : start + batch], rankings[start : start + batch])
        return [ranking[:k] for ranking in rankings]

    def _reorder(self, dialogues: Sequence[Dialogue], rankings: Sequence[list[str]]) -> None:
        tops = [list(self._index.rows_of(map(ItemRef, ids[: len(NUMBERS)]))) for ids in rankings]
        scripts = [script(dialogue, self._catalog) for dialogue in dialogues]
        for ids, places in zip(rankings, self.network.reranked(scripts, tops), strict=True):
            ids[: len(places)] = [ids[place] for place in places.tolist()]

    def _gather(self, lessons: Lessons, training: Training) -> ReFicrMaterials:
        config, tokens = self._config, []
        if config.reply_tokens:
            backbone = Backbone(config.backbone, ["decoder"], MARKERS)
            tokens = reply_tokens(lessons.train, backbone, config.reply_tokens)
        cases = examples(lessons.train, repeats=False, both_sides=True)
        kept = moments(lessons.train, config.precedents)
        return ReFicrMaterials(
            words=plain_words(lessons.train),
            tokens=tokens,
            small_talk=[] if config.small_talk else small_talk(cases),
            precedents=[Precedent.of(moment, config.precedent_lines) for moment in kept],
        )

    def _build(self, materials: ReFicrMaterials) -> ReFicrNetwork:
        return ReFicrNetwork(self._catalog, materials, self._config)
