"""The methods that a server offers, over one catalogue that may be replaced while it runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from shelftalk.app.entrants import enter, read_entrants, require_llm_user
from shelftalk.app.loading import chat_recipe, open_chat
from shelftalk.app.publishing import warn_of_withheld
from shelftalk.app.recipe import Recipe
from shelftalk.catalog import Catalog
from shelftalk.dialogue import Dialogue, Recommender, Reply
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import Entry
from shelftalk.llm import LLM
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.registry import needs_llm, takes_llm
from shelftalk.retrieval import load_encoder
from shelftalk.retrieval.encoder import is_remote
from shelftalk.server.allowance import Capped
from shelftalk.server.damage import Damage
from shelftalk.server.settings import ServerSettings
from shelftalk.server.stamps import Stamps, file_stamps
from shelftalk.server.turnstile import Turnstile


@dataclass(frozen=True)
class Edition:
    """One version of the catalogue. A turn keeps to the edition that it began with."""

    catalog: Catalog
    recommenders: Mapping[str, Recommender]
    stamps: Stamps
    """Of its files, just before they were read."""


class Engines:
    def __init__(self, settings: ServerSettings, llm: LLM | None = None) -> None:
        self._settings = settings
        self._recipes = _recipes(settings, llm)
        self._encoder = load_encoder(settings.encoder)
        self._turnstile = Turnstile()
        self.default_method = next(iter(self._recipes))
        self.may_wait = bool(llm) or is_remote(settings.encoder) or ":" in "".join(self._recipes)
        """Whether a turn may wait for another server, as an outside method might."""
        self.current = self.open()
        self.refused: list[Damage] = []
        """Why the catalogue on disk is not the current one, if it is not."""

    def open(self) -> Edition:
        """Read the catalogue as it is on disk now, and ready every method for it."""
        settings, recommenders = self._settings, {}
        stamps = file_stamps(settings)
        catalog: Catalog | None = None
        for name, (recipe, host) in self._recipes.items():
            # A method that has yet to learn needs the data set, not just its catalogue.
            own = catalog is None or (recipe.learns and not recipe.saved)
            source = settings.catalog if own else catalog
            columns = settings.catalog_settings if own else None
            encoder = settings.encoder if recipe.saved and recipe.learns else self._encoder
            chat = open_chat(recipe, host, source, columns, encoder, settings.seed, public=True)
            catalog, recommenders[name] = chat.catalog, chat.recommender
            # In a study, a stand-in's replies would be rated as the method's own.
            if recipe.llm and not settings.study:
                recommenders[name] = Capped(chat.recommender, self._stand_in(recipe, catalog))
        assert catalog is not None, "the settings name at least one method"
        warn_of_withheld(catalog, settings.catalog, settings.catalog_settings)
        return Edition(catalog, recommenders, stamps)

    def _stand_in(self, recipe: Recipe, catalog: Catalog) -> Recommender:
        """The same method without its model, if it can do without, and otherwise dreams."""
        seed = self._settings.seed
        if needs_llm(recipe.method) or recipe.learns:
            recipe = Recipe.of("dreams", seed)
        local = recipe.with_llm(None)
        return open_chat(local, DreamsConfig(), catalog, None, self._encoder, seed).recommender

    def entries(self) -> Iterator[Entry]:
        """For each method, all that its replies depend on."""
        for name, (recipe, host) in self._recipes.items():
            entry, _ = enter(name, recipe, [recipe.seed], self._encoder, hosted=not recipe.chats)
            hosts = {} if recipe.chats else host.model_dump(mode="json")
            yield replace(entry, config={**hosts, **entry.config})

    def reply(self, edition: Edition, method: str, dialogue: Dialogue) -> Reply:
        recipe, _ = self._recipes[method]
        recommender = edition.recommenders[method]
        if recipe.llm or is_remote(self._settings.encoder):
            return recommender.reply(dialogue)
        with self._turnstile.passing():
            return recommender.reply(dialogue)


def _recipes(settings: ServerSettings, llm: LLM | None) -> dict[str, tuple[Recipe, DreamsConfig]]:
    """Indexing can take minutes, so all that can be refused is checked here, before it."""
    if "" in settings.methods:
        raise ShelftalkError("A method's name is empty. Name one, such as dreams.")
    recipes = {}
    for name, (source, options) in read_entrants(settings.methods, settings.options).items():
        recipe, host = chat_recipe(source, settings.seed, options)
        recipes[name] = recipe.with_llm(llm if takes_llm(recipe.method) else None), host
    if llm is not None:
        require_llm_user(settings.methods)
    return recipes
