"""Pretrained transformers from the Hugging Face Hub or a folder, behind one small interface."""

from shelftalk.methods.neural.backbones.backbone import Backbone, Past
from shelftalk.methods.neural.backbones.config import BackboneConfig

__all__ = ["Backbone", "BackboneConfig", "Past"]
