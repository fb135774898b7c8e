"""What a test can ask of a connected server. Every value is plain JSON, as it was on the wire, ready for `check`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Self

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...metrics.server_values import ListKind, ServerInstructions, ServerList
from ...wording import clip
from .connection import META_PREFIX, Connection
from .link import ServerFault
from .shapes import METHOD_NOT_FOUND, CallResult, PromptResult, ReadResult, RpcError, as_json, conform

MAX_PAGES = 1000
_HEADER_MISMATCH = -32020
#: For each list, its method, and the key of its items in a page.
_LISTS: dict[ListKind, tuple[str, str]] = {
    "tools": ("tools/list", "tools"),
    "prompts": ("prompts/list", "prompts"),
    "resources": ("resources/list", "resources"),
    "resource_templates": ("resources/templates/list", "resourceTemplates"),
}


class Reply(dict[str, Any]):
    """A JSON-RPC response, with `result` or `error`."""

    #: Whether the tool declares an `outputSchema`. Looked up only for a success that has no `structuredContent`.
    promised_structured = False

    @property
    def is_error(self) -> bool:
        return "error" in self or bool(self["result"].get("isError"))

    @property
    def text(self) -> str:
        """The text blocks of a tool's result, one after another on their own lines, or the error's message."""
        if "error" in self:
            return str(self["error"]["message"])
        return "\n".join(block["text"] for block in self["result"].get("content", ()) if block["type"] == "text")

    @property
    def structured(self) -> Any:
        """A tool's `structuredContent`, or None."""
        return self.get("result", {}).get("structuredContent")


class Server:
    """A connected server. Close it, or use it in a `with` block."""

    def __init__(self, connection: Connection, *, private: bool = False) -> None:
        self._connection = connection
        self._private = private
        self._structured_tools: set[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the connection and, if the server was started as a command, its whole process group."""
        self._connection.close()

    @property
    def name(self) -> str:
        """What the server calls itself; empty if it does not say."""
        greeting = self._connection.greeting
        info = greeting.server_info
        if info is None and greeting.meta:
            info = greeting.meta.get(f"{META_PREFIX}serverInfo")
        if not isinstance(info, dict):
            return ""
        return str(info.get("name", ""))

    @property
    def instructions(self) -> ServerInstructions:
        """The server's instructions to the model; empty if it has none."""
        instructions = ServerInstructions(self._connection.greeting.instructions or "")
        instructions.private = self._private
        return instructions

    def tools(self) -> ServerList:
        """Return the tools, from every page. Like each list, it is empty if the server does not offer it."""
        return self._connection.during("tools/list", self._tools)

    def prompts(self) -> ServerList:
        return self._connection.during("prompts/list", self._list, "prompts")

    def resources(self) -> ServerList:
        return self._connection.during("resources/list", self._list, "resources")

    def resource_templates(self) -> ServerList:
        return self._connection.during("resources/templates/list", self._list, "resource_templates")

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Reply:
        """Call a tool. An error that the server answers with is a reply like any other: the agent reads it.

        :param tool: The tool's name.
        :param arguments: Its arguments: JSON values or paths.
        :param more: Further arguments.
        """
        params = {"name": tool, "arguments": as_json({**(arguments or {}), **more}, "arguments")}
        return self._connection.during(f"the call of {tool}", self._call, params)

    def prompt(self, name: str, arguments: Mapping[str, str] | None = None, /, **more: str) -> Reply:
        """Get the prompt `name`. Its arguments are given as for `call`, and are strings."""
        given = as_json({**(arguments or {}), **more}, "arguments")
        if not all(isinstance(value, str) for value in given.values()):
            raise InputError(f"The arguments of the prompt {name} must be strings.")
        params = {"name": name, "arguments": given}
        return self._connection.during(f"the prompt {name}", self._reply, "prompts/get", params, PromptResult)

    def read(self, uri: str) -> Reply:
        """Read the resource at `uri`."""
        return self._connection.during(
            f"the read of {uri}", self._reply, "resources/read", {"uri": str(uri)}, ReadResult
        )

    def _call(self, params: dict[str, Any]) -> Reply:
        reply = self._reply("tools/call", params, CallResult)
        if "error" in reply and reply["error"]["code"] == _HEADER_MISMATCH:
            # The tool list says which arguments must also be sent as HTTP headers.
            self._tools()
            reply = self._reply("tools/call", params, CallResult)
        if not reply.is_error and reply.structured is None:
            reply.promised_structured = self._has_output_schema(params["name"])
        return reply

    def _reply(self, method: str, params: dict[str, Any], shape: type) -> Reply:
        result = self._connection.request(method, params)
        if isinstance(result, RpcError):
            error = {"code": result.code, "message": result.message}
            if result.data is not None:
                error["data"] = result.data
            return Reply(jsonrpc="2.0", error=error)
        conform(result, shape, "result")
        return Reply(jsonrpc="2.0", result=result)

    def _has_output_schema(self, tool: str) -> bool:
        if self._structured_tools is None:
            self._structured_tools = set()
            with suppress(ServerFault):  # The call itself went well.
                self._tools()
        return tool in self._structured_tools

    def _tools(self) -> ServerList:
        tools = self._list("tools")
        structured = set()
        for tool in tools:
            if not isinstance(tool.get("name"), str) or "inputSchema" not in tool:
                raise ServerFault(f"listed a nameless or schemaless tool: {clip(repr(tool), 200)}")
            if tool.get("outputSchema") is not None:
                structured.add(tool["name"])
        self._structured_tools = structured
        return tools

    def _list(self, kind: ListKind) -> ServerList:
        """Gather every page. A flawed item is measured as it is, since the gate then shows what it has lost."""
        method, key = _LISTS[kind]
        items = ServerList()
        items.kind = kind
        items.private = self._private
        params: dict[str, str] = {}
        cursors: set[str] = set()
        for _ in range(MAX_PAGES):
            page = self._connection.request(method, params)
            if isinstance(page, RpcError):
                # No capability stands for templates, so a server is always free to have none.
                is_offered = self._connection.greeting.capabilities.get(kind) is not None
                if page.code == METHOD_NOT_FOUND and not cursors and not is_offered:
                    return items
                raise ServerFault(f"answered with the error {clip(page.message, 300)!r}")
            items.extend(conform(page.get(key), list[dict[str, Any]], key))
            if page.get("nextCursor") is None:  # An empty string is a cursor like any other.
                return items
            cursor = conform(page["nextCursor"], str, "nextCursor")
            if cursor in cursors:
                raise ServerFault(f"repeated the cursor {clip(cursor, 80)!r}, so its list would never end")
            cursors.add(cursor)
            params = {"cursor": cursor}
        raise ServerFault(f"sent more than the limit of {MAX_PAGES:,} pages")
