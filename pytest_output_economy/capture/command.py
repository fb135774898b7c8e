"""Run a command to its end."""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread
from time import monotonic
from typing import IO

from ..errors import __tracebackhide__ as __tracebackhide__
from ..files import StrPath
from .environment import Overrides
from .excerpt import tail
from .process import DEFAULT_TIMEOUT, MAX_BYTES, CaptureFailed, Process, chunks, end_group, start, words_of
from .watchdog import WATCHDOG


def run(
    argv: Sequence[StrPath],
    *,
    cwd: StrPath | None = None,
    env: Overrides | None = None,
    stdin: str | bytes | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> subprocess.CompletedProcess[str]:
    """Run a command with no shell, in the steady environment plus `env`, and return its output as text.

    A non-zero exit is a result. A command that cannot start raises InputError; one that outlasts `timeout` seconds
    or floods its output raises CaptureFailed, and its whole process group is ended.
    """
    words = words_of(argv)
    process = start(words, cwd, env, subprocess.DEVNULL if stdin is None else subprocess.PIPE)
    stdout, stderr = _Reader(process, process.stdout), _Reader(process, process.stderr)
    try:
        if stdin is not None:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            Thread(target=_feed, args=(process.stdin, data), daemon=True).start()
        problem = _wait(process, (stdout, stderr), timeout)
    except BaseException:  # Ctrl-C does not reach a process in another group.
        end_group(process)
        raise
    if problem:
        end_group(process)
        raise CaptureFailed(f"{words[0]} {problem}{tail('stderr', stderr.data) or tail('stdout', stdout.data)}")
    WATCHDOG.release(process.pid)  # Later commands may need a daemon that this one started.
    return subprocess.CompletedProcess(words, process.returncode, stdout.text(), stderr.text())


class _Reader(Thread):
    """Drains one pipe. `communicate` would do, but it has no limit on size."""

    def __init__(self, process: Process, pipe: IO[bytes] | None) -> None:
        super().__init__(daemon=True)
        self._process, self._pipe = process, pipe
        self.data = bytearray()
        self.start()

    @property
    def flooded(self) -> bool:
        return len(self.data) > MAX_BYTES

    def run(self) -> None:
        for chunk in chunks(self._pipe):
            self.data += chunk
            if self.flooded:
                end_group(self._process)
                break

    def text(self) -> str:
        # An agent's host, too, shows bytes that are not UTF-8 as U+FFFD.
        return self.data.decode("utf-8-sig", errors="replace")


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # A command need not read all of its input.
        pipe.write(data)


def _wait(process: Process, readers: Sequence[_Reader], timeout: float) -> str | None:
    """Wait for the exit and the end of the output, and return what went wrong, if anything."""
    deadline = monotonic() + timeout
    for reader in readers:
        reader.join(deadline - monotonic())
    if any(reader.flooded for reader in readers):
        return f"printed more than the limit of {MAX_BYTES:,} bytes, and was ended."
    try:
        process.wait(max(deadline - monotonic(), 0))
    except subprocess.TimeoutExpired:
        return f"did not finish in {timeout:g} s, and was ended. If it needs longer, raise timeout."
    if any(reader.is_alive() for reader in readers):
        return f"exited, but a process that it started still held its output open after {timeout:g} s."
    return None
