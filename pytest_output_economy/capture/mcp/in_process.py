"""A server object of the SDK (1 or 2) or of fastmcp. It runs in a thread, so that it cannot block a test for long."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext, suppress
from threading import Thread
from typing import Any

from ...errors import InputError
from ...errors import __tracebackhide__ as __tracebackhide__
from ...wording import clip
from .link import Link, Receiver, RpcMessage, ServerFault

_CLOSING_SECONDS = 2.0


class InProcessLink(Link):
    def __init__(self, server: Any) -> None:
        self._engine = _low_level_server(server)
        try:
            from mcp.shared.message import SessionMessage
        except ImportError:
            raise InputError("A server object needs mcp 1.8 or later. Start this server as a command.") from None
        from mcp.types import JSONRPCMessage
        from pydantic import TypeAdapter

        adapter: TypeAdapter[Any] = TypeAdapter(JSONRPCMessage)
        self._for_sdk: Callable[[RpcMessage], Any] = lambda message: SessionMessage(adapter.validate_python(message))
        self.label = server.name
        # fastmcp enters its lifespan around the low-level server, and the SDK within it.
        self._lifespan = getattr(server, "_lifespan_manager", nullcontext)
        self._outbox: asyncio.Queue[RpcMessage | None] = asyncio.Queue()
        self._loop = asyncio.new_event_loop()

    def open(self, receive: Receiver) -> None:
        self._serving = self._loop.create_task(self._serve(receive))
        self._thread = Thread(target=self._run, args=(receive,), name=f"MCP {self.label}", daemon=True)
        self._thread.start()

    def send(self, message: RpcMessage | None) -> None:
        with suppress(RuntimeError):  # The loop has closed, and `_run` has said why.
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, message)

    def close(self, *, patient: bool) -> None:
        self.send(None)
        if patient:
            self._thread.join(_CLOSING_SECONDS)
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._serving.cancel)
        self._thread.join(1)

    # The rest runs in the thread.

    def _run(self, receive: Receiver) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.get_loop().run_until_complete(self._serving)
            except BaseException as error:  # Even SystemExit.
                receive(ServerFault(_describe(error)))
            else:
                receive(ServerFault("closed the connection"))

    async def _serve(self, receive: Receiver) -> None:
        import anyio

        to_server, server_input = anyio.create_memory_object_stream[Any]()
        server_output, from_server = anyio.create_memory_object_stream[Any]()

        async def write() -> None:
            with to_server:
                while message := await self._outbox.get():
                    await to_server.send(self._for_sdk(message))

        async def read() -> None:
            async for sent in from_server:
                receive(sent.message.model_dump(mode="json", by_alias=True, exclude_none=True))

        with to_server, server_input, server_output, from_server:
            async with self._lifespan(), anyio.create_task_group() as tasks:
                tasks.start_soon(write)
                tasks.start_soon(read)
                await self._engine.run(server_input, server_output, self._engine.create_initialization_options())
                tasks.cancel_scope.cancel()


def _low_level_server(server: Any) -> Any:
    """Return the SDK's `Server` that `server` is or wraps. Neither library has a public name for the wrapped one."""
    for candidate in (server, getattr(server, "_lowlevel_server", None), getattr(server, "_mcp_server", None)):
        if hasattr(candidate, "create_initialization_options") and not isinstance(candidate, type):
            return candidate
    raise InputError(
        f"cannot connect to a value of type {type(server).__qualname__}. "
        "Give a command as a list of words, a URL, or an SDK or fastmcp server object."
    )


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"failed with {type(error).__name__}: {clip(str(error), 300)}".rstrip(".: ")
