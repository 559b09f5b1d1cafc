"""A trial's settings under each protocol. They are the flags of that protocol's command."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from shelftalk.app import reprompting
from shelftalk.app.config import dotted
from shelftalk.app.dry_runs import estimate_replay
from shelftalk.app.evaluating import replay
from shelftalk.app.language_models import settings_by_role
from shelftalk.app.loading import chat_recipe
from shelftalk.app.next_actions import NextActions
from shelftalk.app.recipe import Recipe
from shelftalk.app.simulated_dry_runs import estimate_simulation
from shelftalk.app.simulating import simulate
from shelftalk.app.simulation_setup import Lineup, Models, Setup
from shelftalk.datasets import load_dataset
from shelftalk.datasets.rated import load_rated
from shelftalk.evaluation.prefixes.cases import Selection
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.reprompting.settings import OF_A_ROW, Conditions, Sample
from shelftalk.evaluation.simulation.conversation import LIST_SIZE, TURNS
from shelftalk.llm import LLM, LLMSettings
from shelftalk.llm.rehearsal import Estimate, Rehearsal
from shelftalk.methods.registry import takes_llm
from shelftalk.retrieval import DEFAULT_ENCODER

Options = Mapping[str, object]
Clients = Mapping[str, LLM]
"""By role: "method", "user" or "judge"."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    PROTOCOL: ClassVar[str]
    COMMAND: ClassVar[str]
    OF_A_ROW: ClassVar[Collection[str]] = ("encoder", "llm")
    """Methods that differ in these still share a run."""
    NO_BEARING: ClassVar[Collection[str]] = (
        *("base_url", "user_base_url", "judge_base_url", "llm_set"),
        *("max_calls", "max_tokens", "cpus", "gpus"),
    )
    """A finished trial stands when these change. None is stored: a URL may hold a password."""

    dataset: str
    seed: int = Field(default=0, ge=0)
    encoder: str = DEFAULT_ENCODER
    llm: str | None = None
    base_url: str | None = None
    llm_set: dict[str, Any] = {}
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    cpus: int = Field(default=1, ge=1)
    gpus: float = Field(default=0, ge=0)

    @classmethod
    def takes(cls, key: str) -> bool:
        return key in cls.model_fields or key.startswith("llm_set.")

    @classmethod
    def choices(cls, key: str, value: object) -> list[object]:
        """The values that a plan's entry stands for."""
        return value if isinstance(value, list) else [value]

    def models(self) -> dict[str, LLMSettings]:
        others = self._other_roles()
        own = {
            key: value
            for key, value in dotted(self.llm_set).items()
            if self.llm or others.get(key.partition(".")[0], (None,))[0]
        }
        # A plan's servers and budgets apply to the trials that have a model to use them on.
        others = {role: given for role, given in others.items() if given[0]}
        if not (self.llm or others):
            return {}
        is_used = self.llm or not all(url for _, url in others.values())
        limits = {"max_calls": self.max_calls, "max_tokens": self.max_tokens}
        return settings_by_role(self.llm, self.base_url if is_used else None, others, own, **limits)

    def recipe(self, method: str, options: Options) -> Recipe:
        """It refuses options that the method does not take."""
        return chat_recipe(method, self.seed, options)[0]

    def code(self, recipe: Recipe) -> str:
        """As the protocol's own command records it."""
        return recipe.code(hosted=not recipe.chats)

    def require_data(self) -> None:
        load_dataset(self.dataset).fingerprints  # noqa: B018

    def _other_roles(self) -> dict[str, tuple[str | None, str | None]]:
        return {}

    @abstractmethod
    def run(self, method: str, options: Options, out: Path, clients: Clients) -> None: ...

    @abstractmethod
    def estimate(self, method: str, options: Options) -> Estimate:
        """Of one trial that has a model, over all roles."""


class Replay(Settings):
    PROTOCOL, COMMAND = "replay", "eval"

    split: Literal["validation", "test"] = "test"
    keep_repeats: bool = False
    hide_mentioned: bool = False
    per_target: bool = False
    compatible: bool = False
    limit: int | None = Field(default=None, ge=1)
    sample_seed: int = Field(default=0, ge=0)

    def recipe(self, method: str, options: Options) -> Recipe:
        recipe = Recipe.of(method, self.seed).with_options(options)
        recipe.require_ranker()
        return recipe

    def code(self, recipe: Recipe) -> str:
        return recipe.code()

    def run(self, method: str, options: Options, out: Path, clients: Clients) -> None:
        shared: dict[str, Any] = {"seeds": [self.seed], "config": options, "encoder": self.encoder}
        replay(self.dataset, [method], self._rules, out=out, llm=clients.get("method"), **shared)

    def estimate(self, method: str, options: Options) -> Estimate:
        arguments = (self._rules, [self.seed], options, self.encoder)
        return sum(estimate_replay(self.dataset, [method], *arguments).values(), Estimate())

    @property
    def _rules(self) -> Rules:
        readings = (self.keep_repeats, self.hide_mentioned, self.per_target, self.compatible)
        return Rules(self.split, *readings, self.limit, self.sample_seed if self.limit else None)


