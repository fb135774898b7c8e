"""What hosts make of a tool list."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import msgspec

from ..metrics.columns import encode
from ..metrics.json_schema import follow_pointer, walk
from .table import SchemaRule

_LOADED = ("name", "description", "inputSchema", "input_schema")
_COMBINATORS = ("anyOf", "oneOf", "allOf")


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
    if any(isinstance(schema.get("type"), list) for _, schema in walk(root)):
        yield SchemaRule.TYPE_LIST
    if _has_dangling_ref(root) or _has_dangling_ref(tool.get("outputSchema")):
        yield SchemaRule.DANGLING_REF


def _has_dangling_ref(root: object) -> bool:
    for _, schema in walk(root):
        target = schema.get("$ref")
        if isinstance(target, str) and target.startswith("#/") and follow_pointer(root, unquote(target)) is None:
            return True
    return False
