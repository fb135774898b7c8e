"""Run a command, keep its masked log, and deliver the summary, or else everything."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ...errors import InputError
from ...files import state_folder
from ...settings import Settings
from ..fail_open import attempt
from ..ledgers import FAILED_SHELL_LIMIT, SHELL_LIMIT, record_failure, record_saving
from .logs import Log
from .masking import mask_stream
from .process import chunks_of, exit_code, started
from .summary import Summary, summarise


@dataclass(frozen=True)
class RunOutcome:
    """`log_bytes` is the size of the masked output. It and `log` are None where no log was kept."""

    exit_code: int
    compacted: bool = False
    tools: tuple[str, ...] = ()
    log: str | None = None
    log_bytes: int | None = None


def run_compacted(
    command: Sequence[str], settings: Settings, show: Callable[[bytes], None], escape: Callable[[str], str]
) -> RunOutcome:
    """Run `command`, and call `show` with what the reader should get. An OSError means that it could not start.

    The log is kept under the root of `settings`. `escape` makes a summary safe to print.
    """
    # Before the command starts, or git would find the folder half made. `_write_log` deals with a failure.
    with suppress(OSError, InputError):
        state_folder(settings.root)
    with ExitStack() as stack:
        child = stack.enter_context(started(command, subprocess.PIPE))
        chunks = mask_stream(chunks_of(child), os.environ)
        log, unlogged = _write_log(chunks, settings, stack)
        for chunk in unlogged:
            show(chunk)
        code = child.wait()
        if log is None:
            return RunOutcome(exit_code(code))

        def summarised() -> Summary:
            log.keep()
            return summarise(log.file, _shown_path(log.path), Path.cwd(), code, escape)

        summary = attempt(settings, "compaction", summarised, otherwise=Summary(None))
        if summary.text is None:
            for chunk in log.chunks():
                show(chunk)
        else:
            text = summary.text.encode(errors="replace")
            show(text)
            if summary.is_saving:
                host_limit = FAILED_SHELL_LIMIT if code else SHELL_LIMIT
                record_saving(settings, "compaction", log.size, len(text), host_limit)
        return RunOutcome(exit_code(code), summary.text is not None, summary.tools, str(log.path), log.size)


def _write_log(chunks: Iterator[bytes], settings: Settings, stack: ExitStack) -> tuple[Log | None, Iterator[bytes]]:
    """Return the log. If it cannot be written, return the whole output instead: a cut needs somewhere to point."""
    log = None
    chunk = b""
    try:
        log = Log(settings.root)
        stack.callback(log.close)
        for chunk in chunks:
            log.write(chunk)
    except (OSError, InputError) as error:
        record_failure(settings, "compaction", error)
        return None, chain(log.chunks() if log else (), [chunk], chunks)
    return log, iter(())


def _shown_path(path: Path) -> str:
    try:
        return min(os.path.relpath(path), str(path), key=len)
    except ValueError:  # On Windows, it is on another drive.
        return str(path)
