"""A conversational recommender for any catalogue.

    chat = shelftalk.Conversation(shelftalk.load("films.csv"))
    print(chat.say("a 90s comedy, nothing with Jim Carrey").text)

The names in `__all__` are the public API. They are imported on first use, so that the command line
starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shelftalk.app import Conversation, load
    from shelftalk.dialogue import Action, Item, Reply, Training, Turn
    from shelftalk.errors import ShelftalkError, ShelftalkWarning

__version__ = "0.1.0"
__all__ = [
    "Action",
    "Conversation",
    "Item",
    "Reply",
    "ShelftalkError",
    "ShelftalkWarning",
    "Training",
    "Turn",
    "load",
]

_MODULES = {
    "Action": "dialogue",
    "Conversation": "app",
    "Item": "dialogue",
    "Reply": "dialogue",
    "ShelftalkError": "errors",
    "ShelftalkWarning": "errors",
    "Training": "dialogue",
    "Turn": "dialogue",
    "load": "app",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
