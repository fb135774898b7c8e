"""What a connected MCP server hands to a test: plain JSON and text, which also know what they are."""

from typing import Any, Literal

ListKind = Literal["tools", "prompts", "resources", "resource_templates"]


class ServerList(list[dict[str, Any]]):
    """One of a server's lists. It is `private` if the server was reached with headers, and then gets no sample."""

    kind: ListKind = "tools"
    private = False


class ServerInstructions(str):
    """A server's instructions to the model. `private` is as for a list."""

    private = False
