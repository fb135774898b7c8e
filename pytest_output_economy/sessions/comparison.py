"""Compare two periods per unit of work, and say how much of the change may be chance."""

from collections.abc import Sequence
from math import exp, log, sqrt
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from ..errors import InputError
from .money import Account
from .prescription import FEWEST_CLOSERS
from .readers import MAX_DOCUMENT_BYTES
from .readers.rows import document_at

#: For each session, what it spent and the units that it closed.
Spending = Sequence[tuple[float, int]]


class Comparison(Struct, frozen=True):
    """This period against another. Changes are fractions; `missing` says why one is None."""

    against: Account
    tokens_change: float | None
    cost_change: float | None
    missing: list[str]
    #: The 95% interval of each change. It is None where either side has too few sessions that closed work.
    tokens_interval: tuple[float, float] | None
    cost_interval: tuple[float, float] | None


class _AccountKeys(Struct):
    totals: Raw
    per_unit: Raw


def saved_account(path: Path) -> Account | None:
    """Return the account in a file that `money --json` wrote, or None if `path` is anything else."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_DOCUMENT_BYTES:
            return None
        document = document_at(path)
        msgspec.json.decode(document, type=_AccountKeys)
    except (OSError, ValueError, RecursionError):
        return None  # Reading it as a transcript gives the error.
    try:
        return msgspec.json.decode(document, type=Account)
    except ValueError as error:
        raise InputError(f"{path}: this saved report is not whole: {error}. Save it again: money --json") from None


def compare(this: Account, against: Account) -> Comparison:
    """Return how `this` period differs from the one that it is held `against`."""
    missing = []
    for side, each in (("this period", this), ("the --against period", against)):
        if not each.scope.sessions:
            missing.append(f"{side} has no sessions")
        elif not each.per_unit.closed:
            missing.append(f"{side} closed no work")
        elif not each.per_unit.complete:
            missing.append(f"{side} has tokens with no price")
    now = this.per_unit
    before = against.per_unit
    tokens_change = _change(now.tokens, before.tokens)
    cost_change = None if missing else _change(now.cost_usd, before.cost_usd)
    tokens_interval = _interval(tokens_change, _spending(this, "total"), _spending(against, "total"))
    cost_interval = _interval(cost_change, _spending(this, "cost_usd"), _spending(against, "cost_usd"))
    return Comparison(against, tokens_change, cost_change, missing, tokens_interval, cost_interval)


def _change(now: float | None, before: float | None) -> float | None:
    if now is None or not before:
        return None
    return round(now / before - 1, 6)


def _spending(account: Account, figure: str) -> Spending:
    spending = []
    for session in account.by_session.values():
        if session.total or session.cost_usd:
            spending.append((getattr(session, figure) or 0, session.closed))
    return spending


def _interval(change: float | None, now: Spending, before: Spending) -> tuple[float, float] | None:
    """Sessions are the samples, since the calls of one session are far from independent."""
    closers = min(_closers(now), _closers(before))
    if change is None or closers < FEWEST_CLOSERS:
        return None
    # Student's t for 95%, within 1% from four degrees of freedom up.
    freedom = closers - 1
    t = 1.96 + 2.4 / freedom + 3.4 / freedom**2
    factor = exp(t * sqrt(_variance(now) + _variance(before)))
    return round((1 + change) / factor - 1, 6), round((1 + change) * factor - 1, 6)


def _closers(sessions: Spending) -> int:
    return len([closed for spent, closed in sessions if spent and closed])


def _variance(sessions: Spending) -> float:
    """Return the variance of the logarithm of the spend per unit, by the jackknife: leave out each session in turn."""
    all_spent = sum(spent for spent, _ in sessions)
    all_closed = sum(closed for _, closed in sessions)
    without_one = [log((all_spent - spent) / (all_closed - closed)) for spent, closed in sessions]
    mean = sum(without_one) / len(sessions)
    return sum((each - mean) ** 2 for each in without_one) * (len(sessions) - 1) / len(sessions)
