"""Our own form, for any harness: JSON Lines with a session a row."""

from typing import BinaryIO

import msgspec

from ..model import Call, Count, Dollars, Ending, Session, Time, seconds
from ..tools import Options
from .rows import SkippedRows, read_rows


class _SummaryRow(msgspec.Struct, gc=False):
    id: str | int
    tokens: Count
    closed: Count | bool
    ended: Ending
    nudged_at: Count | None = None
    ceiling: Count | None = None
    cost_usd: Dollars | None = None
    started: str | Time | None = None


_ROWS = msgspec.json.Decoder(_SummaryRow, strict=False)


def read(file: BinaryIO, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return a session for each row of `file`. This is a `TranscriptReader`."""
    return [_session(row) for row in read_rows(file, _ROWS, skipped)]


def _session(row: _SummaryRow) -> Session:
    started = seconds(row.started) if isinstance(row.started, str) else row.started
    # A harness may number its sessions afresh for each run.
    session_id = str(row.id) if started is None else f"{row.id} at {row.started}"
    call = Call(session_id, started, unsplit=row.tokens, requests=0, cost_usd=row.cost_usd, closed=int(row.closed))
    return Session(session_id, [call], row.ended, row.nudged_at, shows_notices=True, ceiling=row.ceiling)
