"""Reduce a session to the few figures that a budget rests on. All are in tokens."""

from itertools import accumulate
from typing import NamedTuple

from .model import Ending, Session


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


def outcome_of(session: Session) -> SessionOutcome:
    calls = session.calls
    spent_before = [0, *accumulate(call.tokens for call in calls)]
    edits = [index for index, call in enumerate(calls) if call.edited]
    closes = [index for index, call in enumerate(calls) if call.closed]
    last_edit = max((index for index in edits if closes and index < closes[-1]), default=None)
    nudges = (spent_before[index] for index, call in enumerate(calls) if call.nudged)
    return SessionOutcome(
        id=session.id,
        tokens=spent_before[-1],
        closed=sum(calls[index].closed for index in closes),
        ended=session.ended,
        nudged_at=next(nudges, None) if session.nudged_at is None else session.nudged_at,
        shows_notices=session.shows_notices,
        ceiling=session.ceiling,
        edit_to_commit=None if last_edit is None else spent_before[closes[-1] + 1] - spent_before[last_edit + 1],
        before_first_edit=spent_before[edits[0]] if edits else None,
        first_call=calls[0].tokens if calls[0].requests else None,
    )
