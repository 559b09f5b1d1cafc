"""Unfinished training, kept in the cache so that the same command goes on where it stopped."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from shelftalk import storage
from shelftalk.errors import warn
from shelftalk.methods.neural.training.weights import Tensors

_FORMAT = "1"


@dataclass
class Standing:
    """How far a stage has come."""

    step: int = 0
    done: bool = False
    best_step: int = 0
    best_score: float | None = None
    best_text: str = ""
    checks_since_best: int = 0


class Checkpoints:
    """A file for each stage. `key` covers all that the training depends on."""

    def __init__(self, key: str) -> None:
        self._folder = storage.cache_folder() / "checkpoints" / storage.digest(_FORMAT, key)
        self._writable = True

    def write(self, stage: int, standing: Standing, groups: Mapping[str, Tensors]) -> None:
        if not self._writable:
            return
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        draft = self._folder / f".draft-{os.getpid()}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            save_file(tensors, draft, {"standing": json.dumps(asdict(standing))})
            draft.replace(self._folder / f"{stage}.safetensors")
        except (OSError, SafetensorError):
            self._writable = False
            warn(
                f"Cannot write to the cache {storage.cache_folder()}, so this training cannot be "
                "resumed if it stops. Set SHELFTALK_CACHE to a folder with room."
            )

    def read(self, stage: int) -> tuple[Standing, dict[str, dict[str, Tensor]]] | None:
        path = self._folder / f"{stage}.safetensors"
        if not os.path.isfile(path):  # noqa: PTH113
            return None
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
                return Standing(**json.loads(file.metadata()["standing"])), groups
        except (OSError, SafetensorError, ValueError, KeyError, TypeError):
            warn(f"The checkpoint {path} is damaged, so its stage starts again.")
            return None

    def discard(self) -> None:
        storage.remove(self._folder)
        storage.prune(self._folder.parent)
