"""A reply's model as a JSON schema that servers can follow."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_LEFT_OUT = ("title", "default", "pattern")
"""A pattern that llama.cpp cannot parse turns the whole schema off. It is still checked here."""


@lru_cache(256)
def json_schema(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema()
    for node in _nodes(schema):
        for keyword in _LEFT_OUT:
            node.pop(keyword, None)
        if "properties" in node:
            node["additionalProperties"] = False
    return schema


def is_strict(schema: Schema) -> bool:
    """Whether OpenAI can enforce it: every object must have fixed keys, all of them required."""
    return all(
        "properties" in node and set(node.get("required", ())) == node["properties"].keys()
        for node in _nodes(schema)
        if node.get("type") == "object"
    )


def instruction(model: type[BaseModel]) -> str:
    """Some servers enforce a schema without showing it to the model, and some ignore it."""
    schema = json.dumps(json_schema(model), ensure_ascii=False, separators=(",", ":"))
    return f"Reply with one JSON object and nothing else. It must fit this JSON schema: {schema}"


def _nodes(schema: object) -> Iterator[Schema]:
    if not isinstance(schema, dict):
        return
    yield schema
    children = [schema.get("items"), schema.get("additionalProperties")]
    children += [one for key in ("properties", "$defs") for one in schema.get(key, {}).values()]
    children += [one for key in ("anyOf", "oneOf", "prefixItems") for one in schema.get(key, ())]
    for child in children:
        yield from _nodes(child)
