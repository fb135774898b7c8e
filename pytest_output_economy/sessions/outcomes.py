"""Reduce a session to the few figures that a budget rests on. All are in tokens."""

import time
from itertools import accumulate
from typing import NamedTuple

from .model import Ending, Session

# A transcript that stops in mid-work was not killed if its last call is this recent: a tool may still be at work.
_RUNNING_SECONDS = 30 * 60


class SessionOutcome(NamedTuple):
    id: str
    tokens: int
    closed: int
    ended: Ending | None
    #: The spend when the wrap-up notice came.
    nudged_at: int | None
    shows_notices: bool
    ceiling: int | None
    #: The spend from the last edit to the last commit.
    edit_to_commit: int | None
    #: The spend before the first edit.
    before_first_edit: int | None
    first_call: int | None
    #: If so, `ended` is None.
    running: bool = False


def outcome_of(session: Session) -> SessionOutcome:
    calls = session.calls
    spent_before = [0, *accumulate(call.tokens for call in calls)]
    edits = [index for index, call in enumerate(calls) if call.edited]
    closes = [index for index, call in enumerate(calls) if call.closed]
    last_edit = max((index for index in edits if closes and index < closes[-1]), default=None)
    nudges = (spent_before[index] for index, call in enumerate(calls) if call.nudged)
    running = _is_running(session)
    return SessionOutcome(
        id=session.id,
        tokens=spent_before[-1],
        closed=sum(calls[index].closed for index in closes),
        ended=None if running else session.ended,
        nudged_at=next(nudges, None) if session.nudged_at is None else session.nudged_at,
        shows_notices=session.shows_notices,
        ceiling=session.ceiling,
        edit_to_commit=None if last_edit is None else spent_before[closes[-1] + 1] - spent_before[last_edit + 1],
        before_first_edit=spent_before[edits[0]] if edits else None,
        first_call=calls[0].tokens if calls[0].requests else None,
        running=running,
    )


def _is_running(session: Session) -> bool:
    last = session.calls[-1]
    # A row of our own form has no categories of tokens, and its harness knows how it ended.
    if session.ended != "killed" or last.time is None or last.unsplit:
        return False
    return abs(time.time() - last.time) < _RUNNING_SECONDS
