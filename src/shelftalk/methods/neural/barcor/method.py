"""The method `barcor`."""

from shelftalk.dialogue import Training
from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.barcor.config import BarcorConfig
from shelftalk.methods.neural.barcor.network import BarcorNetwork
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.scripts import Lessons
from shelftalk.methods.neural.speaking import (
    MARKERS,
    NeuralSpeaker,
    SpeakerMaterials,
    plain_words,
    reply_tokens,
)


class BarcorMaterials(SpeakerMaterials):
    graph: KnowledgeGraph


class Barcor(NeuralSpeaker[BarcorConfig, BarcorMaterials, BarcorNetwork]):
    """One encoder-decoder classifies the dialogue over a graph's entities, and writes the reply.

    Wang, Su and Chen, "BARCOR: Towards A Unified Framework for Conversational Recommendation
    Systems", arXiv:2203.14257.
    """

    name = "barcor"
    Config = BarcorConfig
    Materials = BarcorMaterials

    def _gather(self, lessons: Lessons, training: Training) -> BarcorMaterials:
        config = self._config
        backbone = Backbone(config.backbone, ["encoder-decoder"], MARKERS)
        graph = build_graph(self._catalog, training.side_data, config.graph, config.min_items)
        notes = [graph.note]
        if config.width is not None:
            notes.append(f"Of {config.backbone.name}, only the word vectors were kept.")
        return BarcorMaterials(
            notes=tuple(notes),
            graph=graph,
            words=plain_words(lessons.train),
            tokens=reply_tokens(lessons.train, backbone, config.reply_tokens),
        )

    def _build(self, materials: BarcorMaterials) -> BarcorNetwork:
        return BarcorNetwork(materials.graph, materials.tokens, self._config)
