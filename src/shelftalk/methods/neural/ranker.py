"""What every trained model does in the same way: fit, save, load and rank."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import ClassVar, Generic, TypeVar

import torch
from pydantic import BaseModel, ConfigDict
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from shelftalk.dialogue import Dialogue, Training
from shelftalk.errors import ShelftalkError
from shelftalk.methods.baselines.scoring import ScoringRanker
from shelftalk.methods.code_version import running_version
from shelftalk.methods.neural.config import NeuralConfig
from shelftalk.methods.neural.network import Network
from shelftalk.methods.neural.scripts import Lessons, examples, script
from shelftalk.methods.neural.training.checkpoints import Checkpoints
from shelftalk.methods.neural.training.trainer import Trainer
from shelftalk.methods.neural.training.weights import Weights
from shelftalk.retrieval import Index
from shelftalk.retrieval.ranking import Scores
from shelftalk.storage import digest

_MATERIALS, _WEIGHTS, _BORROWED = "materials.json", "weights.safetensors", "borrowed"
_MOST_WEIGHTS_IN_DOUBLE = 500_000_000
# Seeding torch affects the whole process, so only one thread may build or train at a time.
_SEEDED = Lock()


class Materials(BaseModel):
    """What a network is built from, besides its options and the catalogue, such as a graph."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    notes: tuple[str, ...] = ()
    """What a reader of its results must know, such as which side data it used."""


ConfigT = TypeVar("ConfigT", bound=NeuralConfig)
MaterialsT = TypeVar("MaterialsT", bound=Materials)
NetworkT = TypeVar("NetworkT", bound=Network)


@dataclass(frozen=True)
class _Model(Generic[MaterialsT, NetworkT]):
    materials: MaterialsT
    network: NetworkT
    weights: Weights


class NeuralRanker(ScoringRanker, Generic[ConfigT, MaterialsT, NetworkT]):
    """A subclass names its `Config` and `Materials`, and says how to gather and to build."""

    name: ClassVar[str]
    Materials: type[MaterialsT]
    needs_encoder = False

    def __init__(self, index: Index, config: ConfigT, seed: int) -> None:
        super().__init__(index)
        self._config, self._seed = config, seed
        self._model: _Model[MaterialsT, NetworkT] | None = None

    @abstractmethod
    def _gather(self, lessons: Lessons, training: Training) -> MaterialsT:
        """From the training dialogues and side data. It is the same on every run."""

    @abstractmethod
    def _build(self, materials: MaterialsT) -> NetworkT:
        """An untrained network, on the CPU."""

    @property
    def notes(self) -> tuple[str, ...]:
        return self._model.materials.notes if self._model else ()

    @property
    def network(self) -> NetworkT:
        return self._trained().network

    def fit(self, training: Training) -> None:
        lessons = Lessons.of(training, self._catalog)
        if not examples(lessons.train):
            raise ShelftalkError(
                f"{self.name} has nothing to learn from: in no training dialogue does the system "
                'answer with an item of the catalogue. List each turn\'s ids under "items".'
            )
        with self._seeded():
            materials = self._gather(lessons, training)
            model = self._built(materials)
            checkpoints = Checkpoints(self._training_key(materials, lessons))
            trainer = Trainer(self.name, model.network, model.weights, self._seed, checkpoints)
            notes = (f"Recipe: {self._config.recipe}.", *materials.notes, *trainer.train(lessons))
        materials = materials.model_copy(update={"notes": notes})
        self._adopt(_Model(materials, model.network, model.weights))

    def save(self, folder: Path) -> None:
        model = self._trained()
        (folder / _MATERIALS).write_text(model.materials.model_dump_json(), "utf-8")
        tensors = {**model.weights.copy(), _BORROWED: model.weights.borrowed_sample()}
        (folder / _WEIGHTS).write_bytes(save(tensors))

    def load(self, folder: Path) -> None:
        materials = self.Materials.model_validate_json((folder / _MATERIALS).read_bytes())
        try:
            tensors = load_file(folder / _WEIGHTS)
        except SafetensorError as error:
            raise ValueError(f"{_WEIGHTS}: {error}") from None
        with self._seeded():
            model = self._built(materials)
        if not torch.equal(tensors.pop(_BORROWED), model.weights.borrowed_sample()):
            raise ShelftalkError(
                f"The backbone of the model in {folder.parent} is not the one that it was trained "
                "on: its weights have changed. Put the former backbone back, or train again."
            )
        model.weights.restore(tensors)
        self._adopt(model)

    def _scores(self, dialogues: Sequence[Dialogue]) -> Iterator[Scores]:
        scripts = [script(dialogue, self._catalog) for dialogue in dialogues]
        return (line.numpy() for line in self.network.all_scores(scripts))

    def _built(self, materials: MaterialsT) -> _Model[MaterialsT, NetworkT]:
        network = self._build(materials).to("cuda" if torch.cuda.is_available() else "cpu")
        return _Model(materials, network.eval(), Weights(network))

    def _adopt(self, model: _Model[MaterialsT, NetworkT]) -> None:
        network = model.network.eval().requires_grad_(False)
        size = sum(parameter.numel() for parameter in network.parameters())
        if network.device.type == "cpu" and size <= _MOST_WEIGHTS_IN_DOUBLE:
            # In single precision, the size of a batch changes the rounding and so swaps near ties.
            network.double()
        self._model = model

    def _trained(self) -> _Model[MaterialsT, NetworkT]:
        if self._model is None:
            raise ShelftalkError(
                f"{self.name} is not trained yet. Run `shelftalk train {self.name} DATASET`."
            )
        return self._model

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        with _SEEDED, torch.random.fork_rng():
            torch.manual_seed(self._seed)
            yield

    def _training_key(self, materials: MaterialsT, lessons: Lessons) -> str:
        return digest(
            f"{self.name} {torch.__version__} {self._seed} {self._catalog.contents}",
            self._config.model_dump_json(),
            materials.model_dump_json(),
            repr(lessons),
            running_version(type(self)),
        )
