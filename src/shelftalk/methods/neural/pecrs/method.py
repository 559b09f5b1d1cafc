"""PECRS as a method."""

from collections.abc import Mapping

from shelftalk.methods.neural.backbones import Backbone
from shelftalk.methods.neural.joint.method import JointSpeaker
from shelftalk.methods.neural.pecrs.config import PecrsConfig
from shelftalk.methods.neural.pecrs.items import DecoderItems


class Pecrs(JointSpeaker[PecrsConfig]):
    """One decoder with LoRA encodes the items, retrieves, reranks and replies.

    Ravaut, Zhang, Xu, Sun and Liu, "Parameter-Efficient Conversational Recommender System as a
    Language Processing Task", EACL 2024.
    """

    name = "pecrs"
    Config = PecrsConfig

    def _item_encoder(self, decoder: Backbone, named: Mapping[int, int]) -> DecoderItems:
        return DecoderItems(self._catalog, named, decoder, self._config)
