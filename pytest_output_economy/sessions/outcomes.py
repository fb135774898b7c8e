"""Reduce a session to the few figures that a budget rests on. All are in tokens."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from .model import Call, Ending, Session

# A transcript that stops in mid-work was not killed if its last call is this recent: a tool may still be at work.
_RUNNING_SECONDS = 30 * 60


class SessionOutcome(NamedTuple):
    id: str
    tokens: int
    closed: int
    ended: Ending | None
    #: The tokens spent when the wrap-up notice came.
    nudged_at: int | None
    shows_notices: bool
    ceiling: int | None
    #: The spend from the last edit to the last commit.
    edit_to_commit: int | None
    #: The spend before the first edit.
    before_first_edit: int | None
    first_call: int | None
    #: Whether it may still be at work. If so, `ended` is None.
    running: bool = False


def outcome_of(session: Session) -> SessionOutcome:
    """Return the figures of a `session` that has at least one call."""
    calls = session.calls
    tokens = closed = 0
    nudged_at = session.nudged_at
    before_first_edit = None
    for call in calls:
        if call.nudged and nudged_at is None:
            nudged_at = tokens
        if call.edited and before_first_edit is None:
            before_first_edit = tokens
        tokens += call.tokens
        closed += call.closed
    running = _is_running(session)
    return SessionOutcome(
        id=session.id,
        tokens=tokens,
        closed=closed,
        ended=None if running else session.ended,
        nudged_at=nudged_at,
        shows_notices=session.shows_notices,
        ceiling=session.ceiling,
        edit_to_commit=_edit_to_commit(calls),
        before_first_edit=before_first_edit,
        first_call=calls[0].tokens if calls[0].requests else None,
        running=running,
    )


def _edit_to_commit(calls: Sequence[Call]) -> int | None:
    """Return the tokens of the last call that closed work, and of those back to the edit before it."""
    tokens = 0
    found_commit = False
    for call in reversed(calls):
        if found_commit and call.edited:
            return tokens
        if call.closed:
            found_commit = True
        if found_commit:
            tokens += call.tokens
    return None


def _is_running(session: Session) -> bool:
    last = session.calls[-1]
    # Only a summary row has unsplit tokens, and the harness that wrote it knew how the session ended.
    if session.ended != "killed" or last.time is None or last.unsplit:
        return False
    return abs(time.time() - last.time) < _RUNNING_SECONDS
