"""The labelled lines beside a transcript."""

from collections.abc import Iterable, Mapping, Sequence

from shelftalk.evaluation.report.document import Facts

_MOST_TITLES = 10


def labelled(lines: Mapping[str, Iterable[str]]) -> Facts:
    """Without the lines that have nothing to say."""
    joined = ((label, "; ".join(parts)) for label, parts in lines.items())
    return tuple((label, text) for label, text in joined if text)


def named(ids: Sequence[str], titles: Mapping[str, str]) -> list[str]:
    names = [titles.get(item, f"item {item}") for item in ids[:_MOST_TITLES]]
    return names + ([f"and {len(ids) - len(names):,} more"] if len(ids) > len(names) else [])
