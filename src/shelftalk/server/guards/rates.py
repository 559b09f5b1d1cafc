"""A limit on each client's requests, in fixed memory that workers share."""

import mmap
import secrets
from pathlib import Path

import xxhash

_SLOTS = 1 << 16
_SIZE = 8 * (2 * _SLOTS + 1)
_MINUTE = 60_000_000_000


def blank_table() -> bytes:
    """It ends with the seed of its hash, so that nobody can aim at another client's slots."""
    return bytes(_SIZE - 8) + secrets.token_bytes(8)


class RateLimit:
    """A client may send a minute's requests at once, and earns them back evenly.

    All that is kept of a client is the time at which they will have earned everything back. It is
    written to two slots and the earlier is believed, so a crowd cannot push anyone out of the
    table, and seldom counts against them. There is no lock: two workers that write a slot in the
    same microsecond count one request for two.
    """

    def __init__(self, per_minute: int, table: Path | None = None) -> None:
        self._cost = _MINUTE // per_minute
        if table is None:
            self._times = memoryview(bytearray(blank_table())).cast("q")
        else:
            with table.open("r+b") as file:
                self._times = memoryview(mmap.mmap(file.fileno(), _SIZE)).cast("q")
        self._seed = abs(self._times[-1])

    def wait(self, client: bytes, now: int, requests: int = 1) -> float:
        """Count the requests and give 0, or else the seconds until one fits. `now` is in ns.

        If one fits, the others are owed, so that no number of them is refused for ever.
        """
        hashed, times = xxhash.xxh3_64_intdigest(client, self._seed), self._times
        first, second = hashed % _SLOTS, _SLOTS + (hashed >> 32) % _SLOTS
        repaid = max(now, min(times[first], times[second])) + self._cost
        if (excess := repaid - now - _MINUTE) > 0:
            return excess / 1e9
        repaid += (requests - 1) * self._cost
        times[first], times[second] = max(times[first], repaid), max(times[second], repaid)
        return 0.0
