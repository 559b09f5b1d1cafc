"""The settings of a replay, which apply alike to all its methods."""

from dataclasses import dataclass

from shelftalk.datasets import Split

DEPTH = 50
"""How many ids of a ranking are kept and scored."""


@dataclass(frozen=True, slots=True)
class Rules:
    split: Split = "test"
    keep_repeats: bool = False
    """Items that were mentioned earlier stay among the targets."""
    hide_mentioned: bool = False
    """Items that were mentioned earlier are taken out of every ranking."""
    per_target: bool = False
    """Recall is averaged over targets, not over instances."""
    compatible: bool = False
    """SR and RDL count only a turn's first target, which gives the published figures for Naive."""
    limit: int | None = None
    sample_seed: int | None = None

    def __str__(self) -> str:
        sample = [f"sample of {self.limit:,}, seed {self.sample_seed}"] if self.limit else []
        readings = (
            "with repeats" if self.keep_repeats else "without repeats",
            f"mentioned items {'hidden' if self.hide_mentioned else 'not hidden'}",
            f"recall per {'target' if self.per_target else 'instance'}",
            f"SR and RDL on {'the first' if self.compatible else 'any'} target",
        )
        return "; ".join([f"{self.split} split", *sample, *readings])
