"""What hosts make of a tool list."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import msgspec

from ..metrics.columns import encode
from .table import SchemaRule

_LOADED = ("name", "description", "inputSchema", "input_schema")
_COMBINATORS = ("anyOf", "oneOf", "allOf")
_HOLD_SCHEMAS = {*_COMBINATORS, "not", "if", "then", "else", "items", "prefixItems", "contains", "additionalProperties"}
_NAME_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}


def tool_list_sizes(text: str) -> dict[str, int]:
    """Return the three sizes, in bytes, of the measured tool list `text`.

    `up_front` is the names, one to a line, which is all that a host that defers tools shows at first. `loaded` is the
    names, descriptions and input schemas. `sent` is the whole list.
    """
    names = []
    loaded = []
    for tool in msgspec.json.decode(text):
        names.append(str(tool.get("name", "")))
        loaded.append({key: tool[key] for key in _LOADED if key in tool})
    return {"up_front": len("\n".join(names).encode()), "loaded": len(encode(loaded)), "sent": len(text.encode())}


def schema_faults(tool: Mapping[str, Any]) -> Iterator[SchemaRule]:
    """Yield each rule of some host that the schemas of `tool` break."""
    root = tool.get("inputSchema", tool.get("input_schema"))
    if not isinstance(root, dict) or root.get("type") != "object":
        yield SchemaRule.ROOT_TYPE
    if isinstance(root, dict) and root.keys() & set(_COMBINATORS):
        yield SchemaRule.TOP_LEVEL_UNION
    if any(isinstance(schema.get("type"), list) for schema in _subschemas(root)):
        yield SchemaRule.TYPE_LIST
    if _has_dangling_ref(root) or _has_dangling_ref(tool.get("outputSchema")):
        yield SchemaRule.DANGLING_REF


def _subschemas(root: object) -> Iterator[dict[str, Any]]:
    """Yield a schema and each one within it. A default, an example or a parameter's name is no schema."""
    pending = [root]
    while pending:
        schema = pending.pop()
        if isinstance(schema, list):
            pending += schema
        elif isinstance(schema, dict):
            yield schema
            for keyword, value in schema.items():
                if keyword in _HOLD_SCHEMAS:
                    pending.append(value)
                elif keyword in _NAME_SCHEMAS and isinstance(value, dict):
                    pending += value.values()


def _has_dangling_ref(root: object) -> bool:
    for schema in _subschemas(root):
        target = schema.get("$ref")
        if isinstance(target, str) and target.startswith("#/") and not _leads_somewhere(target, root):
            return True
    return False


def _leads_somewhere(pointer: str, value: object) -> bool:
    for escaped in unquote(pointer).split("/")[1:]:
        step = escaped.replace("~1", "/").replace("~0", "~")
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and step.isdecimal() and len(step) < 10 and int(step) < len(value):
            value = value[int(step)]
        else:
            return False
    return True
