"""A method as a user chose it: by name or as a trained folder, with options and a seed."""

import json
import os
import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

from pydantic import BaseModel

from shelftalk.app.config import configure
from shelftalk.app.models.cache import load_or_fit
from shelftalk.app.models.folder import SavedModel, encoder_note
from shelftalk.app.models.manifest import Manifest, items_digest
from shelftalk.datasets import Dataset, Split
from shelftalk.datasets.recordings import dialogue_key
from shelftalk.dialogue import Learner, Ranker, Recommender, Training
from shelftalk.errors import ShelftalkError, ShelftalkWarning, warn
from shelftalk.llm import LLM
from shelftalk.llm.protocol import STAND_IN
from shelftalk.methods.code_version import code_version
from shelftalk.methods.registry import (
    Method,
    find_method,
    method_names,
    needs_encoder,
    needs_llm,
    needs_users,
    needs_validation,
    rated_scorer,
    takes_llm,
)
from shelftalk.retrieval import Encoder, Index
from shelftalk.storage import digest

MethodSource = str | os.PathLike[str]

_REHEARSED_USERS = 2


@dataclass(frozen=True)
class Recipe:
    name: str
    method: Method
    chosen: BaseModel | None
    """None until options are given, since some may have no default."""
    seed: int
    saved: SavedModel | None = None
    llm: LLM | None = None
    user_llm: LLM | None = None
    """It plays the users that the method practises on. Without it, they follow rules."""
    spares_validation: bool = False
    """Validation will score the method, which would otherwise learn from it."""

    @classmethod
    def of(cls, source: MethodSource, seed: int) -> Self:
        """A method's name wins over a folder of that name, which is then reached as ./name."""
        if seed < 0:
            raise ShelftalkError(f"The seed cannot be {seed}. Use a whole number from 0 up.")
        if isinstance(source, str) and not _is_folder(source):
            method = find_method(source)
            return cls(source, method, None, seed)
        saved = SavedModel.open(Path(source))
        manifest, method = saved.manifest, find_method(saved.manifest.method)
        config = configure(method.Config, manifest.config)
        return cls(saved.folder.resolve().name, method, config, manifest.seed, saved)

    def with_options(self, options: Mapping[str, object]) -> Self:
        if self.saved is None:
            return replace(self, chosen=configure(self.method.Config, options))
        changed = configure(self.method.Config, {**self.saved.manifest.config, **options})
        if _learnt_options(changed) != _learnt_options(self.config):
            raise ShelftalkError(
                f"The options of the model in {self.saved.folder} were fixed when it was trained. "
                "Give them to `shelftalk train` with --set."
            )
        return replace(self, chosen=changed)

    def with_llm(self, llm: LLM | None) -> Self:
        if llm is None and needs_llm(self.method):
            raise ShelftalkError(
                f"The method {self.name} needs a language model. Name one with --llm."
            )
        if llm is not None and not takes_llm(self.method):
            raise ShelftalkError(f"The method {self.name} uses no language model. Leave out --llm.")
        return replace(self, llm=llm)

    def with_user_llm(self, llm: LLM | None) -> Self:
        if llm is not None and not needs_users(self.method):
            raise ShelftalkError(
                f"The method {self.name} does not practise on users. Leave out --user-llm."
            )
        return replace(self, user_llm=llm)

    def scored_on(self, split: str) -> Self:
        spares = split == "validation" and self.learns and needs_validation(self.method)
        return replace(self, spares_validation=spares)

    def require_unseen(self, dataset: Dataset, split: Split) -> None:
        """Refuse a trained folder that has learnt from the split that is to score it."""
        if self.saved is None:
            return
        manifest = self.saved.manifest
        if manifest.dialogues is None:
            has_seen = self.scored_on(split).spares_validation
        else:
            seen = set(manifest.dialogues.split())
            has_seen = any(dialogue_key(one) in seen for one in dataset.unmerged(split))
        if has_seen:
            raise ShelftalkError(
                f"The model in {self.saved.folder} was trained with dialogues of the {split} split "
                f"of {dataset.name}, so that split cannot score it. Give --method "
                f"{manifest.method}, which is then trained without them."
            )

    def require_ranker(self) -> None:
        if not self.ranks:
            raise ShelftalkError(
                f"{self.name} can chat but cannot rank, and `eval` scores rankings. "
                "Give its class a method rank(dialogues, k, allowed=None)."
            )

    @cached_property
    def config(self) -> BaseModel:
        return configure(self.method.Config, {}) if self.chosen is None else self.chosen

    @property
    def options(self) -> dict[str, Any]:
        return self.config.model_dump(mode="json")

    @property
    def chats(self) -> bool:
        return isinstance(self.method, type) and issubclass(self.method, Recommender)

    @property
    def ranks(self) -> bool:
        return isinstance(self.method, type) and issubclass(self.method, Ranker)

    @property
    def learns(self) -> bool:
        return isinstance(self.method, type) and issubclass(self.method, Learner)

    def code(self, hosted: bool = False, rated: bool = False) -> str:
        """Its version, with that of DREAMS if `hosted` in it, and of its scorer if `rated`."""
        names = ("dreams" if hosted else None, rated_scorer(self.method) if rated else None)
        methods = [self.method, *map(find_method, filter(None, names))]
        return code_version(*cast(list[type], methods))

    def encoder(self, asked: str | Encoder | None) -> str | Encoder | None:
        """The one that was asked for, unless what was learnt depends on another."""
        if self.saved and self.learns and needs_encoder(self.method):
            return self.saved.encoder(asked)
        return asked

    def build(self, index: Index | None, **given: object) -> Recommender | Ranker:
        given |= {"llm": self.llm} if takes_llm(self.method) else {}
        return self.method(index, self.config, self.seed, **given)

    def ready(
        self, index: Index | None, dataset: Dataset | None
    ) -> tuple[Recommender | Ranker, Manifest | None]:
        """The method, restored or trained as need be, and the record of its training if any."""
        method = self.build(index)
        if self.saved:
            self.saved.restore(method)
            return method, self.saved.manifest
        if not isinstance(method, Learner):
            return method, None
        assert dataset is not None, "the caller refuses a learner without dialogues"
        if self._is_dry_run:
            # What is learnt in a dry run must never reach the cache of models.
            return method, self.fit(method, index, dataset)
        key = self._key(index, dataset)
        return method, load_or_fit(method, key, lambda: self._fit_unasked(method, index, dataset))

    def _fit_unasked(self, method: object, index: Index | None, dataset: Dataset) -> Manifest:
        if self.llm:
            warn(
                f"{self.name} has yet to practise, which can take thousands of model calls. To see "
                f"how many, stop now and run `shelftalk train {self.name} ... --dry-run`."
            )
        return self.fit(method, index, dataset)

    def fit(self, method: object, index: Index | None, dataset: Dataset) -> Manifest:
        roles = {"method": self.llm, "user": self.user_llm}
        usages = {role: llm.usage for role, llm in roles.items() if llm}
        before = {role: usage.snapshot() for role, usage in usages.items()}
        seconds, training = 0.0, Training()
        if isinstance(method, Learner):
            training, start = self._training(dataset), time.perf_counter()
            self._learn(method, training)
            seconds = time.perf_counter() - start
        for role, usage in usages.items():
            # Imported here, as a chat needs nothing of evaluation.
            from shelftalk.evaluation.failures import require_answers

            require_answers(f"{self.name} was not trained", role, usage, before[role])
        notes = tuple(getattr(method, "notes", ()))
        if self.llm and self.learns:
            notes += (f"Trained with {self.llm.name}: {self.llm.usage.since(before['method'])}.",)
        if self.user_llm:
            notes += (f"Practised on users played by {self.user_llm.name}: {self.user_llm.usage}.",)
        encoder = self._used_encoder(index)
        return Manifest(
            method=self.name,
            config=self.options,
            seed=self.seed,
            encoder=None if encoder is None else encoder_note(encoder),
            dataset=dataset.name,
            fingerprints=dataset.fingerprints,
            items=items_digest(dataset.catalog),
            notes=notes,
            seconds=round(seconds, 3),
            dialogues=" ".join(map(dialogue_key, (*training.dialogues, *training.validation))),
        )

    @property
    def _is_dry_run(self) -> bool:
        return self.llm is not None and self.llm.name == STAND_IN

    def _learn(self, method: Learner, training: Training) -> None:
        """A dry run meets only a few of the users, and counts their calls for all."""
        if not (self._is_dry_run and training.users):
            method.fit(training)
            return
        sample = training.users[:_REHEARSED_USERS]
        # Its warnings would be about replies that were made up.
        with warnings.catch_warnings(action="ignore", category=ShelftalkWarning):
            method.fit(replace(training, users=sample))
        for llm in filter(None, (self.llm, self.user_llm)):
            more, used = len(training.users) / len(sample) - 1, llm.usage
            counts = ("calls", "tokens_in", "tokens_out")
            used.add(**{name: round(more * getattr(used, name)) for name in counts})

    def _training(self, dataset: Dataset) -> Training:
        training = dataset.tuning() if self.spares_validation else dataset.training()
        if not needs_validation(self.method):
            training = replace(training, validation=())
        if not needs_users(self.method):
            return training
        # Imported here, so that a chat starts no slower for the simulator.
        from shelftalk.app.audience import practice_users

        return replace(training, users=practice_users(dataset, self.seed, self.user_llm))

    def _used_encoder(self, index: Index | None) -> Encoder | None:
        return index.encoder if index and needs_encoder(self.method) else None

    def _key(self, index: Index | None, dataset: Dataset) -> str:
        encoder = self._used_encoder(index)
        # A large catalogue may get its embeddings after a model was trained without them.
        meaning = [encoder.name, index.scanner is not None] if encoder and index else None
        parts = [self.name, _learnt_options(self.config), self.seed, meaning, dataset.fingerprints]
        parts += [self.llm and self.llm.name, self.spares_validation]
        return digest(json.dumps(parts, sort_keys=True), dataset.catalog.fingerprint)


def _learnt_options(config: BaseModel) -> dict[str, Any]:
    """A config's `NOT_LEARNT` names the options that have no bearing on training."""
    return config.model_dump(mode="json", exclude=set(getattr(config, "NOT_LEARNT", ())))


def _is_folder(source: str) -> bool:
    return bool(source) and os.path.isdir(source) and source not in method_names()  # noqa: PTH112
