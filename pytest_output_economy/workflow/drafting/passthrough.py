"""Stand between an MCP host and its server, change no byte, and copy the traffic to the listener.

The listener is a process of its own, so that it can neither slow the connection nor break it, and so that it outlives
a host that kills us.
"""

import os
import pickle
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from shutil import which
from threading import Thread
from typing import NamedTuple

_READ_SIZE = 1 << 16
_FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
# A process that the server started may hold its output open for ever.
_DRAIN_SECONDS = 2
# The listener carries on after that, but a host should not wait for it.
_LISTENER_SECONDS = 5


class Chunk(NamedTuple):
    from_host: bool
    data: bytes


def pass_through(command: Sequence[str], destination: object) -> int:
    """Run the server `command` on our stdin and stdout, and return its return code. Raise OSError if it cannot start.

    `destination` tells the listener where to write the workflow.
    """
    # Windows finds `npx.cmd` for `npx` only this way.
    program = which(command[0]) or command[0]
    server = subprocess.Popen([program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    forwarded = [getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)]
    for number in forwarded:
        signal.signal(number, lambda number, _: server.send_signal(number))

    # The listener's messages: the destination, each Chunk, and None at the end.
    copies: SimpleQueue[object] = SimpleQueue()
    copies.put(destination)
    copying = _thread(_feed_listener, copies)

    def requests() -> None:
        assert server.stdin
        with server.stdin:
            _pump(0, server.stdin.fileno(), copies, from_host=True)

    def responses() -> None:
        assert server.stdout
        with server.stdout:
            _pump(server.stdout.fileno(), 1, copies, from_host=False)
        # The host sees the end of the output now, and not only when we exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    _thread(requests)
    responding = _thread(responses)
    server.wait()
    for number in forwarded:
        signal.signal(number, signal.SIG_DFL)
    responding.join(_DRAIN_SECONDS)
    # A host that is slow to read still gets the last response whole.
    while responding.is_alive() and not _host_is_ready():
        responding.join(_DRAIN_SECONDS)
    copies.put(None)
    copying.join(_LISTENER_SECONDS)
    return server.returncode


def _thread(target: Callable[..., None], *arguments: object) -> Thread:
    thread = Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def _host_is_ready() -> bool:
    """Whether a write to the host would go through at once. Windows cannot ask that of a pipe."""
    return sys.platform == "win32" or bool(select.select([], [1], [], 0)[1])


def _pump(source: int, target: int, copies: SimpleQueue[object], from_host: bool) -> None:
    with suppress(OSError):  # One side has gone, and the other learns that when its pipe closes.
        while data := os.read(source, _READ_SIZE):
            # The copy goes first, so that the listener never hears of a response before its request.
            copies.put(Chunk(from_host, data))
            while data:
                data = data[os.write(target, data) :]


def _feed_listener(copies: SimpleQueue[object]) -> None:
    # -P keeps the working directory's modules from standing in for ours.
    command = [sys.executable, "-P", "-m", f"{__package__}.listener"]
    messages = iter(copies.get, None)
    try:
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        ) as listener:
            assert listener.stdin
            for message in messages:
                pickle.dump(message, listener.stdin)
                listener.stdin.flush()
    except OSError as error:
        print(f"output-economy record: no longer recording: {error.strerror}.", file=sys.stderr)
        for _ in messages:
            pass  # Or the copies would fill the memory.
