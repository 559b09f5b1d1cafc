"""ECR as a method."""

from shelftalk.dialogue import Training
from shelftalk.methods.neural.ecr.config import EcrConfig
from shelftalk.methods.neural.ecr.emotions.labeller import EmotionWeights
from shelftalk.methods.neural.ecr.emotions.teaching import taught
from shelftalk.methods.neural.ecr.network import EcrNetwork
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph, build_graph
from shelftalk.methods.neural.ranker import Materials, NeuralRanker
from shelftalk.methods.neural.scripts import Lessons

_LABELS = "Emotions are model-labelled, by a classifier fitted to model-written English examples."
_NO_OPINIONS = "No user said which items they liked, so all targets have the same weight."


class EcrMaterials(Materials):
    graph: KnowledgeGraph
    emotions: EmotionWeights


class Ecr(NeuralRanker[EcrConfig, EcrMaterials, EcrNetwork]):
    """UniCRS's ranker, told how the user felt about each entity and what others felt alike about.

    Zhang, Xie, Lyu, Xin, Ren, Liang, Zhang, Kang, de Rijke and Ren, "Towards Empathetic
    Conversational Recommender Systems", RecSys 2024. Its writer of reviews is left out.
    """

    name = "ecr"
    Config = EcrConfig
    Materials = EcrMaterials

    def _gather(self, lessons: Lessons, training: Training) -> EcrMaterials:
        config = self._config
        graph = build_graph(self._catalog, training.side_data, config.graph, config.min_items)
        notes = [graph.note, _LABELS]
        if not any(lesson.liked for lesson in lessons.train):
            notes.append(_NO_OPINIONS)
        return EcrMaterials(notes=tuple(notes), graph=graph, emotions=taught())

    def _build(self, materials: EcrMaterials) -> EcrNetwork:
        return EcrNetwork(materials.graph, materials.emotions, self._config)
