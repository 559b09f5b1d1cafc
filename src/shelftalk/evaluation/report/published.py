"""The figures that the ReDial re-evaluation published, and our doubts about some of them."""

from typing import Literal

from pydantic import BaseModel

from shelftalk.evaluation.report.data_files import read_figures
from shelftalk.evaluation.report.document import Number, Row


class _Doubt(BaseModel):
    repeats: list[bool]
    methods: list[str]
    metrics: list[str]
    reason: str


class Published(BaseModel):
    format: Literal[1]
    dataset: str
    short: str
    citation: str
    metrics: list[str]
    instances_with_repeats: int
    instances_without_repeats: int
    notes: list[str]
    reported_top_1: dict[str, float]
    with_repeats: dict[str, list[float]]
    without_repeats: dict[str, list[float]]
    doubts: list[_Doubt]

    def instances(self, repeats: bool) -> int:
        return self.instances_with_repeats if repeats else self.instances_without_repeats

    def rows(self, repeats: bool) -> list[Row]:
        rows = []
        for method, values in (self.with_repeats if repeats else self.without_repeats).items():
            numbers = (
                Number(value, ".3f", doubt=self._doubt(method, metric, repeats))
                for metric, value in zip(self.metrics, values, strict=True)
            )
            rows.append(Row(method, tuple(numbers), f"Published: {self.short}"))
        return rows

    def _doubt(self, method: str, metric: str, repeats: bool) -> str | None:
        for doubt in self.doubts:
            if repeats in doubt.repeats and method in doubt.methods and metric in doubt.metrics:
                return doubt.reason
        return None


def published() -> Published:
    return Published.model_validate(read_figures("redial"))
