"""Models that were trained on demand, kept so that each is trained once."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from shelftalk import storage
from shelftalk.app.models.folder import SavedModel, save_model
from shelftalk.app.models.manifest import Manifest
from shelftalk.dialogue import Learner
from shelftalk.errors import ShelftalkError, warn
from shelftalk.methods.code_version import has_source, running_version


def load_or_fit(learner: Learner, key: str, fit: Callable[[], Manifest]) -> Manifest:
    """Restore the learner from the cache, or else call `fit`. Its code is added to the key."""
    if not has_source(type(learner)):
        return fit()
    folder = storage.cache_folder() / "models" / storage.digest(key, running_version(type(learner)))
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
