"""What a test can ask of a connected server. Every value is plain JSON, as it was on the wire, ready for `check`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, Self

import msgspec

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...metrics.server_values import ListKind, ServerInstructions, ServerList
from ..process import CaptureFailed
from .connection import Connection, Send

MAX_PAGES = 1000
_METHOD_NOT_FOUND = -32601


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
    def __init__(self, connection: Connection, *, private: bool = False) -> None:
        self._connection = connection
        self._private = private
        self._known_tools: list[dict[str, Any]] | None = None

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
        info = self._connection.session.server_info
        return info.name if info else ""

    @property
    def instructions(self) -> ServerInstructions:
        """The server's instructions to the model; empty if it has none."""
        instructions = ServerInstructions(self._connection.session.instructions or "")
        instructions.private = self._private
        return instructions

    def tools(self) -> ServerList:
        tools = self._list("tools/list", "tools", "tools")
        for tool in tools:
            if not isinstance(tool.get("name"), str) or "inputSchema" not in tool:
                raise self._connection.abandon("tools/list", f"listed a nameless or schemaless tool: {tool!r:.200}")
        self._known_tools = tools
        return tools

    def prompts(self) -> ServerList:
        return self._list("prompts/list", "prompts", "prompts")

    def resources(self) -> ServerList:
        return self._list("resources/list", "resources", "resources")

    def resource_templates(self) -> ServerList:
        return self._list("resources/templates/list", "resource_templates", "resourceTemplates")

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Reply:
        """Call a tool. An error that the server answers with is a reply like any other: the agent reads it."""
        given = _as_json({**(arguments or {}), **more})
        reply = self._reply(f"the call of {tool}", lambda session: session.call_tool(tool, given))
        if not reply.is_error and reply.structured is None:
            reply.promised_structured = self._has_output_schema(tool)
        return reply

    def _has_output_schema(self, name: str) -> bool:
        if self._known_tools is None:
            try:
                self._known_tools = self.tools()
            except CaptureFailed:
                self._known_tools = []
        return any(tool["name"] == name and tool.get("outputSchema") is not None for tool in self._known_tools)

    def prompt(self, name: str, arguments: Mapping[str, str] | None = None, /, **more: str) -> Reply:
        given = _as_json({**(arguments or {}), **more})
        if not all(isinstance(value, str) for value in given.values()):
            raise InputError(f"The arguments of the prompt {name} must be strings.")
        return self._reply(f"the prompt {name}", lambda session: session.get_prompt(name, given))

    def read(self, uri: str) -> Reply:
        """Read a resource."""
        return self._reply(f"the read of {uri}", lambda session: session.read_resource(uri))

    def _reply(self, what: str, send: Send) -> Reply:
        answer = self._connection.request(what, send)
        if answer.flaw:
            raise self._connection.abandon(what, f"sent what is not valid MCP: {answer.flaw}")
        return Reply(jsonrpc="2.0", **({"error": answer.error} if answer.error else {"result": answer.result}))

    def _list(self, method: str, kind: ListKind, key: str) -> ServerList:
        """Gather every page. A flawed item is measured as it is, since the gate then shows what it has lost."""
        items = ServerList()
        items.kind, items.private = kind, self._private
        cursor: str | None = None
        seen = set()
        for _ in range(MAX_PAGES):
            answer = self._connection.request(method, _page(f"list_{kind}", cursor))
            if answer.error:
                if answer.error["code"] == _METHOD_NOT_FOUND and cursor is None and not self._offers(method):
                    return items
                raise self._connection.abandon(method, f"answered with the error {answer.error['message']!r:.300}")
            result = answer.result or {}
            page, cursor = result.get(key), result.get("nextCursor")
            is_page = isinstance(page, list) and all(isinstance(item, dict) for item in page)
            if not is_page or not isinstance(cursor, str | None):
                raise self._connection.abandon(method, f"sent what is not valid MCP: {answer.flaw}")
            items += result[key]
            if cursor is None:  # An empty string is a cursor like any other.
                return items
            if cursor in seen:
                raise self._connection.abandon(
                    method, f"repeated the cursor {cursor!r:.80}, so its list would never end"
                )
            seen.add(cursor)
        raise self._connection.abandon(method, f"sent more than the limit of {MAX_PAGES:,} pages")

    def _offers(self, method: str) -> bool:
        # A server with resources need not have templates.
        capability = method.removesuffix("/list")
        return getattr(self._connection.session.server_capabilities, capability, None) is not None


def _page(sdk_method: str, cursor: str | None) -> Send:
    from mcp.types import PaginatedRequestParams

    params = None if cursor is None else PaginatedRequestParams(cursor=cursor)
    return lambda session: getattr(session, sdk_method)(params=params)


def _as_json(arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(arguments, enc_hook=os.fspath))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The arguments must be JSON values or paths: {error}.") from None
    return plain
