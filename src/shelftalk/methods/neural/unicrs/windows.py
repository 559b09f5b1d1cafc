"""The end of a dialogue, counted in tokens, entities or anything else that lines are made of."""

from collections.abc import Callable, Sequence

from shelftalk.methods.neural.scripts import Line, Script


def latest(
    scripts: Sequence[Script], parts: Callable[[Line], Sequence[int]], most: int
) -> tuple[list[list[int]], list[list[int]]]:
    """For each script, its last `most` parts, and the number of the line of each."""
    windows = [_window(script, parts, most) for script in scripts]
    return [found for found, _ in windows], [turns for _, turns in windows]


def _window(
    script: Script, parts: Callable[[Line], Sequence[int]], most: int
) -> tuple[list[int], list[int]]:
    found: list[int] = []
    turns: list[int] = []
    for turn in reversed(range(len(script))):
        if len(found) == most:
            break
        some = parts(script[turn])[len(found) - most :]
        found[:0], turns[:0] = some, [turn] * len(some)
    return found, turns
