"""The period that `--since` and `--until` choose."""

from datetime import date
from math import inf
from typing import NamedTuple

from ..errors import InputError
from .model import DAY, seconds


class Period(NamedTuple):
    """From `start` up to, and not including, `end`. Both are seconds since 1970."""

    start: float = -inf
    end: float = inf

    def holds(self, time: float | None) -> bool:
        """Whether a moment lies in the period. One that was not recorded lies only in all time."""
        if time is None:
            return self == ALL_TIME
        return self.start <= time < self.end


ALL_TIME = Period()


def period_of(since: str | None, until: str | None) -> Period:
    """Each end is an ISO 8601 date or time, in UTC unless it names a zone, or None. `until` includes its whole day."""
    start, end = ALL_TIME
    if since is not None:
        start = _moment(since, "--since")
    if until is not None:
        end = _moment(until, "--until")
        if _is_date(until):
            end += DAY
    if start >= end:
        raise InputError(f"--since {since} is after --until {until}. Swap them.")
    return Period(start, end)


def _moment(text: str, option: str) -> float:
    moment = seconds(text)
    if moment is None:
        raise InputError(f"{option} takes a date such as 2026-03-01, or a time such as 2026-03-01T09:30, not {text!r}.")
    return moment


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True
