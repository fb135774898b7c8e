"""A server that is a child process, with one message to a line of its stdin and stdout."""

import json
import os
import subprocess
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from ...errors import __tracebackhide__ as __tracebackhide__
from ...files import StrPath
from ...wording import clip
from ..environment import Overrides
from ..excerpt import SEARCHED_BYTES, tail
from ..process import MAX_BYTES, chunks, end_group, start
from .link import Link, Receiver, RpcMessage, ServerFault, parse_message

_GRACE_SECONDS = 1.0


class StdioLink(Link):
    def __init__(self, words: list[str], cwd: StrPath | None, env: Overrides | None) -> None:
        self.label = words[0]
        self._process = start(words, cwd, env)
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._stderr = bytearray()
        self._stderr_reader = Thread(target=self._keep_stderr, daemon=True)

    def open(self, receive: Receiver) -> None:
        self._stderr_reader.start()
        Thread(target=self._write, daemon=True).start()
        Thread(target=self._read, args=(receive,), daemon=True).start()

    def send(self, message: RpcMessage) -> None:
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def close(self, *, patient: bool) -> None:
        """Stop the server as the protocol says (end of input, then SIGTERM), and kill what is left of its group."""
        try:
            self._outbox.put(None)
            if patient:
                self._wait()
            # Windows has no SIGTERM, and finds a process's children only while it lives.
            if os.name != "nt":
                self._process.terminate()
                self._wait()
        finally:
            end_group(self._process)

    def exit_status(self) -> str | None:
        code = self._process.poll()
        if code is None:
            return None
        if code < 0:
            return f"was killed by signal {-code}"
        return f"exited with code {code}"

    def last_words(self) -> str:
        self._stderr_reader.join(_GRACE_SECONDS)
        return tail("stderr", self._stderr)

    def _wait(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)

    # Each pipe has a thread of its own, which also closes it, so that a stuck server blocks nothing else.

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _keep_stderr(self) -> None:
        for chunk in chunks(self._process.stderr):
            self._stderr += chunk
            if len(self._stderr) > 4 * SEARCHED_BYTES:
                del self._stderr[SEARCHED_BYTES:-SEARCHED_BYTES]

    def _read(self, receive: Receiver) -> None:
        receive(ServerFault(self._read_messages(receive)))
        for _ in chunks(self._process.stdout):
            pass  # A server that is blocked on a full pipe cannot exit.

    def _read_messages(self, receive: Receiver) -> str:
        """Hand over each message, and return why there are no more."""
        assert self._process.stdout
        while line := self._process.stdout.readline(MAX_BYTES + 1):
            if len(line) > MAX_BYTES:
                return f"wrote a line over the limit of {MAX_BYTES:,} bytes"
            text = line.decode("utf-8-sig", errors="replace").strip()
            if not text:
                continue
            message = parse_message(text)
            if message is None:
                return f"wrote a line that is not JSON-RPC to stdout: {clip(text, 200)!r}. Its logs belong on stderr"
            receive(message)
        self._wait()  # The pipe closes a moment before there is an exit code.
        return self.exit_status() or "closed its stdout"
