"""The fixes for a tool list, from compact JSON to compact JSON. They tell a schema's keywords from its data."""

from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

import msgspec

from ..metrics.columns import encode

_TOOL_SCHEMAS = ("inputSchema", "input_schema", "outputSchema", "output_schema")
_BY_NAME = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"})
_NESTED = frozenset(
    {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
    | {"allOf", "anyOf", "oneOf", "not", "if", "then", "else"}
)


def without_titles(text: str) -> str:
    return _without_keyword(text, "title")


def without_dialects(text: str) -> str:
    return _without_keyword(text, "$schema")


def without_nulls(text: str) -> str:
    """Within a schema only a null `default` goes: `"const": null` is a rule."""
    tools = msgspec.json.decode(text)
    for members in (*tools, *(tool["annotations"] for tool in tools if isinstance(tool.get("annotations"), dict))):
        for key in [key for key, value in members.items() if value is None]:
            del members[key]
    for schema in _schemas(tools):
        if schema.get("default", ...) is None:
            del schema["default"]
    return encode(tools).decode()


def without_padding(text: str) -> str:
    """A description that was a docstring still has the function's indentation."""
    tools = msgspec.json.decode(text)
    for described in (*tools, *_schemas(tools)):
        if isinstance(description := described.get("description"), str):
            described["description"] = min(cleandoc(description).strip(), description, key=len)
    return encode(tools).decode()


def _without_keyword(text: str, keyword: str) -> str:
    tools = msgspec.json.decode(text)
    for schema in _schemas(tools):
        schema.pop(keyword, None)
    return encode(tools).decode()


def _schemas(tools: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    pending = [tool.get(key) for tool in tools for key in _TOOL_SCHEMAS]
    while pending:
        schema = pending.pop()
        if isinstance(schema, list):
            pending += schema
        elif isinstance(schema, dict):
            yield schema
            for keyword, value in schema.items():
                if keyword in _NESTED:
                    pending.append(value)
                elif keyword in _BY_NAME and isinstance(value, dict):
                    pending += value.values()