class Prefixes(Settings):
    PROTOCOL, COMMAND = "prefixes", "eval --next-action"

    split: Literal["validation", "test", "all"] = "test"
    labels: Path | None = None
    limit: int | None = Field(default=None, ge=1)
    sample_seed: int = Field(default=0, ge=0)

    def run(self, method: str, options: Options, out: Path, clients: Clients) -> None:
        self._request(method, options).run(out, clients.get("method"))

    def estimate(self, method: str, options: Options) -> Estimate:
        return sum(self._request(method, options).estimate().values(), Estimate())

    def _request(self, method: str, options: Options) -> NextActions:
        selection = Selection(self.split, self.limit, self.sample_seed if self.limit else None)
        arguments = (self.labels, [self.seed], options, self.encoder)
        return NextActions(self.dataset, [method], selection, *arguments)


class Simulation(Settings):
    PROTOCOL, COMMAND = "simulation", "simulate"

    settings: Path | None = None
    tasks: Literal["paper", "groups", "vague"] | None = None
    users: int | None = None
    turns: int = TURNS
    list_size: int = LIST_SIZE
    practice: bool = False
    sample_seed: int = Field(default=0, ge=0)
    user_llm: str | None = None
    user_base_url: str | None = None
    judge_llm: str | None = None
    judge_base_url: str | None = None

    def require_data(self) -> None:
        setup = self._setup
        Lineup.of(self.dataset, ["dreams"], setup, self.seed, {}, "none", self.settings, None)

    def run(self, method: str, options: Options, out: Path, clients: Clients) -> None:
        # With a model, conversations wait and do not compute, so more of them overlap.
        workers = None if clients else self.cpus
        arguments, models = (self.dataset, [method], self._setup), Models(**clients)
        simulate(*arguments, out=out, models=models, workers=workers, **self._shared(options))

    def estimate(self, method: str, options: Options) -> Estimate:
        arguments = (self.dataset, [method], self._setup, self.models().keys())
        return sum(estimate_simulation(*arguments, **self._shared(options)).values(), Estimate())

    def _other_roles(self) -> dict[str, tuple[str | None, str | None]]:
        return {
            "user": (self.user_llm, self.user_base_url),
            "judge": (self.judge_llm, self.judge_base_url),
        }

    @property
    def _setup(self) -> Setup:
        shape = (self.tasks, self.users, self.turns, self.list_size)
        return Setup(*shape, self.practice, self.sample_seed)

    def _shared(self, options: Options) -> dict[str, Any]:
        chosen = {"seeds": [self.seed], "config": options}
        return chosen | {"encoder": self.encoder, "settings": self.settings}


class Reprompting(Settings, Sample, Conditions):
    PROTOCOL, COMMAND = "reprompting", "reprompt"
    OF_A_ROW = (*Settings.OF_A_ROW, *OF_A_ROW)

    settings: Path | None = None
    ratings: Path | None = None
    wikipedia: str | None = None

    @classmethod
    def choices(cls, key: str, value: object) -> list[object]:
        values = super().choices(key, value)
        return [value] if key == "band" and values and not isinstance(values[0], list) else values

    def recipe(self, method: str, options: Options) -> Recipe:
        stand_in = Rehearsal() if takes_llm(Recipe.of(method, self.seed).method) else None
        (row,) = self._request(method, options).resolve(stand_in)[1]
        return row.recipe

    def code(self, recipe: Recipe) -> str:
        return recipe.code(rated=True)

    def require_data(self) -> None:
        load_rated(self.dataset, ratings=self.ratings, settings=self.settings)

    def run(self, method: str, options: Options, out: Path, clients: Clients) -> None:
        reprompting.reprompt(self._request(method, options), out=out, llm=clients.get("method"))

    def estimate(self, method: str, options: Options) -> Estimate:
        estimates = reprompting.estimate_reprompting(self._request(method, options))
        return sum(estimates.values(), Estimate())

    def _request(self, method: str, options: Options) -> reprompting.Request:
        own = self.model_dump(include={*Sample.model_fields, *Conditions.model_fields})
        files = (self.ratings, self.wikipedia, self.settings)
        return reprompting.Request(
            self.dataset, [method], own, [self.seed], options, self.encoder, *files
        )


_ALL: tuple[type[Settings], ...] = (Replay, Simulation, Reprompting, Prefixes)
PROTOCOLS = {one.PROTOCOL: one for one in _ALL}
