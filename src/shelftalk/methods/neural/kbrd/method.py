"""The method `kbrd`."""

from shelftalk.dialogue import Training
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.kbrd.config import KbrdConfig
from shelftalk.methods.neural.kbrd.network import KbrdNetwork
from shelftalk.methods.neural.ranker import Materials, NeuralRanker
from shelftalk.methods.neural.scripts import Lessons


class KbrdMaterials(Materials):
    graph: KnowledgeGraph


class Kbrd(NeuralRanker[KbrdConfig, KbrdMaterials, KbrdNetwork]):
    """Chen et al., "Towards Knowledge-Based Recommender Dialog System", EMNLP 2019."""

    name = "kbrd"
    Config = KbrdConfig
    Materials = KbrdMaterials

    def _gather(self, lessons: Lessons, training: Training) -> KbrdMaterials:
        config = self._config
        graph = build_graph(self._catalog, training.side_data, config.graph, config.min_items)
        return KbrdMaterials(graph=graph, notes=(graph.note,))

    def _build(self, materials: KbrdMaterials) -> KbrdNetwork:
        return KbrdNetwork(materials.graph, self._config)
