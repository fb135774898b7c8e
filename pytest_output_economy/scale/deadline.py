"""Stop a function that hangs, where the platform can interrupt one."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import CheckFailed


class _Overdue(BaseException):
    """Not an Exception, so that the function cannot catch it by accident."""


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Raise CheckFailed if the block outlasts `seconds`. It does nothing on Windows or outside the main thread."""
    thread = threading.current_thread()
    if seconds is None or sys.platform == "win32" or thread is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    # A signal also ends a sleep or a blocked read. pytest-timeout has SIGALRM, so this takes another.
    timer = threading.Timer(seconds, signal.pthread_kill, (thread.ident, signal.SIGUSR2))
    previous = signal.signal(signal.SIGUSR2, interrupt)
    try:
        try:
            timer.start()
            yield
        finally:
            timer.cancel()
            timer.join()
    except _Overdue:
        raise CheckFailed(f"it did not return in {seconds:g} s. If it needs longer, raise timeout.") from None
    finally:
        signal.signal(signal.SIGUSR2, previous)
