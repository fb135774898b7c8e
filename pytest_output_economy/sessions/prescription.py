"""Prescribe a wrap-up point and a ceiling from history, and replay that history under other ceilings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median

from .outcomes import SessionOutcome

FEWEST_CLOSERS = 5
_SIMULATED_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1, 3 / 2, 2)


@dataclass(frozen=True)
class Cost:
    """A typical cost in tokens: the median over `sessions`, of what `basis` says. With no sessions it is assumed."""

    tokens: int
    basis: str
    sessions: int


@dataclass(frozen=True)
class Prescription:
    wrap_up: int
    reserve: int
    ceiling: int


@dataclass(frozen=True)
class Replay:
    """History under one ceiling. `tokens_per_unit` is None where a restart alone would use the ceiling up."""

    ceiling: int
    restarts: int | None
    tokens_per_unit: int | None


def finishing_cost(outcomes: Sequence[SessionOutcome]) -> Cost | None:
    """Return what a session typically spends to wrap up, or None if none of the `outcomes` shows it."""
    after_notice = []
    for each in outcomes:
        if each.nudged_at is not None and each.ended == "clean":
            after_notice.append(each.tokens - each.nudged_at)
    cost = _typical(after_notice, "the spend after the notice")
    if cost:
        return cost
    return _typical([each.edit_to_commit for each in outcomes], "the spend from the last edit to the commit")


def assumed_finishing_cost(typical_closer: int) -> Cost:
    """Guess the cost of finishing from `typical_closer`, the median tokens of the sessions that closed work."""
    return Cost(ceil(typical_closer / 10), "a tenth of the typical closer", sessions=0)


def start_up_cost(outcomes: Sequence[SessionOutcome]) -> Cost:
    """Return what a session spends before it can do any work."""
    return (
        _typical((each.before_first_edit for each in outcomes), "the spend before the first edit")
        or _typical((each.first_call for each in outcomes), "the first call")
        or Cost(min((each.tokens for each in outcomes if each.tokens), default=0), "the smallest session", sessions=0)
    )


def prescribe(largest_closer: int, finishing: Cost) -> Prescription:
    """Put the notice just above the largest session that finished its work, and leave twice the cost of finishing."""
    # Round up to three significant digits, which are easy to read at any scale.
    step = 10 ** max(len(str(largest_closer)) - 3, 0)
    wrap_up = (largest_closer // step + 1) * step
    return Prescription(wrap_up, 2 * finishing.tokens, wrap_up + 2 * finishing.tokens)


def simulate(outcomes: Sequence[SessionOutcome], start_up: int, prescribed: int, in_force: int | None) -> list[Replay]:
    """Replay the sessions under a range of ceilings around the `prescribed` one, and under the one `in_force`.

    `start_up` is the tokens that each restart costs.
    """
    ceilings = {ceil(prescribed * share) for share in _SIMULATED_SHARES} | {in_force or prescribed}
    return [_replay(outcomes, start_up, ceiling) for ceiling in sorted(ceilings)]


def _replay(outcomes: Sequence[SessionOutcome], start_up: int, ceiling: int) -> Replay:
    """A closer that passes the ceiling restarts until its work is done. Any other session stops there."""
    tokens = restarts = 0
    for each in outcomes:
        if not each.closed or each.tokens <= ceiling:
            tokens += min(each.tokens, ceiling)
            continue
        if ceiling <= start_up:
            return Replay(ceiling, None, None)
        needed = ceil((each.tokens - ceiling) / (ceiling - start_up))
        restarts += needed
        tokens += each.tokens + needed * start_up
    return Replay(ceiling, restarts, round(tokens / sum(each.closed for each in outcomes)))


def _typical(figures: Iterable[int | None], basis: str) -> Cost | None:
    measured = [figure for figure in figures if figure is not None and figure > 0]
    if not measured:
        return None
    return Cost(ceil(median(measured)), basis, len(measured))
