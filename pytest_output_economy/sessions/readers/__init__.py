"""Tell a file's format from its rows, and read it with that format's reader."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from ..model import Session
from ..tools import Options
from . import atif, claude, codex, summary
from .rows import SkippedRows, read_rows

SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.zst")
_ROWS_TO_TRY = 1_000

TranscriptReader = Callable[[BinaryIO, Options, SkippedRows], list[Session]]
_READERS: dict[str, TranscriptReader] = {"claude-code": claude.read, "codex": codex.read, "summary": summary.read}


class Reading(NamedTuple):
    """What one file gave. `format` is empty for a file that is no transcript."""

    format: str
    sessions: list[Session]
    skipped: SkippedRows


class _Sign(msgspec.Struct):
    """The keys that tell the formats apart."""

    type: Any = None
    tokens: msgspec.Raw = msgspec.Raw()
    closed: msgspec.Raw = msgspec.Raw()
    payload: msgspec.Raw = msgspec.Raw()


_SIGNS = msgspec.json.Decoder(_Sign)


def read(path: str, options: Options) -> Reading:
    """Read one file, or raise OSError."""
    skipped = SkippedRows()
    with open(path, "rb") as file:  # noqa: PTH123
        if format := _format_of(file):
            return Reading(format, _READERS[format](file, options, skipped), skipped)
    sessions = atif.read(Path(path), options, skipped)
    return Reading("atif" if sessions else "", sessions, skipped)


def _format_of(file: BinaryIO) -> str:
    failures = SkippedRows()
    for number, row in enumerate(read_rows(file, _SIGNS, failures, block_size=1)):
        if row.payload and str(row.type) in codex.ROW_TYPES:
            return "codex"
        if row.tokens and row.closed:
            return "summary"
        if str(row.type) in claude.ROW_TYPES:
            return "claude-code"
        if number + failures.torn > _ROWS_TO_TRY:
            break
    return ""
