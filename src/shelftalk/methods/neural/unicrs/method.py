"""UniCRS as a method."""

from shelftalk.dialogue import Training
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.scripts import Lessons
from shelftalk.methods.neural.speaking import (
    MARKERS,
    NeuralSpeaker,
    SpeakerMaterials,
    plain_words,
    reply_tokens,
)
from shelftalk.methods.neural.unicrs.config import UniCrsConfig
from shelftalk.methods.neural.unicrs.writing import UniCrsNetwork


class UniCrsMaterials(SpeakerMaterials):
    graph: KnowledgeGraph


class UniCrs(NeuralSpeaker[UniCrsConfig, UniCrsMaterials, UniCrsNetwork]):
    """One frozen decoder recommends and writes, under prompts that fuse entities with words.

    Wang, Zhou, Wen and Zhao, "Towards Unified Conversational Recommender Systems via
    Knowledge-Enhanced Prompt Learning", KDD 2022.
    """

    name = "unicrs"
    Config = UniCrsConfig
    Materials = UniCrsMaterials

    def _gather(self, lessons: Lessons, training: Training) -> UniCrsMaterials:
        config = self._config
        decoder = Backbone(config.backbone, ["decoder"], MARKERS)
        graph = build_graph(self._catalog, training.side_data, config.graph, config.min_items)
        return UniCrsMaterials(
            notes=(graph.note,),
            graph=graph,
            words=plain_words(lessons.train),
            tokens=reply_tokens(lessons.train, decoder, config.reply_tokens),
        )

    def _build(self, materials: UniCrsMaterials) -> UniCrsNetwork:
        return UniCrsNetwork(materials.graph, materials.tokens, self._config)
