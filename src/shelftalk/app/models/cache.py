"""Models that were trained on demand, kept so that each is trained once."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from shelftalk import __version__, storage
from shelftalk.app.models.folder import SavedModel, save_model
from shelftalk.app.models.manifest import Manifest
from shelftalk.dialogue import Learner
from shelftalk.errors import ShelftalkError, warn

_COMPILED = "__pycache__"


def load_or_fit(learner: Learner, key: str, fit: Callable[[], Manifest]) -> Manifest:
    """Restore the learner from the cache, or else call `fit`. Its code is added to the key."""
    folder = storage.cache_folder() / "models" / storage.digest(key, _code_version(type(learner)))
    with _only_trainer(folder):
        if manifest := _restored(learner, folder):
            return manifest
        manifest = fit()
        try:
            save_model(folder, manifest, learner, None)
        except OSError:
            warn(
                f"Cannot write to the cache {storage.cache_folder()}, so every start trains "
                f"{manifest.method} again. Set SHELFTALK_CACHE to a folder that you can write to."
            )
        storage.prune(folder.parent)
        return manifest


def _restored(learner: Learner, folder: Path) -> Manifest | None:
    if folder not in storage.entries(folder.parent):
        return None
    try:
        model = SavedModel.open(folder)
        model.restore(learner)
    except ShelftalkError:
        warn(f"The cache entry {folder} is damaged, so the method is being trained again.")
        storage.remove(folder)
        return None
    storage.mark_used(folder)
    return model.manifest


@contextmanager
def _only_trainer(folder: Path) -> Iterator[None]:
    """The system frees the lock when its holder dies, and whoever waits takes over."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder.with_name(f".lock-{folder.name}"))
    with ExitStack() as held:
        # Where no lock can be made, no model can be saved either, and that gives the warning.
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                # Otherwise the other is only loading it.
                if not folder.exists():
                    print("Waiting for another process that trains this model.", file=sys.stderr)
                held.enter_context(lock.acquire())
        yield


def _code_version(method: type) -> str:
    """A hash of the code of the class, and of shelftalk's classes that it builds on."""
    bases = (base for base in method.__mro__[1:] if base.__module__.startswith("shelftalk."))
    files = sorted({file for one in (method, *bases) for file in _files(one) if file.is_file()})
    return storage.digest(__version__, *(file.read_bytes() for file in files))


def _files(method: type) -> list[Path]:
    """The class's module or, if that is in a package, the package and its data."""
    module = inspect.getmodule(method)
    if module is None or not getattr(module, "__file__", None):
        return []
    file = Path(inspect.getfile(module))
    if not module.__package__:
        return [file]
    return [path for path in file.parent.rglob("*") if _COMPILED not in path.parts]
