"""End the commands and servers that are still running when this process dies, however it dies.

Each has a process group of its own, so a signal to our group misses it. A signal handler would not do: it can be set
only in the main thread, would displace the user's, and never runs on SIGKILL or `os._exit`. So a shell outside our
group reads a pipe that only we hold, and acts when that closes.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from threading import Lock

# Each line lists all the groups that are running, so only the last one counts.
_SCRIPT = """
groups=
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for group in $groups; do kill -s TERM -- "-$group"; done
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done
"""


class Watchdog:
    _shell: subprocess.Popen[bytes] | None

    def __init__(self) -> None:
        self._forget_all()
        atexit.register(self._finish)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._leave_to_parent)

    def start(self) -> None:
        """Start the shell, once. Call this before starting a group, so that the group is not unwatched for long."""
        with self._lock, suppress(OSError):  # An image with no shell can still run commands.
            if self._shell is None and sys.platform != "win32":
                self._shell = subprocess.Popen(
                    ["/bin/sh", "-c", _SCRIPT],
                    bufsize=0,
                    cwd="/",
                    env={"PATH": os.defpath},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def watch(self, group: int) -> None:
        """Have the process group `group` ended if this process dies."""
        with self._lock:
            self._groups.add(group)
            self._tell_shell()

    def release(self, group: int) -> None:
        """Stop watching `group`, whose number may soon be another program's."""
        with self._lock:
            self._groups.discard(group)
            self._tell_shell()

    def _tell_shell(self) -> None:
        if self._shell and self._shell.stdin:
            with suppress(BrokenPipeError):
                self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")

    def _finish(self) -> None:
        shell, self._shell = self._shell, None
        if shell:
            shell.communicate()

    def _leave_to_parent(self) -> None:
        """A forked copy of this process must not hold the pipe open, nor speak for the parent's groups."""
        if self._shell and self._shell.stdin:
            self._shell.stdin.close()
            self._shell.returncode = 0  # It is not this copy's child to wait for.
        self._forget_all()

    def _forget_all(self) -> None:
        self._lock = Lock()
        self._groups: set[int] = set()
        self._shell = None


#: One for the whole process, so that a command costs a line on a pipe and not a second process.
WATCHDOG = Watchdog()
