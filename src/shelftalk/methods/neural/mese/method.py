"""MESE as a method."""

from collections.abc import Mapping

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.method import JointSpeaker
from shelftalk.methods.neural.mese.config import MeseConfig
from shelftalk.methods.neural.mese.items import TwoEncoders


class Mese(JointSpeaker[MeseConfig]):
    """Encoders turn items' metadata into vectors, which a decoder retrieves, reranks and words.

    Yang, Han, Li, Zuo and Yu, "Improving Conversational Recommendation Systems' Quality with
    Context-Aware Item Meta-Information", Findings of NAACL 2022.
    """

    name = "mese"
    Config = MeseConfig

    def _item_encoder(self, decoder: Backbone, named: Mapping[int, int]) -> TwoEncoders:
        return TwoEncoders(self._catalog, named, self._config)
