"""An SDK session in a thread of its own, so that callers are synchronous and no server can block them for long."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from ...errors import __tracebackhide__ as __tracebackhide__
from ..process import CaptureFailed
from .links import Link

if TYPE_CHECKING:
    from mcp import ClientSession

T = TypeVar("T")
Send = Callable[["ClientSession"], Awaitable[object]]

_CLOSING_SECONDS = 5.0
# The SDK answers for the server with this code when it cannot read a response.
_PARSE_ERROR = -32700


@dataclass(frozen=True)
class WireResponse:
    """A response as it was on the wire. `flaw` is why the SDK rejects the result, if it does."""

    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None
    flaw: str | None = None


class Connection:
    """Any fault ends the connection and raises CaptureFailed, as does each later request."""

    def __init__(self, link: Link, timeout: float) -> None:
        self._link, self._timeout = link, timeout
        self._opened: Future[ClientSession] = Future()
        self._ended: Future[None] = Future()
        self._refusal: str | None = None
        self._one_at_a_time = Lock()
        self._wire_result: dict[str, Any] | None = None
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._holder = self._loop.create_task(self._hold())
        self._thread = Thread(target=self._run, name=f"MCP {link.label}", daemon=True)
        self._thread.start()
        self.session = self._await(self._opened, "the handshake")

    def request(self, what: str, send: Send) -> WireResponse:
        """Return the answer to the request that `send` makes. `what` names it in messages."""
        with self._one_at_a_time:
            if self._refusal:
                raise CaptureFailed(self._refusal)
            answer: Future[WireResponse] = Future()
            with suppress(RuntimeError):  # The loop has closed, and `_ended` says why.
                self._loop.call_soon_threadsafe(self._start_request, send, answer)
            return self._await(answer, what)

    def abandon(self, what: str, problem: str) -> CaptureFailed:
        """End the connection, and return the error to raise."""
        message = f"During {what}, the MCP server {self._link.label} {problem}."
        self._close(patient=False)
        self._refusal = message + self._link.last_words()
        return CaptureFailed(self._refusal)

    def close(self) -> None:
        self._close(patient=True)

    def _close(self, *, patient: bool) -> None:
        if self._refusal:
            return
        self._refusal = f"The connection to the MCP server {self._link.label} is closed."
        try:
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._closing.set if self._opened.done() else self._holder.cancel)
            self._thread.join(_CLOSING_SECONDS if patient else 1)
        finally:
            self._link.close(patient=patient)

    def _await(self, future: Future[T], what: str) -> T:
        awaited: list[Future[Any]] = [future, self._ended]
        try:
            done, _ = wait(awaited, self._timeout, FIRST_COMPLETED)
        except BaseException:  # Ctrl-C does not reach a process in another group.
            self._close(patient=False)
            raise
        if future in done and not future.exception():
            return future.result()
        if not done:
            problem = f"did not answer in {self._timeout:g} s. If it needs longer, raise timeout"
        else:
            # When the transport fails, the request only sees a closed connection.
            wait([self._ended], 0.1)
            problem = _describe((self._ended if self._ended.done() else future).exception())
        raise self.abandon(what, self._link.fault() or problem)

    # The rest runs in the thread.

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.get_loop().run_until_complete(self._holder)
            except BaseException as error:  # Even SystemExit, from a server in this process.
                self._ended.set_exception(error)
            else:
                self._ended.set_result(None)

    async def _hold(self) -> None:
        async with self._link.open(middleware=[self._tap], validate_tool_results=False) as session:
            if session.protocol_version is None:
                await _shake_hands(session)
            self._opened.set_result(session)
            await self._closing.wait()

    async def _tap(self, message: Any, call_next: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        """The SDK's models drop keys that they do not know, so measuring them would depend on the SDK's version."""
        result = await call_next(message)
        if not message.is_notification:
            self._wire_result = result
        return result

    def _start_request(self, send: Send, answer: Future[WireResponse]) -> None:
        self._asking = self._loop.create_task(self._ask(send, answer))

    async def _ask(self, send: Send, answer: Future[WireResponse]) -> None:
        from mcp import MCPError
        from pydantic import ValidationError

        self._wire_result = None
        try:
            await send(self.session)
            answer.set_result(WireResponse(self._wire_result))
        except Exception as error:
            if isinstance(error, ValidationError) and self._wire_result is not None:
                answer.set_result(WireResponse(self._wire_result, flaw=_first_flaw(error)))
            elif type(error) is MCPError and error.code != _PARSE_ERROR and not self._link.fault():
                answer.set_result(WireResponse(error=error.error.model_dump(mode="json", exclude_none=True)))
            else:
                answer.set_exception(error)


async def _shake_hands(session: ClientSession) -> None:
    """Try the older handshake first: some older servers crash on the newer one, and no newer one on the older."""
    from mcp import MCPError

    try:
        await session.initialize()
    except MCPError as refusal:
        try:
            await session.discover()
        except MCPError:
            raise refusal from None


def _describe(error: BaseException | None) -> str:
    from httpx2 import ConnectError
    from mcp.shared.exceptions import ConnectionClosedError
    from pydantic import ValidationError

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error is None or isinstance(error, ConnectionClosedError):
        return "closed the connection"
    if isinstance(error, ConnectError):
        return "could not be reached. Start it, or correct the URL"
    if isinstance(error, ValidationError):
        return f"sent what is not valid MCP: {_first_flaw(error)}"
    return f"failed with {type(error).__name__}: {error!s:.300}".rstrip(".: ")


def _first_flaw(error: Any) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
