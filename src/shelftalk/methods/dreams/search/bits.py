"""Sets of candidates as Python integers. Bit n is the candidate ranked n, counting from 0."""

import numpy as np

from shelftalk.catalog.columns import Rows

Bits = int


def bits_of(ranks: Rows, size: int) -> Bits:
    flags = np.zeros(size, np.bool_)
    flags[ranks] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def top(count: int) -> Bits:
    """The first `count` candidates."""
    return (1 << count) - 1


def best(members: Bits, count: int) -> Bits:
    """The `count` best-ranked members."""
    rest = members
    for _ in range(count):
        rest &= rest - 1
    return members ^ rest


def ranks_of(members: Bits) -> list[int]:
    return [rank for rank in range(members.bit_length()) if members >> rank & 1]
