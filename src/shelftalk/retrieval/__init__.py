"""Filter, then rank: encoders, and the index of a catalogue's words and meanings."""

from shelftalk.retrieval.encoder import DEFAULT_ENCODER, Encoder, load_encoder
from shelftalk.retrieval.index import Index

__all__ = ["DEFAULT_ENCODER", "Encoder", "Index", "load_encoder"]
