"""Replies on disk, so that a rerun is free. Of a prompt, only its digest is kept."""

import tempfile
import threading
from pathlib import Path
from weakref import WeakValueDictionary

from shelftalk.errors import warn
from shelftalk.llm.completion import Completion
from shelftalk.storage import cache_folder

_FORMAT = 1


def replies_folder() -> Path:
    return cache_folder() / "llm"


class ReplyCache:
    """A file for each reply, put in place whole, so that processes can share the folder."""

    def __init__(self) -> None:
        self._folder = replies_folder()
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def lock(self, key: str) -> threading.Lock:
        """Held while a reply is fetched, so that threads with one question get one answer."""
        with self._guard:
            return self._locks.setdefault(key, threading.Lock())

    def get(self, key: str) -> Completion | None:
        try:
            return Completion.model_validate_json(self.path(key).read_bytes())
        except OSError:
            return None
        except ValueError:
            warn(f"A reply in the cache {self._folder} is damaged, so it is asked for again.")
            return None

    def put(self, key: str, completion: Completion) -> None:
        path = self.path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
                draft.write(completion.model_dump_json().encode())
            Path(draft.name).replace(path)
        except OSError:
            warn(
                f"Cannot write to the cache {self._folder}, so a rerun repeats the model calls. "
                "Set SHELFTALK_CACHE to a folder with room that you can write to."
            )

    def path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.{_FORMAT}.json"
