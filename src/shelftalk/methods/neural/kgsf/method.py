"""The method `kgsf`."""

from shelftalk.dialogue import Training
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.graphs.linking import own_words
from shelftalk.methods.neural.graphs.words import WordGraph, build_word_graph
from shelftalk.methods.neural.kgsf.config import KgsfConfig
from shelftalk.methods.neural.kgsf.network import KgsfNetwork
from shelftalk.methods.neural.ranker import Materials, NeuralRanker
from shelftalk.methods.neural.scripts import Lessons


class KgsfMaterials(Materials):
    graph: KnowledgeGraph
    words: WordGraph


class Kgsf(NeuralRanker[KgsfConfig, KgsfMaterials, KgsfNetwork]):
    """Zhou et al., "Improving Conversational Recommender Systems via Knowledge Graph based
    Semantic Fusion", KDD 2020.
    """

    name = "kgsf"
    Config = KgsfConfig
    Materials = KgsfMaterials

    def _gather(self, lessons: Lessons, training: Training) -> KgsfMaterials:
        config = self._config
        graph = build_graph(self._catalog, training.side_data, config.graph, config.min_items)
        lines = (own_words(line) for lesson in lessons.train for line in lesson.lines)
        words = build_word_graph(lines, training.side_data, config.vocabulary)
        return KgsfMaterials(graph=graph, words=words, notes=(graph.note, words.note))

    def _build(self, materials: KgsfMaterials) -> KgsfNetwork:
        return KgsfNetwork(materials.graph, materials.words, self._config)
