"""What hosts make of a tool list."""

import msgspec

from ..metrics.columns import encode

_LOADED = ("name", "description", "inputSchema", "input_schema")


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
