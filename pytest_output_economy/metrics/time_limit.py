"""Stop a selector that backtracks without end, where the platform can interrupt one."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MeasureError

# Far above what any sound selector needs, even under a tracer.
SECONDS = 5.0
_SECONDS_PER_BYTE = 5e-6


@contextmanager
def time_limit(size: int) -> Iterator[None]:
    """Limit the search of an output of `size` bytes. It does nothing on Windows or outside the main thread.

    The timer counts CPU time, so a busy machine does not trip it, and pytest-timeout keeps SIGALRM to itself.
    """
    seconds = SECONDS + size * _SECONDS_PER_BYTE

    def give_up(*_: object) -> None:
        raise MeasureError(
            f"a selector or scrub was still searching after {seconds:.0f} s. "
            "Look for a repeat within a repeat, such as (a+)+, or a leading .* on long lines."
        )

    if (
        sys.platform == "win32"
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGVTALRM) is not signal.SIG_DFL
    ):
        yield
        return
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
