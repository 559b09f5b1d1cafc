"""The options that every trained model has: its recipe, and a schedule for each stage."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from shelftalk.methods.baselines.scoring import Options

Recipes = Mapping[str, Mapping[str, Any]]


class Schedule(Options):
    """How one stage is trained, with AdamW."""

    epochs: float = Field(ge=0)
    """0 leaves the stage out."""
    batch: int = Field(ge=1)
    rate: float = Field(gt=0)
    weight_decay: float = Field(0.0, ge=0)
    warm_up: float = Field(0.0, ge=0, le=1)
    """The share of steps over which the rate rises from 0."""
    fades: bool = False
    """Whether the rate then falls in a line to 0."""
    clip: float | None = Field(None, gt=0)
    """The largest norm of a gradient."""
    least_steps: int = Field(0, ge=0)
    """A small data set is gone through more often, until it has had this many steps."""
    most_steps: int | None = Field(None, ge=1)
    checks: int = Field(10, ge=1)
    """How often the stage is validated. The weights of the best check are kept."""
    patience: int | None = Field(None, ge=1)
    """Stop after this many checks in a row without a new best."""
    bfloat16: bool = False
    """Faster on a GPU and on CPUs that have the type, and far slower on others."""


class NeuralConfig(Options):
    """A subclass declares its fields without defaults, and gives their values in `RECIPES`."""

    RECIPES: ClassVar[Recipes]

    recipe: Literal["cpu", "paper"] = "cpu"

    @model_validator(mode="before")
    @classmethod
    def _follow_recipe(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        # An unknown recipe is refused by its field.
        return merged(cls.RECIPES.get(str(given.get("recipe")), cls.RECIPES["cpu"]), given)


def merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Changing one key of a section keeps its other keys."""
    result = dict(values)
    for key, change in changes.items():
        within = isinstance(change, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], change) if within else change
    return result
