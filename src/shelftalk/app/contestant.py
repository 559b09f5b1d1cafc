"""A method as it takes part in a simulation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from shelftalk.app.audience import cast_users
from shelftalk.app.config import configure
from shelftalk.app.loading import chat_recipe, open_chat
from shelftalk.app.recipe import Recipe
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.simulation.stage import Stage
from shelftalk.llm import LLM
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.registry import takes_llm

_LIST_SIZE = "list_size"


@dataclass(frozen=True)
class Contestant:
    """It holds only names and numbers, so it can be sent to another process."""

    method: str
    catalog: str | None
    settings: Path | None
    encoder: str
    turns: int
    list_size: int
    options: Mapping[str, object] = field(default_factory=dict)

    def recipe(self, seed: int, llm: LLM | None) -> tuple[Recipe, DreamsConfig]:
        """With the run's list length, which even a trained folder takes."""
        if _LIST_SIZE in self.options:
            raise ShelftalkError(
                "All methods of a run show lists of one length. Give --list-size, not --set."
            )
        recipe, host = chat_recipe(self.method, seed, self.options)
        if _LIST_SIZE in recipe.method.Config.model_fields:
            sized = configure(recipe.method.Config, recipe.options | {_LIST_SIZE: self.list_size})
            recipe = replace(recipe, chosen=sized)
        host = host.model_copy(update={_LIST_SIZE: self.list_size})
        return recipe.with_llm(llm if takes_llm(recipe.method) else None), host

    def local_stage(self, seed: int) -> Stage:
        """The method before rule-based users. A worker process needs nothing more."""
        chat = open_chat(*self.recipe(seed, None), self.catalog, self.settings, self.encoder, seed)
        users = cast_users(chat.catalog, None)
        return Stage(chat.recommender, seed, chat.catalog, users, self.turns, self.list_size)
