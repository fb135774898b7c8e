"""Run the user's command as a shell would: in their environment, with their signals and its exit code."""

import os
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

_FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_READ_SIZE = 1 << 20
_POLL_SECONDS = 0.1
# How long to wait for more once the command has ended, since a server that it started may hold the pipe for ever.
_LINGER_SECONDS = 1.0


@contextmanager
def started(command: Sequence[str], output: int | None) -> Iterator["subprocess.Popen[bytes]"]:
    """Start the command, and pass it our signals until it ends. With `output`, both of its streams go there."""
    # Windows finds `npm.cmd` for `npm` only this way.
    program = shutil.which(command[0]) if sys.platform == "win32" else None
    errors = None if output is None else subprocess.STDOUT
    with ExitStack() as handlers:
        child = subprocess.Popen([program or command[0], *command[1:]], stdout=output, stderr=errors, close_fds=False)

        def forward(number: int, _: Any) -> None:
            # A terminal sends these to the command as well, and a second one would cut its cleanup short.
            if not (signal.Signals(number).name in _FROM_KEYBOARD and _in_foreground()):
                child.send_signal(number)

        for number in _signals_to_forward():
            previous = signal.signal(number, forward)
            handlers.callback(signal.signal, number, previous)
        with child:
            yield child


def chunks_of(child: "subprocess.Popen[bytes]") -> Iterator[bytes]:
    """Yield the command's output as it comes."""
    assert child.stdout is not None
    ended_at = None
    while True:
        if ended_at is None and child.poll() is not None:
            ended_at = time.monotonic()
        is_last = ended_at is not None and time.monotonic() - ended_at > _LINGER_SECONDS
        if _is_ready(child.stdout):
            chunk = os.read(child.stdout.fileno(), _READ_SIZE)
            if not chunk:
                return
            yield chunk
        if is_last:
            return


def exit_code(returncode: int) -> int:
    """A shell's code for a command that a signal ended is 128 and the signal's number."""
    return 128 - returncode if returncode < 0 else returncode


def ending(returncode: int) -> str:
    """Return how a command that failed ended."""
    if returncode < 0:
        return f"killed by signal {-returncode}"
    return f"exit {returncode}"


def _signals_to_forward() -> Iterator[signal.Signals]:
    """Only the main thread may handle signals, and one that we were started to ignore stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        return
    for number in signal.Signals:
        if number.name in _FORWARDED and signal.getsignal(number) not in (signal.SIG_IGN, None):
            yield number


def _is_ready(pipe: IO[bytes]) -> bool:
    """Windows cannot wait on a pipe, so there a read blocks."""
    return sys.platform == "win32" or bool(select.select([pipe], [], [], _POLL_SECONDS)[0])


def _in_foreground() -> bool:
    if sys.platform == "win32":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
