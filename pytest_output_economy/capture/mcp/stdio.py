"""A server that is a child process.

The SDK's own stdio transport skips junk on stdout, hides the exit code, and spares the children of a server that
exits by itself. A gate must name the first two, and leave no process behind.
"""

from __future__ import annotations

import asyncio
import math
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any

from ...errors import __tracebackhide__ as __tracebackhide__
from ...files import StrPath
from ..environment import Overrides
from ..process import MAX_BYTES, TAIL_BYTES, chunks, end_group, start, tail
from .links import Link

if TYPE_CHECKING:
    from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
    from mcp import ClientSession
    from mcp.shared.message import SessionMessage

_GRACE_SECONDS = 1.0


class StdioLink(Link):
    def __init__(self, words: list[str], cwd: StrPath | None, env: Overrides | None) -> None:
        self.label = words[0]
        self._process = start(words, cwd, env)
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._stderr = b""
        self._junk: str | None = None
        self._hung_up = False
        self._reading = False
        self._listener = Thread(target=self._keep_stderr, daemon=True)
        self._listener.start()
        Thread(target=self._write, daemon=True).start()

    @asynccontextmanager
    async def open(self, **options: Any) -> AsyncIterator[ClientSession]:
        import anyio
        from mcp import ClientSession

        to_session, incoming = anyio.create_memory_object_stream[Any](math.inf)
        outgoing, from_session = anyio.create_memory_object_stream[Any]()
        self._reading = True
        Thread(target=self._read, args=(to_session, asyncio.get_running_loop()), daemon=True).start()
        async with to_session, from_session, anyio.create_task_group() as tasks:
            tasks.start_soon(self._forward, from_session)
            async with ClientSession(incoming, outgoing, **options) as session:
                yield session

    def fault(self) -> str | None:
        if self._junk:
            return self._junk
        if self._hung_up:
            self._wait()  # The pipe closes a moment before there is an exit code.
        code = self._process.poll()
        if code is not None:
            return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return "closed its stdout" if self._hung_up else None

    def last_words(self) -> str:
        self._listener.join(_GRACE_SECONDS)
        return tail("stderr", self._stderr)

    def close(self, *, patient: bool = False) -> None:
        """Stop the server as the protocol says (end of input, then SIGTERM), and kill what is left of its group."""
        try:
            self._outbox.put(None)
            # Windows has no SIGTERM, and finds a process's children only while it lives.
            if not (patient and self._wait()) and os.name != "nt":
                self._process.terminate()
                self._wait()
        finally:
            end_group(self._process)
            if not self._reading and self._process.stdout:
                self._process.stdout.close()

    def _wait(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        return self._process.returncode is not None

    async def _forward(self, from_session: MemoryObjectReceiveStream[SessionMessage]) -> None:
        async for each in from_session:
            self._outbox.put(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    # Each pipe has a thread of its own, which also closes it, so that a stuck server blocks nothing else.

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _keep_stderr(self) -> None:
        for chunk in chunks(self._process.stderr):
            self._stderr = (self._stderr + chunk)[-TAIL_BYTES:]

    def _read(self, to_session: MemoryObjectSendStream[SessionMessage], loop: asyncio.AbstractEventLoop) -> None:
        assert self._process.stdout
        with suppress(RuntimeError):  # The loop has closed.
            while not self._junk and (line := self._process.stdout.readline(MAX_BYTES + 1)):
                if message := self._parse(line):
                    loop.call_soon_threadsafe(_deliver, to_session, message)
            self._hung_up = True
            loop.call_soon_threadsafe(to_session.close)
        for _ in chunks(self._process.stdout):
            pass  # A server that is blocked on a full pipe cannot exit.

    def _parse(self, line: bytes) -> SessionMessage | None:
        from mcp.shared.message import SessionMessage
        from mcp.types import jsonrpc_message_adapter

        if len(line) > MAX_BYTES:
            self._junk = f"wrote a line over the limit of {MAX_BYTES:,} bytes"
        elif text := line.decode("utf-8-sig", errors="replace").strip():
            try:
                return SessionMessage(jsonrpc_message_adapter.validate_json(text, by_name=False))
            except ValueError:
                self._junk = f"wrote a line that is not JSON-RPC to stdout: {text[:200]!r}. Its logs belong on stderr"
        return None


def _deliver(to_session: MemoryObjectSendStream[SessionMessage], message: SessionMessage) -> None:
    from anyio import BrokenResourceError, ClosedResourceError

    with suppress(BrokenResourceError, ClosedResourceError):  # The session is over.
        to_session.send_nowait(message)
