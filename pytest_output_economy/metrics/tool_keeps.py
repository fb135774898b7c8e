"""The keeps of a tool list's measurement: `search()`, `search(query)` and `search() description`.

Tests assert on these. The gate holds much more of each tool: see `lists`.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from .json_schema import follow_pointer

_MAX_NESTING = 4
_MAX_SCHEMAS = 5_000  # Per tool: shared definitions can multiply at each level.


def tool_keeps(tools: list[dict[str, Any]]) -> set[str]:
    """Return the names of the tools, of their descriptions, and of their parameters to four levels."""
    keeps = set()
    for tool in tools:
        name = tool["name"]
        keeps.add(f"{name}()")
        if str(tool.get("description") or "").strip():
            keeps.add(f"{name}() description")
        keeps.update(f"{name}({each})" for each in _parameters(tool.get("inputSchema", tool.get("input_schema"))))
    return keeps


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
            pending.append((follow_pointer(root, unquote(target)), path, (*followed, target)))
        if "items" in schema:
            pending.append((schema["items"], path, followed))
        for keyword in ("allOf", "anyOf", "oneOf"):
            if isinstance(options := schema.get(keyword), list):
                pending.extend((option, path, followed) for option in options)
        if isinstance(properties := schema.get("properties"), dict) and len(path) < _MAX_NESTING:
            for name, child in properties.items():
                yield ".".join((*path, name))
                pending.append((child, (*path, name), followed))
