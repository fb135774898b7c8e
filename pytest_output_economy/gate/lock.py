"""Let one update at a time read and write the baseline."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from ..files import state_folder


@contextmanager
def update_lock(root: Path) -> Iterator[None]:
    """Wait for any other update of the project at `root`. The system frees the lock of a process that dies."""
    with ExitStack() as stack:
        with suppress(OSError, InputError):  # Where nothing can be written, the write itself says so.
            file = stack.enter_context((state_folder(root) / "update.lock").open("ab"))
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
        yield
