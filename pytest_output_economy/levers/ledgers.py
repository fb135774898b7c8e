"""Two append-only ledgers, of observed savings and of events. Writing to one never raises."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError, OutputEconomyError
from ..files import STATE_FOLDER, state_folder
from ..hosts.table import HOSTS
from ..settings import Settings
from .switches import Lever, is_on

VERSION = 1
Ledger = Literal["savings", "events"]

# The characters that Claude Code shows the model: of a command, of one that failed, and of a hook.
SHELL_LIMIT = HOSTS["claude-code"].limits["shell"]["characters"]
FAILED_SHELL_LIMIT = HOSTS["claude-code"].limits["shell-error"]["characters"]
HOOK_LIMIT = HOSTS["claude-code"].limits["hook"]["characters"]


def record_saving(settings: Settings, lever: Lever, before: int, after: int, host_limit: int = SHELL_LIMIT) -> None:
    """Record that `after` bytes were delivered in place of `before`. Both are measured, never estimated.

    Bytes past `host_limit` would not have been shown, so removing them saves nothing.
    """
    if is_on(settings, "measurement"):
        row = {"lever": lever, "before": min(before, host_limit), "after": min(after, host_limit), "raw": before}
        _append(settings, "savings", row)


def record_event(settings: Settings, lever: Lever, event: str, **details: str | int) -> None:
    """Record something that a lever did. Events are counted, and never added to savings."""
    if is_on(settings, "measurement"):
        _append(settings, "events", {"lever": lever, "event": event, **details})


def record_failure(settings: Settings, lever: Lever | Literal["hook"], error: Exception) -> None:
    """Record a failure, even with measurement off: otherwise nobody would learn of it."""
    _append(settings, "events", {"lever": lever, "event": "failed", "error": _describe(error)})


def read_ledger(settings: Settings, ledger: Ledger) -> Iterator[dict[str, Any] | None]:
    """Yield each row, or None for one that is torn or of a later version."""
    for path in sorted((settings.root / STATE_FOLDER / "ledgers").glob(f"{ledger}*.jsonl")):
        try:
            with path.open("rb") as lines:
                for line in lines:
                    if line.strip():
                        yield _parse(line)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _append_line(path: Path, line: str) -> None:
    """Add a line in one write, which the system keeps whole among concurrent writers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as stream:
        stream.seek(max(stream.tell() - 1, 0))
        if stream.read(1) not in (b"", b"\n"):  # An earlier writer was killed in the middle of its line.
            line = f"\n{line}"
        stream.write(f"{line}\n".encode())


def _append(settings: Settings, ledger: Ledger, row: dict[str, Any]) -> None:
    # Windows does not append atomically, so there each process has a file of its own.
    name = f"{ledger}.{os.getpid()}.jsonl" if os.name == "nt" else f"{ledger}.jsonl"
    row = {"version": VERSION, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **row}
    with suppress(OSError, InputError):
        _append_line(state_folder(settings.root) / "ledgers" / name, json.dumps(row, separators=(",", ":")))


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if isinstance(row, dict) and row.get("version") == VERSION:
        return row
    return None


def _describe(error: Exception) -> str:
    """Another library's message may quote the input, secrets included, so only its type and place are kept."""
    if isinstance(error, OutputEconomyError):
        return str(error)[:300]
    from traceback import extract_tb

    description = type(error).__name__
    frames = extract_tb(error.__traceback__)
    if frames:
        description += f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}"
    return description
