"""The ways to reach a server. Each opens an SDK session, and knows how its own faults look."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ..process import MAX_BYTES

if TYPE_CHECKING:
    from httpx2 import Response
    from mcp import ClientSession


class Link(ABC):
    #: The server, as messages name it.
    label: str
    #: Whether it takes credentials to reach the server.
    private = False

    @abstractmethod
    def open(self, **options: Any) -> AbstractAsyncContextManager[ClientSession]:
        """Return a session that was made with these options."""

    def fault(self) -> str | None:
        """Return what the server did wrong, if that shows below the protocol."""
        return None

    def last_words(self) -> str:
        """Return what else helps to explain a fault, to follow the message."""
        return ""

    def close(self, *, patient: bool = False) -> None:  # noqa: B027
        """Release whatever outlives the session."""


class HttpLink(Link):
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise InputError(f"The server's URL is malformed: {error}.") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError('Give a URL that starts with http:// or https://, or a command as ["node", "server.js"].')
        for name, value in headers.items():
            # The HTTP library's own complaint would quote the value, which is often a secret.
            if not (value.isascii() and value.isprintable() and value == value.strip()):
                raise InputError(f"The header {name} must be one line of ASCII, with no space at either end.")
        self.label = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        # A key may be in the user part or in the query, under any name.
        self.private = bool(headers or "@" in parts.netloc or parts.query)
        self._url, self._headers = url, dict(headers)
        self._fault: str | None = None

    @asynccontextmanager
    async def open(self, **options: Any) -> AsyncIterator[ClientSession]:
        from httpx2 import AsyncClient
        from mcp import ClientSession
        from mcp.client.streamable_http import streamable_http_client

        async with (
            AsyncClient(headers=self._headers, timeout=None, event_hooks={"response": [self._inspect]}) as client,
            streamable_http_client(self._url, http_client=client, max_sse_event_size=MAX_BYTES) as streams,
            ClientSession(*streams, **options) as session,
        ):
            yield session

    def fault(self) -> str | None:
        return self._fault

    async def _inspect(self, response: Response) -> None:
        """The SDK turns an HTTP failure into a JSON-RPC error, which must not be measured as the server's."""
        if response.request.method != "POST":
            return
        kind = response.headers.get("content-type", "").partition(";")[0].lower()
        if response.status_code == 200:
            is_mcp = kind in ("application/json", "text/event-stream")
        else:
            is_mcp = kind == "application/json" and b'"jsonrpc"' in await response.aread()
        status = f"HTTP {response.status_code} {response.reason_phrase} ({kind or 'no content'})"
        advice = "Check its headers" if response.status_code in (401, 403) else "Check its URL and its log"
        self._fault = None if is_mcp else f"answered with {status}, not with MCP. {advice}"


class InProcessLink(Link):
    def __init__(self, server: Any) -> None:
        classes = {(each.__module__.partition(".")[0], each.__name__) for each in type(server).__mro__}
        self._is_fastmcp = ("fastmcp", "FastMCP") in classes
        if not self._is_fastmcp and classes.isdisjoint({("mcp", "MCPServer"), ("mcp", "Server")}):
            raise InputError(
                f"cannot connect to a value of type {type(server).__qualname__}. "
                "Give a command as a list of words, a URL, or an SDK or fastmcp server object."
            )
        self.label = server.name
        self._server = server

    @asynccontextmanager
    async def open(self, **options: Any) -> AsyncIterator[ClientSession]:
        if self._is_fastmcp:
            from fastmcp.client.transports import FastMCPTransport

            async with FastMCPTransport(self._server).connect_session(**options) as session:
                yield session
        else:
            from mcp import Client

            # In this mode messages are serialised, as they are for a host.
            async with Client(self._server, mode="legacy", **options) as client:
                yield client.session
