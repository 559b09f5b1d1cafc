"""Models that word their own replies: they write a template, and real titles fill its slots."""

from shelftalk.methods.neural.speaking.decoding import Advance, Decoding, continuing, write
from shelftalk.methods.neural.speaking.head import ReplyHead
from shelftalk.methods.neural.speaking.speaker import (
    NeuralSpeaker,
    SpeakerConfig,
    SpeakerMaterials,
    SpeakingNetwork,
)
from shelftalk.methods.neural.speaking.templates import (
    END,
    MARKERS,
    SLOT,
    SYSTEM,
    USER,
    Template,
    as_template,
    as_text,
    plain_words,
    reply_tokens,
    spelled,
)

__all__ = [
    "END",
    "MARKERS",
    "SLOT",
    "SYSTEM",
    "USER",
    "Advance",
    "Decoding",
    "NeuralSpeaker",
    "ReplyHead",
    "SpeakerConfig",
    "SpeakerMaterials",
    "SpeakingNetwork",
    "Template",
    "as_template",
    "as_text",
    "continuing",
    "plain_words",
    "reply_tokens",
    "spelled",
    "write",
]
