"""The Python API. It wires the layers below together for the command line and for programs."""

from shelftalk.app.conversation import Conversation
from shelftalk.app.examples import opening_examples
from shelftalk.app.loading import load, open_catalog
from shelftalk.app.training import Prepared, prepare, train
from shelftalk.app.wire import reply_json

__all__ = [
    "Conversation",
    "Prepared",
    "load",
    "open_catalog",
    "opening_examples",
    "prepare",
    "reply_json",
    "train",
]
