"""Start a process in a group of its own, and end the whole group."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import IO

from ..errors import CheckFailed, InputError
from ..errors import __tracebackhide__ as __tracebackhide__
from ..files import StrPath
from .environment import Overrides, steady_environment
from .watchdog import WATCHDOG

Process = subprocess.Popen[bytes]

DEFAULT_TIMEOUT = 60.0
#: The most that one stream of a command, or one message of a server, may hold.
MAX_BYTES = 64 * 1024 * 1024


class CaptureFailed(CheckFailed):
    """A command or a server misbehaved, so there is nothing to measure."""


def words_of(argv: Sequence[StrPath]) -> list[str]:
    """Return a user's command as strings, or raise InputError."""
    is_list = isinstance(argv, list | tuple) and all(isinstance(word, str | os.PathLike) for word in argv)
    if not is_list or not argv:
        raise InputError('Give the command as a list of strings, as in ["mytool", "--help"]. No shell is used.')
    return [os.fspath(word) for word in argv]


def start(words: list[str], cwd: StrPath | None, env: Overrides | None, stdin: int = subprocess.PIPE) -> Process:
    """Start a program with the steady environment, and with pipes for its output.

    Its group ends with this process, unless `end_group` or `WATCHDOG.release` comes first.
    """
    if cwd is not None and not Path(cwd).is_dir():
        raise InputError(f"cannot run {words[0]} in {cwd}: there is no such folder.")
    environment = steady_environment(env)
    if sys.platform == "win32":
        # CreateProcess looks at neither PATHEXT (npx.cmd), nor the new PATH, nor the new folder.
        program = _from_folder(words[0], cwd)
        words = [shutil.which(program, path=environment.get("PATH")) or program, *words[1:]]
    pipe = subprocess.PIPE
    WATCHDOG.start()
    try:
        process = subprocess.Popen(
            words, cwd=cwd, env=environment, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except FileNotFoundError:
        raise InputError(f"cannot run {words[0]}: {_why_not_found(words[0], cwd, environment)}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot run {words[0]}: {getattr(error, 'strerror', error)}.") from None
    WATCHDOG.watch(process.pid)
    return process


def end_group(process: Process) -> None:
    """Kill the process and whatever it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        process.kill()  # If taskkill failed, the wait below would last as long as the process.
    else:
        # macOS refuses to signal a group that holds only zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    WATCHDOG.release(process.pid)
    process.wait()


def chunks(pipe: IO[bytes] | None) -> Iterator[bytes]:
    """Yield what a pipe holds as it arrives, and close it."""
    assert isinstance(pipe, BufferedReader)
    with pipe:
        yield from iter(partial(pipe.read1, 1 << 16), b"")


def _why_not_found(program: str, cwd: StrPath | None, environment: dict[str, str]) -> str:
    if shutil.which(_from_folder(program, cwd), path=environment.get("PATH")):
        return "the interpreter on its #! line does not exist."
    if " " in program:
        return "there is no such program. Give each word separately: no shell is used."
    if Path(program).name == program:
        return "it is not on PATH. Install it."
    return "there is no such file. Build it, or correct the path."


def _from_folder(program: str, cwd: StrPath | None) -> str:
    """Return a path as it is seen from `cwd`. A bare name stays, to be looked up on PATH."""
    if Path(program).name == program:
        return program
    return os.path.join(cwd or "", program)  # noqa: PTH118  (Path would drop the ./ that makes it a path)
