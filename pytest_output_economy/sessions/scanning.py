"""Find transcripts and read them, on every core where there are enough to repay starting processes."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..errors import InputError
from . import readers
from .parts import SessionPart
from .readers.rows import SkippedRows
from .tools import Options

if TYPE_CHECKING:
    from concurrent.futures import Future

BYTES_PER_PROCESS = 16 * 2**20
_MOST_PROCESSES = 8


class File(msgspec.Struct, frozen=True):
    #: A string, as making and pickling a Path takes as long as reading a small transcript.
    path: str
    size: int
    #: Whether the user gave its name, and not only its folder's.
    named: bool


class Scanned(msgspec.Struct):
    """`format` is empty for a file that is no transcript."""

    file: File
    format: str
    parts: list[SessionPart]
    skipped: SkippedRows

    @classmethod
    def of(cls, file: File, reading: readers.Reading) -> "Scanned":
        parts = [SessionPart.of(session, keys_are_local=reading.format == "codex") for session in reading.sessions]
        return cls(file, reading.format, parts, reading.skipped)


def find_files(paths: Iterable[Path]) -> list[File]:
    """Return each file once, however many of the paths lead to it."""
    files: dict[object, File] = {}
    for given in paths:
        if not given.is_dir() and not given.is_file():
            raise InputError(f"{given}: there is no such file or folder. Name transcripts, or a folder of them.")
        named = given.is_file()
        try:
            found = [(str(given), given.stat())] if named else _walk(str(given))
            for path, status in found:
                identity = (status.st_dev, status.st_ino) if status.st_ino else path
                files.setdefault(identity, File(path, status.st_size, named))
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
    return list(files.values())


def _walk(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=attrgetter("name"))
    for entry in entries:
        if entry.is_file():
            yield entry.path, os.stat(entry.path)  # noqa: PTH116 (on Windows, entry.stat() has no st_ino)
        # Claude Code spills long outputs to `tool-results`, and one may be the text of another transcript.
        elif entry.is_dir(follow_symlinks=False) and entry.name not in ("tool-results", ".git"):
            yield from _walk(entry.path)


@contextmanager
def scanning(files: Sequence[File], options: Options) -> Iterator[Iterator[Scanned]]:
    """Start reading `files` for what `options` ask, and give an iterator of the results, in order.

    The caller is free to do other work before it asks for the first.
    """
    processes = min(_cores(), _MOST_PROCESSES, len(files), sum(file.size for file in files) // BYTES_PER_PROCESS)
    if processes < 2:
        yield (_scan(file, options) for file in files)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork starts at once, but is safe only on Linux, in a process with one thread.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    pool = ProcessPoolExecutor(processes, get_context(method), initializer=_start_worker)
    try:
        tasks = [pool.submit(_scan_all, batch, options) for batch in _batches(files)]
        yield _results(tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _results(tasks: "list[Future[list[Scanned]]]") -> Iterator[Scanned]:
    while tasks:
        # Taking the task off the list frees its results once they have been used.
        yield from tasks.pop(0).result()


def _cores() -> int:
    allowed: Callable[[int], set[int]] | None = getattr(os, "sched_getaffinity", None)
    if allowed:
        return len(allowed(0))
    return os.cpu_count() or 1


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Reading makes no cycles.


def _batches(files: Sequence[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if size >= BYTES_PER_PROCESS // 2:
            yield batch
            batch = []
            size = 0
    yield batch


def _scan_all(files: Sequence[File], options: Options) -> list[Scanned]:
    return [_scan(file, options) for file in files]


def _scan(file: File, options: Options) -> Scanned:
    try:
        return Scanned.of(file, readers.read(file.path, options))
    except OSError as error:
        raise InputError(f"{file.path}: cannot be read: {error.strerror}") from None
