"""A tool list's keeps and shape. The keeps read `search()`, `search(query)` and `search() description`."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import msgspec

from .columns import encode

_SHOWN = ("name", "description", "inputSchema", "input_schema")
_MAX_NESTING = 4
_MAX_SCHEMAS = 5_000  # Per tool: shared definitions can multiply at each level.


def tool_keeps(tools: list[dict[str, Any]]) -> set[str]:
    keeps = set()
    for tool in tools:
        name = tool["name"]
        keeps.add(f"{name}()")
        if str(tool.get("description") or "").strip():
            keeps.add(f"{name}() description")
        keeps.update(f"{name}({each})" for each in _parameters(tool.get("inputSchema", tool.get("input_schema"))))
    return keeps


def tool_shape(tools: list[dict[str, Any]]) -> dict[str, int]:
    """Return each tool's bytes, with the comma or bracket that follows it. A scrub may have taken any key."""
    shape: Counter[str] = Counter()
    for tool in tools:
        shape[tool.get("name", "")] += len(encode(tool)) + 1
    return dict(shape)


def shown_bytes(text: str) -> int:
    """Return the bytes of a measured tool list that every host shows: names, descriptions and input schemas."""
    return len(encode([{key: tool[key] for key in _SHOWN if key in tool} for tool in msgspec.json.decode(text)]))


def _parameters(root: Any) -> Iterator[str]:
    """Yield dotted names, which stay the same whether a nested schema is inline or behind a `$ref`."""
    pending: deque[tuple[Any, tuple[str, ...], tuple[str, ...]]] = deque([(root, (), ())])
    for _ in range(_MAX_SCHEMAS):
        if not pending:
            return
        schema, path, followed = pending.popleft()
        if not isinstance(schema, dict):
            continue
        if isinstance(target := schema.get("$ref"), str) and target not in followed:
            pending.append((_resolve(root, target), path, (*followed, target)))
        if "items" in schema:
            pending.append((schema["items"], path, followed))
        for keyword in ("allOf", "anyOf", "oneOf"):
            if isinstance(options := schema.get(keyword), list):
                pending.extend((option, path, followed) for option in options)
        if isinstance(properties := schema.get("properties"), dict) and len(path) < _MAX_NESTING:
            for name, child in properties.items():
                yield ".".join((*path, name))
                pending.append((child, (*path, name), followed))


def _resolve(schema: Any, pointer: str) -> Any:
    for step in unquote(pointer).split("/")[1:]:
        if isinstance(schema, list):
            schema = {str(index): item for index, item in enumerate(schema)}
        schema = schema.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(schema, dict) else None
    return schema
