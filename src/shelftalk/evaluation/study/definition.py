"""All that decides what a study's participants see. It is stored with their answers."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[str, StringConstraints(pattern=r"^[\w.-]+$", max_length=64)]
Answer = bool | int | str

FOUND = "found"
"""The id of the question whose answers are the success rate as people tell it."""
_LONGEST_ANSWER = 2_000
# Half of a surrogate pair can be sent as JSON, but could never be written to a report.
_TEXT = re.compile(f"[^\ud800-\udfff]{{0,{_LONGEST_ANSWER}}}")


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Question(Part):
    id: Name
    text: Words
    kind: Literal["yes_no", "scale", "text"] = "yes_no"
    points: int = Field(default=5, ge=2, le=11)
    """A scale runs from 1, which means `low`, to this, which means `high`."""
    low: str = "Not at all"
    high: str = "Very much"

    def fault(self, answer: Answer | None) -> str | None:
        """What the answer should have been, if it does not fit. Only text may be left out."""
        if self.kind == "yes_no":
            return None if isinstance(answer, bool) else "true or false"
        if self.kind == "scale":
            fits = type(answer) is int and 1 <= answer <= self.points
            return None if fits else f"a whole number from 1 to {self.points}"
        fits = answer is None or (isinstance(answer, str) and bool(_TEXT.fullmatch(answer)))
        return None if fits else f"Unicode text of at most {_LONGEST_ANSWER:,} characters"


class Task(Part):
    text: Words
    details: tuple[Words, ...] = ()
    """Shown as a list under the text."""
    targets: tuple[str, ...] = ()
    """The ids of the items that solve it. Without any, only people can say what is a success."""

    @property
    def in_full(self) -> str:
        return " ".join([self.text, "; ".join(self.details)]).strip()


class Method(Part):
    name: str
    config: dict[str, Any] = Field(default_factory=dict)
    """With the seed, encoder and language model, and whatever else changes its replies."""
    code: str | None = None
    """Its `code_version`, which 0.1.0 did not record."""


class Wording(Part):
    name: Name
    title: Words
    introduction: Words
    consent: Words
    thanks: Words
    questions: tuple[Question, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_distinct_questions(self) -> Self:
        ids = [question.id for question in self.questions]
        if twice := [one for one in ids if ids.count(one) > 1]:
            raise ValueError(f"two questions have the id {twice[0]!r}. Rename one")
        return self

    @property
    def rated(self) -> list[Question]:
        """The questions whose answers are numbers."""
        return [question for question in self.questions if question.kind != "text"]


class Draw(Part):
    """How tasks are drawn from the catalogue."""

    count: int = Field(default=10, ge=1, le=1_000)
    kind: str = "vague"
    seed: int = Field(default=0, ge=0)


class StudyFile(Wording):
    """What a researcher chooses. Without tasks, some are drawn."""

    format: Literal[1] = 1
    tasks: tuple[Task, ...] = ()
    draw: Draw = Draw()


class Definition(Wording):
    format: Literal[1] = 1
    tasks: tuple[Task, ...] = Field(min_length=1)
    methods: tuple[Method, ...] = Field(min_length=2)
    catalog: str
    contents: str
    """The digest of the catalogue's cells."""
    titles: dict[str, str] = Field(default_factory=dict)
    """Of the targets, by id, so that an export needs no catalogue."""
