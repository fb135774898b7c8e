"""Tell a file's format from its content, and read it with that format's reader."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from msgspec import Raw, field

from ..model import Session
from ..tools import Options
from . import claude, codex, summary
from .rows import NoTokenCounts, SkippedRows, document_at, read_rows

SUFFIXES = (".jsonl", ".ndjson", ".json", ".jsonl.zst", ".db")
MAX_DOCUMENT_BYTES = 128 * 2**20
_ROWS_TO_TRY = 1_000
_SQLITE = b"SQLite format 3\0"

#: Takes an open file, what to look for in it, and a tally of the rows that it cannot use, which it adds to.
TranscriptReader = Callable[[BinaryIO, Options, SkippedRows], list[Session]]


class Reading(NamedTuple):
    """What one file gave. `format` is empty for a file that is no transcript."""

    format: str
    sessions: list[Session]
    skipped: SkippedRows


class _FormatKeys(msgspec.Struct, rename="camel"):
    """The keys that tell the formats apart."""

    type: Any = None
    tokens: Raw = Raw()
    closed: Raw = Raw()
    payload: Raw = Raw()
    message: Raw = Raw()
    session_id: Raw = Raw()
    leaf_uuid: Raw = Raw()
    snapshot: Raw = Raw()
    project_hash: Raw = Raw()
    role: Raw = Raw()
    schema_version: Any = field(default=None, name="schema_version")
    opencode_session: Raw = field(default=Raw(), name="sessionID")
    opencode_message: Raw = field(default=Raw(), name="messageID")
    opencode_project: Raw = field(default=Raw(), name="projectID")


_FORMAT_KEYS = msgspec.json.Decoder(_FormatKeys)


def read(path: str, options: Options) -> Reading:
    """Read one file, or raise OSError."""
    skipped = SkippedRows()
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            if file.read(len(_SQLITE)) == _SQLITE:
                from . import opencode

                sessions = opencode.read_database(Path(path), options, skipped)
                return Reading("opencode" if sessions or not skipped.torn else "", sessions, skipped)
            format, reader = _row_format(file)
            if reader:
                return Reading(format, reader(file, options, skipped), skipped)
        return _read_document(Path(path), options, skipped)
    except NoTokenCounts:
        return Reading("", [], SkippedRows(reason="its format is not known: no response in it has a count of tokens"))


def _row_format(file: BinaryIO) -> tuple[str, TranscriptReader | None]:
    failures = SkippedRows()
    for number, row in enumerate(read_rows(file, _FORMAT_KEYS, failures, block_size=1)):
        kind = str(row.type)
        if row.payload and kind in codex.ROW_TYPES:
            return "codex", codex.read
        if row.tokens and row.closed:
            return "summary", summary.read
        if kind == "gemini" or (row.project_hash and row.session_id):
            from . import gemini

            return "gemini-cli", gemini.read
        # Other hosts have rows of the type "user" too.
        if kind in claude.ROW_TYPES and (row.session_id or row.message or row.leaf_uuid or row.snapshot):
            return "claude-code", claude.read
        if number + failures.torn > _ROWS_TO_TRY:
            break
    return "", None


def _read_document(path: Path, options: Options, skipped: SkippedRows) -> Reading:
    from . import atif, gemini, opencode

    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        skipped.tear(f"it is over the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB for one JSON document")
        return Reading("", [], skipped)
    document = document_at(path)
    try:
        keys = _FORMAT_KEYS.decode(document)
    except (ValueError, RecursionError):
        return Reading("", [], skipped)
    try:
        if str(keys.schema_version).startswith("ATIF"):
            return Reading("atif", atif.read_document(document, path, options, skipped), skipped)
        if keys.session_id and keys.project_hash:
            return Reading("gemini-cli", gemini.read_document(document, path, options, skipped), skipped)
        if keys.opencode_session and keys.role:
            return Reading("opencode", opencode.read_document(document, path, options, skipped), skipped)
    except (ValueError, RecursionError) as error:
        skipped.tear(f"it does not fit its format: {error}")
    # opencode's parts and sessions are read with the messages that they belong to.
    return Reading("opencode" if keys.opencode_message or keys.opencode_project else "", [], skipped)
