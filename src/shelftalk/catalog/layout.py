"""What was decided about a catalogue: each column's role, and how to read and name it."""

import json
from collections.abc import Container
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import Notation
from shelftalk.catalog.columns import Measure, Role


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    label: str
    measure: Measure = Measure.OTHER
    unit: str = ""
    notation: Notation = field(default_factory=Notation)
    separator: str = ""
    people: bool = False
    flag: bool = False
    main: bool = False
    """Whether this is the description, or the number that stands for its measure."""
    alias: bool = False
    """Whether the cells are other titles that the items can be found by."""
    derived: bool = False
    """Whether the column was worked out from others, and so is not in the file."""


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...]
    noun: str
    plural: str
    warnings: tuple[str, ...] = ()
    hides_sold_out: bool = False

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def ignoring(self, names: Container[str]) -> Self:
        """Each column keeps its position, by which its arrays are found."""
        columns = (
            Column(c.name, Role.IGNORED, c.label) if c.name in names else c for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    def pack(self) -> NDArray[np.uint8]:
        """As an array, so that it is cached with the columns that it describes."""
        return np.frombuffer(json.dumps(asdict(self)).encode(), np.uint8)

    @classmethod
    def unpack(cls, array: NDArray[np.uint8]) -> Self:
        fields = json.loads(array.tobytes())
        columns = tuple(
            Column(
                **column
                | {
                    "role": Role(column["role"]),
                    "measure": Measure(column["measure"]),
                    "notation": Notation(*column["notation"]),
                }
            )
            for column in fields["columns"]
        )
        return cls(**fields | {"columns": columns, "warnings": tuple(fields["warnings"])})
