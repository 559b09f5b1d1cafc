"""What a method counts about its own work."""

from collections import Counter
from threading import Lock


class Counts:
    """Totals by name since the method was built. Threads can share it."""

    def __init__(self) -> None:
        self._totals: Counter[str] = Counter()
        self._lock = Lock()

    def add(self, name: str, amount: int = 1) -> None:
        with self._lock:
            self._totals[name] += amount

    def snapshot(self) -> dict[str, int]:
        with self._lock:
            return dict(+self._totals)
