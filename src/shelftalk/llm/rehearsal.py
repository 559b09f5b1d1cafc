"""A stand-in for a model. It counts what a method would ask, and contacts nothing."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass

from shelftalk.llm.dialect import Dialect
from shelftalk.llm.failures import LLMFailure
from shelftalk.llm.protocol import REPLY_TOKENS, STAND_IN, Given, Made, Message, Question, Shape
from shelftalk.llm.schemas import Schema, json_schema
from shelftalk.llm.usage import Usage, estimate_tokens

_SENTENCE = "Some words stand in for a reply."


@dataclass(frozen=True, slots=True)
class Estimate:
    calls: int = 0
    tokens_in: int = 0
    most_tokens_out: int = 0
    """Without reasoning."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def times(self, count: int) -> "Estimate":
        return Estimate(*(count * number for number in astuple(self)))


class Rehearsal:
    """Its replies fit their schema, so that a method takes its usual path."""

    name = STAND_IN

    def __init__(self) -> None:
        self.usage = Usage()

    def text(
        self,
        messages: Sequence[Message],
        *,
        temperature: float = 0.0,
        max_tokens: int = REPLY_TOKENS,
        sample: int = 0,
    ) -> str:
        self._count(Question(messages, None, temperature, max_tokens, sample))
        return _SENTENCE

    def structured(
        self,
        messages: Sequence[Message],
        schema: type[Shape],
        *,
        temperature: float = 0.0,
        max_tokens: int = REPLY_TOKENS,
        sample: int = 0,
    ) -> Shape:
        self._count(Question(messages, schema, temperature, max_tokens, sample))
        described = json_schema(schema)
        try:
            return schema.model_validate(_example(described, described, self.usage.calls))
        except (ValueError, RecursionError):
            raise LLMFailure("unparsable", "A dry run cannot make up this reply.") from None

    def map(self, function: Callable[[Given], Made], items: Iterable[Given]) -> list[Made]:
        return [function(item) for item in items]

    def estimate(self, once: Usage | None = None, scale: float = 1.0) -> Estimate:
        """What came after the snapshot `once` was a sample, and is multiplied by `scale`."""
        once = once or Usage()
        sample = self.usage.since(once)
        return Estimate(
            once.calls + round(scale * sample.calls),
            once.tokens_in + round(scale * sample.tokens_in),
            once.tokens_out + round(scale * sample.tokens_out),
        )

    def _count(self, question: Question) -> None:
        prompt = "\n".join(turn["content"] for turn in Dialect().messages(question))
        self.usage.add(calls=1, tokens_in=estimate_tokens(prompt), tokens_out=question.max_tokens)


def _example(node: Schema, root: Schema, draw: int) -> object:
    """Choices are taken in turn, so that the sample meets each of a method's paths."""
    if "$ref" in node:
        return _example(root["$defs"][node["$ref"].rpartition("/")[2]], root, draw)
    if options := node.get("anyOf") or node.get("oneOf"):
        return _example(options[0], root, draw)
    if "const" in node:
        return node["const"]
    if values := node.get("enum"):
        return values[draw % len(values)]
    match node.get("type"):
        case "object":
            fields = node.get("properties", {})
            return {name: _example(field, root, draw) for name, field in fields.items()}
        case "array":
            size = min(max(node.get("minItems", 0), 1), node.get("maxItems", math.inf))
            items = node.get("prefixItems") or [node.get("items", {})] * size
            return [_example(item, root, draw + at) for at, item in enumerate(items)]
        case "integer" | "number":
            return node.get("maximum", max(node.get("minimum", 1), 1))
        case "boolean":
            return False
        case _:
            return f"{draw}. {_SENTENCE}"[: node.get("maxLength")]
